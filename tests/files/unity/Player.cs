// Builds a scene in the stand-in for UnityEngine from lines of commands, and prints what our scripts
// answer, as JSON. A line has a command, a node's name and values, with tabs between them. Points are
// in Blender's axes.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using UnityEngine;

static class Player
{
    static readonly Dictionary<string, GameObject> nodes = new Dictionary<string, GameObject>();
    static readonly TeleportArc arc = Node("Hand").AddComponent<TeleportArc>();
    static readonly LineRenderer line = Node("Hand").AddComponent<LineRenderer>();
    static readonly ShadowSensor sensor = Node("Sensor").AddComponent<ShadowSensor>();
    static readonly List<string> events = new List<string>();

    static void Main()
    {
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        sensor.light = Node("Light").AddComponent<Light>();
        sensor.BodyEntered += body => events.Add("+" + body.name);
        sensor.BodyExited += body => events.Add("-" + body.name);
        for (string text; (text = Console.ReadLine()) != null;)
        {
            string[] words = text.Split('\t');
            Do(words[0], Node(words[1]), words.Skip(2).ToArray());
        }
    }

    static void Do(string command, GameObject node, string[] values)
    {
        Transform place = node.transform;
        switch (command)
        {
            case "move": place.place = Points(values[0])[0]; break;
            case "where": Console.WriteLine(Json(place.position)); break;
            case "rigidbody": node.AddComponent<Rigidbody>(); break;
            case "undrawn": node.AddComponent<Renderer>().enabled = false; break;
            case "lamp": node.AddComponent<Light>().type = (LightType)Enum.Parse(typeof(LightType), values[0]); break;
            case "level": Console.WriteLine(sensor.LevelAt(Points(values[0])[0])); break;
            case "light settings":
                sensor.light.intensity = 0;
                sensor.light = null;
                sensor.settings = new TextAsset { text = File.ReadAllText(values[0]) };
                sensor.SetUpLamps();
                break;
            case "face": place.forward = Points(values[0])[0].normalized; break;
            case "turn": place.rotation = Quaternion.Euler(0, -float.Parse(values[0]), 0); break;
            case "hide": node.isActive = false; break;
            case "destroy": node.components.ForEach(each => each.isDestroyed = true); break;
            case "controller": node.AddComponent<CharacterController>(); break;
            case "renderer": node.AddComponent<Renderer>(); break;
            case "parent": (place.parent = Node(values[0]).transform).children.Add(place); break;
            case "character": sensor.character = place; break;
            case "arc's": typeof(TeleportArc).GetField(values[0]).SetValue(arc, place); break;
            case "blockers": arc.blockers = 1 << int.Parse(values[0]); break;
            case "allowed": arc.allowed = 1 << int.Parse(values[0]); break;
            case "collider": AddCollider(node, int.Parse(values[0]), values[1] == "trigger", Points(values[2])); break;
            case "piece": AddPiece(node, values[0], Points(values[1]), values.Length > 2 ? Node(values[2]).transform : null); break;
            case "light":
                sensor.light.type = (LightType)Enum.Parse(typeof(LightType), values[0]);
                sensor.light.range = float.Parse(values[1]);
                sensor.light.spotAngle = float.Parse(values[2]);
                break;
            case "settings":
                arc.settings = new TextAsset { text = File.ReadAllText(values[0]) };
                Send("Awake");
                break;
            case "trace":
                TeleportArc.Result result = arc.Trace();
                Console.WriteLine($"{{\"status\": \"{result.status}\", \"landing\": {Json(result.landing)}}}");
                break;
            case "draw":
                Send("LateUpdate");
                Console.WriteLine($"[{string.Join(",", line.positions.Select(point => Json(point)))}]");
                break;
            case "teleport":
                Console.WriteLine($"[{(arc.Teleport() ? "true" : "false")}, {Json(place.position)}]");
                break;
            case "sense":
                sensor.Update();
                Console.WriteLine($"{{\"bodies\": {Json(sensor.bodies.Select(body => body.name))}, \"lit_share\": {sensor.litShare}, \"events\": {Json(events)}}}");
                events.Clear();
                break;
            default: throw new ArgumentException(command);
        }
    }

    // Swapping two axes mirrors a triangle, so its corners are reversed.
    static void AddCollider(GameObject node, int layer, bool isTrigger, Vector3[] corners)
    {
        Collider body = node.AddComponent<Collider>();
        node.layer = layer;
        body.isTrigger = isTrigger;
        body.faces = Enumerable.Range(0, corners.Length / 3).Select(n => new Face(corners[3 * n], corners[3 * n + 2], corners[3 * n + 1]))
            .Where(face => face.normal.sqrMagnitude > 0).ToArray();
        Physics.colliders.Add(body);
    }

    // With a bone, the piece is bound to it where that stands now.
    static void AddPiece(GameObject node, string material, Vector3[] points, Transform bone)
    {
        var mesh = new Mesh { vertices = points };
        Renderer piece;
        if (bone)
        {
            mesh.boneWeights = points.Select(point => new BoneWeight { boneIndex0 = 1 }).ToArray();
            mesh.bindposes = new[] { new Matrix4x4(), new Matrix4x4 { shift = -bone.position } };
            SkinnedMeshRenderer skin = node.AddComponent<SkinnedMeshRenderer>();
            skin.sharedMesh = mesh;
            skin.bones = new[] { node.transform, bone };
            piece = skin;
        }
        else
        {
            node.AddComponent<MeshFilter>().sharedMesh = mesh;
            piece = node.AddComponent<Renderer>();
        }
        piece.sharedMaterial = new Material(null) { name = material };
    }

    static void Send(string message) { typeof(TeleportArc).GetMethod(message, BindingFlags.Instance | BindingFlags.NonPublic).Invoke(arc, null); }

    static GameObject Node(string name) => nodes.ContainsKey(name) ? nodes[name] : nodes[name] = new GameObject(name);

    static Vector3[] Points(string text)
    {
        float[] numbers = text.Split(' ').Select(float.Parse).ToArray();
        return Enumerable.Range(0, numbers.Length / 3).Select(n => new Vector3(numbers[3 * n], numbers[3 * n + 2], numbers[3 * n + 1])).ToArray();
    }

    static string Json(Vector3? point) => point.HasValue ? $"[{point.Value.x}, {point.Value.z}, {point.Value.y}]" : "null";

    static string Json(IEnumerable<string> names) => $"[{string.Join(",", names.Select(name => $"\"{name}\""))}]";
}

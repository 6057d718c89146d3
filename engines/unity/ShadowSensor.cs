// Shadow & Reach. This file is under the MIT license, whose text is at its end.
//
// Tells how lit a character is by all the lights, and what its shadow lands on. For the light, set
// Character and Settings. For the shadow, export the character with its shadow proxy, and switch on
// Read/Write in the model's import settings. It casts physics rays, so only colliders cast shade and
// take a shadow. Lights fall off as in the Universal Render Pipeline.
// It is tested against a stand-in for UnityEngine, and has not been run in Unity.
using System;
using System.Collections.Generic;
using UnityEngine;

public class ShadowSensor : MonoBehaviour
{
    const string Marker = "Shadow Proxy"; // A proxy's material begins so, and may go on with a part's name.
    const float Far = 1000f;
    const float Lift = 0.02f; // Soles are often a little in the ground.
    const float OnTheFloor = 0.1f;
    const float LampSize = 0.5f; // A collider that closes around a light within this is the lamp itself.

    [Tooltip("Its origin is at its feet")]
    public Transform character;
    [Tooltip("The directional, point or spot light that throws the shadow. With none, it is the brightest")]
    public new Light light;
    public LayerMask collisionMask = Physics.DefaultRaycastLayers;

    [Header("Light Level")]
    [Tooltip("The file of a light map's settings that Export wrote. It overwrites the values below, and sets up the exported lamps")]
    public TextAsset settings;
    [Tooltip("Under this level the character is hidden")]
    public float threshold = 0.1f;
    [Tooltip("The level is measured this far over the feet")]
    public float height = 1f;
    [Tooltip("It is added to every level")]
    public float ambient = 0f;
    [HideInInspector] public Lamp[] lamps = new Lamp[0];

    /// <summary>The colliders and triggers that the shadow lands on.</summary>
    [NonSerialized] public List<Collider> bodies = new List<Collider>();
    /// <summary>From 0 in full shade to 1 in full light.</summary>
    [NonSerialized] public float litShare;
    /// <summary>The luminance of all lights at the character. A white sun of intensity 1 gives 1.</summary>
    [NonSerialized] public float lightLevel;
    [NonSerialized] public bool isHidden = true;
    [NonSerialized] public Light brightestLight;

    public event Action<Collider> BodyEntered;
    public event Action<Collider> BodyExited;

    struct Point
    {
        public Vector3 place; // In the space of the carrier.
        public Transform carrier; // A bone, or a rigid piece.
        public Renderer part; // While this is hidden or destroyed, the point casts nothing.
    }

    readonly List<Point> points = new List<Point>();
    List<Collider> before = new List<Collider>();
    Transform read; // The character that the points are of.
    Transform own; // Colliders under this neither shade the character nor take its shadow.

    [Serializable]
    public class Lamp
    {
        public string name;
        public float[] color; // Linear.
        public float intensity, range, spotAngle, innerSpotAngle;
        public bool shadows;
    }

    // What closes around a light, such as its lantern. Rays toward the light stop so far short.
    struct Housing
    {
        public Vector3 place;
        public float clearance;
        public bool isLined; // Whether it has faces inside too, which rays from the light must skip.
        public Collider[] inside;
    }

    readonly Dictionary<Light, Housing> housings = new Dictionary<Light, Housing>();
    Light[] lights = new Light[0];
    Light brightest; // At the point that was last measured.
    float lookedAt = float.NegativeInfinity;

    void Awake() { SetUpLamps(); }

    /// <summary>Takes the settings, and gives the exported lights the values that they have there.</summary>
    [ContextMenu("Set Up Lamps")]
    public void SetUpLamps()
    {
        if (settings) JsonUtility.FromJsonOverwrite(settings.text, this);
        FindLights();
        foreach (Light each in lights)
        {
            Lamp lamp = Array.Find(lamps, one => one.name == each.name);
            if (lamp == null) continue;
            each.color = new Color(lamp.color[0], lamp.color[1], lamp.color[2]).gamma;
            each.intensity = lamp.intensity;
            each.range = lamp.range;
            each.spotAngle = lamp.spotAngle;
            each.innerSpotAngle = lamp.innerSpotAngle;
            each.shadows = lamp.shadows ? LightShadows.Hard : LightShadows.None;
        }
    }

    /// <summary>It runs by itself once a second. Call it to have a new light count at once.</summary>
    public void FindLights()
    {
        lights = FindObjectsByType<Light>(FindObjectsInactive.Include, FindObjectsSortMode.None);
        housings.Clear();
        lookedAt = Time.time;
    }

    /// <summary>The light level at a point. One that is on a floor stands for a character there.</summary>
    public float LevelAt(Vector3 point)
    {
        Vector3 leeway = Vector3.up * OnTheFloor;
        return Measure(Hit(point + leeway, point - leeway, null) ? point + Vector3.up * height : point);
    }

    public void Update()
    {
        if (read != character) ReadProxy();
        lightLevel = Measure((character ? character : transform).position + Vector3.up * height);
        isHidden = lightLevel < threshold || lightLevel <= 0;
        brightestLight = brightest;

        Light caster = light ? light : brightestLight;
        List<Collider> found = before;
        before = bodies;
        bodies = found;
        bodies.Clear();
        int count = 0, lit = 0;
        foreach (Point point in points)
        {
            if (!caster || !caster.isActiveAndEnabled || caster.intensity <= 0) break;
            if (!point.carrier || !point.part || !point.part.enabled || !point.part.gameObject.activeInHierarchy) continue;
            count++;
            Vector3 place = point.carrier.TransformPoint(point.place);
            if (Unshaded(caster, place) <= 0 || IsBlocked(caster, place + Vector3.up * Lift)) continue;
            lit++;
            Vector3 source = caster.transform.position;
            bool isSun = caster.type == LightType.Directional;
            Vector3 end = isSun ? place + caster.transform.forward * Far : source + (place - source).normalized * caster.range;
            Collider body = Hit(place, end, null, bodies);
            if (body && !bodies.Contains(body)) bodies.Add(body);
        }
        litShare = (float)lit / Math.Max(count, 1);
        foreach (Collider body in before)
            if (body && !bodies.Contains(body)) BodyExited?.Invoke(body);
        foreach (Collider body in bodies)
            if (!before.Contains(body)) BodyEntered?.Invoke(body);
    }

    float Measure(Vector3 point)
    {
        if (Time.time > lookedAt + 1) FindLights();
        float total = ambient, most = 0;
        brightest = null;
        foreach (Light each in lights)
        {
            float level = each && each.isActiveAndEnabled ? Unshaded(each, point) : 0;
            if (level <= 0 || (each.shadows != LightShadows.None && IsBlocked(each, point))) continue;
            total += level;
            if (level <= most) continue;
            most = level;
            brightest = each;
        }
        return total;
    }

    // What a light gives at a point if nothing is in the way.
    static float Unshaded(Light each, Vector3 point)
    {
        Color color = each.color.linear;
        float level = each.intensity * (0.2126f * color.r + 0.7152f * color.g + 0.0722f * color.b);
        if (each.type == LightType.Directional) return level;
        Vector3 step = point - each.transform.position;
        float square = Mathf.Max(step.sqrMagnitude, 1e-6f), share = square / (each.range * each.range);
        float fade = Mathf.Clamp01(1 - share * share);
        if (each.type != LightType.Spot) return each.type == LightType.Point ? level * fade * fade / square : 0;
        float outer = Mathf.Cos(each.spotAngle * Mathf.Deg2Rad / 2), inner = Mathf.Cos(each.innerSpotAngle * Mathf.Deg2Rad / 2);
        fade *= Mathf.Clamp01((Vector3.Dot(step.normalized, each.transform.forward) - outer) / Mathf.Max(inner - outer, 1e-6f));
        return level * fade * fade / square;
    }

    // A mesh collider has one side, so the way to the light is tried in both directions.
    bool IsBlocked(Light each, Vector3 point)
    {
        bool isSun = each.type == LightType.Directional;
        Housing housing = isSun ? new Housing() : HousingOf(each);
        Vector3 source = isSun ? point - each.transform.forward * Far : housing.place;
        Vector3 outside = Vector3.MoveTowards(source, point, housing.clearance);
        return Hit(point, outside, housing.inside) || Hit(housing.isLined ? outside : source, point, housing.inside);
    }

    Housing HousingOf(Light each)
    {
        Housing housing;
        Vector3 place = each.transform.position;
        if (housings.TryGetValue(each, out housing) && (housing.place - place).sqrMagnitude == 0) return housing;
        housing = new Housing { place = place, inside = Physics.OverlapSphere(place, 0.001f, collisionMask, QueryTriggerInteraction.Ignore) };
        // Under it, a post may go on.
        foreach (Vector3 way in new[] { Vector3.up, Vector3.right, -Vector3.right, Vector3.forward, -Vector3.forward })
        {
            RaycastHit hit;
            float gap = LampSize; // To the innermost face.
            while (gap > 0 && Physics.Raycast(place + way * gap, -way, out hit, gap, collisionMask, QueryTriggerInteraction.Ignore))
                gap -= hit.distance + 0.001f;
            housing.clearance = gap < LampSize ? Mathf.Max(housing.clearance, gap * Mathf.Sqrt(3) + 0.01f) : 0;
            if (housing.clearance == 0) break;
        }
        housing.isLined = Hit(place, place + Vector3.up * housing.clearance, housing.inside);
        return housings[each] = housing;
    }

    // The first solid collider on a line. With a list of `triggers`, those on the way are added to it.
    Collider Hit(Vector3 from, Vector3 to, Collider[] passed, List<Collider> triggers = null)
    {
        Vector3 way = (to - from).normalized;
        float left = Vector3.Distance(from, to);
        RaycastHit hit;
        QueryTriggerInteraction query = triggers == null ? QueryTriggerInteraction.Ignore : QueryTriggerInteraction.Collide;
        while (left > 0 && Physics.Raycast(from, way, out hit, left, collisionMask, query))
        {
            Collider body = hit.collider;
            bool counts = !(own && body.transform.IsChildOf(own)) && (passed == null || Array.IndexOf(passed, body) < 0) && !IsLevelPart(body);
            if (counts && !body.isTrigger) return body;
            if (counts && !triggers.Contains(body)) triggers.Add(body);
            from += way * (hit.distance + 0.001f);
            left -= hit.distance + 0.001f;
        }
        return null;
    }

    // Seals and teleport areas are meshes that are not drawn, and so cast no shade.
    static bool IsLevelPart(Collider body)
    {
        Renderer drawn = body.GetComponent<Renderer>();
        return drawn && !drawn.enabled;
    }

    void ReadProxy()
    {
        points.Clear();
        read = character;
        if (!character) return;
        Component mover = character.GetComponentInParent<CharacterController>();
        if (!mover) mover = character.GetComponentInParent<Rigidbody>();
        own = mover ? mover.transform : character;
        foreach (Renderer piece in character.GetComponentsInChildren<Renderer>(true))
        {
            string material = piece.sharedMaterial ? piece.sharedMaterial.name : "";
            if (!material.StartsWith(Marker, StringComparison.Ordinal)) continue;
            piece.forceRenderingOff = true;
            ReadPiece(piece, material.Substring(Marker.Length).Trim());
        }
        if (points.Count == 0 && light) // The light level needs no proxy.
            Debug.LogError(character.name + " has no shadow proxy that can be read. Export it with one, and switch on Read/Write.", this);
    }

    void ReadPiece(Renderer piece, string partName)
    {
        Transform holder = piece.transform.parent;
        if (holder && partName != "") holder = holder.Find(partName);
        Renderer part = holder ? holder.GetComponent<Renderer>() : null;
        if (!part) part = piece;
        var skin = piece as SkinnedMeshRenderer;
        Mesh mesh = skin ? skin.sharedMesh : piece.GetComponent<MeshFilter>().sharedMesh;
        Vector3[] places = mesh.vertices;
        BoneWeight[] weights = mesh.boneWeights;
        Matrix4x4[] binds = mesh.bindposes;
        Transform[] bones = skin ? skin.bones : null;
        for (int number = 0; number < places.Length; number++)
        {
            var point = new Point { place = places[number], carrier = piece.transform, part = part };
            if (skin) // A point's first bone has all its weight.
            {
                int bone = weights[number].boneIndex0;
                point.place = binds[bone].MultiplyPoint3x4(point.place);
                point.carrier = bones[bone];
            }
            points.Add(point);
        }
    }
}

// Copyright (c) 2026 Shadow & Reach maintainers. SPDX-License-Identifier: MIT
//
// Permission is hereby granted, free of charge, to any person obtaining a copy of this software and
// associated documentation files (the "Software"), to deal in the Software without restriction,
// including without limitation the rights to use, copy, modify, merge, publish, distribute,
// sublicense, and/or sell copies of the Software, and to permit persons to whom the Software is
// furnished to do so, subject to the following conditions: The above copyright notice and this
// permission notice shall be included in all copies or substantial portions of the Software.
// THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR IMPLIED, INCLUDING BUT
// NOT LIMITED TO THE WARRANTIES OF MERCHANTABILITY, FITNESS FOR A PARTICULAR PURPOSE AND
// NONINFRINGEMENT. IN NO EVENT SHALL THE AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM,
// DAMAGES OR OTHER LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING FROM, OUT
// OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN THE SOFTWARE.

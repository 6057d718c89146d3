// A stand-in for the little of UnityEngine that our scripts use. It is not Unity. It follows Unity's
// manual: rays meet only the front of a mesh, overlaps meet both sides, and a trigger is convex.
// Transforms have a place, a heading about Y and a direction to face, and no scale.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Text.RegularExpressions;

namespace UnityEngine
{
    public struct Vector3
    {
        public float x, y, z;
        public Vector3(float x, float y, float z) { this.x = x; this.y = y; this.z = z; }
        public static Vector3 zero => new Vector3();
        public static Vector3 up => new Vector3(0, 1, 0);
        public static Vector3 right => new Vector3(1, 0, 0);
        public static Vector3 forward => new Vector3(0, 0, 1);
        public float sqrMagnitude => Dot(this, this);
        public float magnitude => Mathf.Sqrt(sqrMagnitude);
        public Vector3 normalized => magnitude > 1e-5f ? this * (1 / magnitude) : zero;
        public static Vector3 operator +(Vector3 a, Vector3 b) => new Vector3(a.x + b.x, a.y + b.y, a.z + b.z);
        public static Vector3 operator -(Vector3 a, Vector3 b) => new Vector3(a.x - b.x, a.y - b.y, a.z - b.z);
        public static Vector3 operator -(Vector3 a) => a * -1;
        public static Vector3 operator *(Vector3 a, float b) => new Vector3(a.x * b, a.y * b, a.z * b);
        public static float Dot(Vector3 a, Vector3 b) => a.x * b.x + a.y * b.y + a.z * b.z;
        public static Vector3 Cross(Vector3 a, Vector3 b) => new Vector3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
        public static float Distance(Vector3 a, Vector3 b) => (a - b).magnitude;
        public static float Angle(Vector3 a, Vector3 b) => (float)Math.Atan2(Cross(a, b).magnitude, Dot(a, b)) / Mathf.Deg2Rad;
        public static Vector3 MoveTowards(Vector3 a, Vector3 b, float most) => Distance(a, b) <= most ? b : a + (b - a).normalized * most;
    }

    public struct Quaternion
    {
        internal float heading;
        public static Quaternion Euler(float x, float y, float z) => new Quaternion { heading = y * Mathf.Deg2Rad };
        public static Vector3 operator *(Quaternion turn, Vector3 a)
        {
            float cos = Mathf.Cos(turn.heading), sin = Mathf.Sin(turn.heading);
            return new Vector3(a.x * cos + a.z * sin, a.y, a.z * cos - a.x * sin);
        }
    }

    public struct Matrix4x4
    {
        internal Vector3 shift;
        public Vector3 MultiplyPoint3x4(Vector3 point) => point + shift;
    }

    public static class Mathf
    {
        public const float PI = (float)Math.PI, Deg2Rad = PI / 180;
        public static float Min(float a, float b) => a < b ? a : b;
        public static float Max(float a, float b) => a > b ? a : b;
        public static float Clamp01(float a) => a < 0 ? 0 : a > 1 ? 1 : a;
        public static float Abs(float a) => Math.Abs(a);
        public static float Sqrt(float a) => (float)Math.Sqrt(a);
        public static float Sin(float a) => (float)Math.Sin(a);
        public static float Cos(float a) => (float)Math.Cos(a);
        public static float Tan(float a) => (float)Math.Tan(a);
        public static float Asin(float a) => (float)Math.Asin(a);
        public static float Atan(float a) => (float)Math.Atan(a);
        public static int CeilToInt(float a) => (int)Math.Ceiling(a);
    }

    public class Object
    {
        public string name;
        internal bool isDestroyed;
        public static implicit operator bool(Object each) => each != null && !each.isDestroyed;
        internal static readonly List<Component> all = new List<Component>();
        public static T[] FindObjectsByType<T>(FindObjectsInactive inactive, FindObjectsSortMode order) => all.OfType<T>().ToArray();
    }

    public class GameObject : Object
    {
        public int layer;
        public readonly Transform transform;
        internal bool isActive = true;
        internal readonly List<Component> components = new List<Component>();
        public GameObject(string name) { this.name = name; transform = AddComponent<Transform>(); }
        public bool activeInHierarchy => isActive && (!transform.parent || transform.parent.gameObject.activeInHierarchy);
        public T AddComponent<T>() where T : Component, new()
        {
            var made = new T { gameObject = this, name = name };
            components.Add(made);
            all.Add(made);
            return made;
        }
    }

    public class Component : Object
    {
        public GameObject gameObject;
        [Obsolete] public Component light => null;
        public Transform transform => gameObject.transform;
        public T GetComponent<T>() => gameObject.components.OfType<T>().FirstOrDefault();
        public T GetComponentInParent<T>() => GetComponent<T>() != null || !transform.parent ? GetComponent<T>() : transform.parent.GetComponentInParent<T>();
        public T[] GetComponentsInChildren<T>(bool inactive) =>
            gameObject.components.OfType<T>().Concat(transform.children.SelectMany(child => child.GetComponentsInChildren<T>(inactive))).ToArray();
    }

    public class Transform : Component
    {
        public Transform parent;
        public Vector3 forward;
        internal Vector3 place;
        public Vector3 position
        {
            get { return place; }
            set { children.ForEach(child => child.position += value - place); place = value; }
        }
        public Quaternion rotation;
        internal readonly List<Transform> children = new List<Transform>();
        public int childCount => children.Count;
        public Transform GetChild(int number) => children[number];
        public Transform Find(string wanted) => children.Find(child => child.name == wanted);
        public bool IsChildOf(Transform other) => this == other || (parent && parent.IsChildOf(other));
        public Vector3 TransformPoint(Vector3 point) => position + rotation * point;
    }

    public class MonoBehaviour : Component { }
    public class Rigidbody : Component { }
    public class CharacterController : Component { }
    public class TextAsset : Object { public string text; }
    public class Shader : Object { public static Shader Find(string name) => new Shader(); }
    public class Material : Object { public Material(Shader shader) { } }
    public struct Color
    {
        public float r, g, b;
        public Color(float r, float g, float b) { this.r = r; this.g = g; this.b = b; }
        public Color linear => Map(a => a <= 0.04045 ? a / 12.92 : Math.Pow((a + 0.055) / 1.055, 2.4));
        public Color gamma => Map(a => a <= 0.0031308 ? a * 12.92 : 1.055 * Math.Pow(a, 1 / 2.4) - 0.055);
        Color Map(Func<double, double> change) => new Color((float)change(r), (float)change(g), (float)change(b));
    }

    public struct BoneWeight { public int boneIndex0; }
    public class Mesh : Object { public Vector3[] vertices; public BoneWeight[] boneWeights; public Matrix4x4[] bindposes; }
    public class MeshFilter : Component { public Mesh sharedMesh; }
    public class Renderer : Component { public bool enabled = true, forceRenderingOff; public Material sharedMaterial; }
    public class SkinnedMeshRenderer : Renderer { public Mesh sharedMesh; public Transform[] bones; }
    public enum LightType { Spot, Directional, Point }
    public enum LightShadows { None, Hard }
    public enum FindObjectsInactive { Include }
    public enum FindObjectsSortMode { None }
    public static class Time { public static float time => 0; }

    public class Light : Component
    {
        public LightType type;
        public LightShadows shadows;
        public Color color = new Color(1, 1, 1);
        public float intensity = 1, range, spotAngle, innerSpotAngle;
        public bool isActiveAndEnabled => gameObject.activeInHierarchy;
    }

    public class LineRenderer : Renderer
    {
        public bool useWorldSpace;
        public int positionCount;
        public float widthMultiplier;
        public Color startColor, endColor;
        internal Vector3[] positions;
        public void SetPositions(Vector3[] points) { positions = points.Take(positionCount).ToArray(); }
    }

    public class HeaderAttribute : Attribute { public HeaderAttribute(string text) { } }
    public class TooltipAttribute : Attribute { public TooltipAttribute(string text) { } }
    public class HideInInspector : Attribute { }
    public class ContextMenu : Attribute { public ContextMenu(string text) { } }
    public class RequireComponent : Attribute { public RequireComponent(Type type) { } }
    public static class Debug { public static void LogError(string text, Object context) { throw new Exception(text); } }

    public static class JsonUtility
    {
        public static void FromJsonOverwrite(string text, object target)
        {
            // A list is of numbers, or of objects that hold no other objects.
            foreach (Match pair in Regex.Matches(text, @"""(\w+)"": (\[\s*\{.*\}\s*\]|\[[^\]]*\]|""[^""]*""|[^,}\s]*)", RegexOptions.Singleline))
            {
                var field = target.GetType().GetField(pair.Groups[1].Value);
                field?.SetValue(target, Read(pair.Groups[2].Value, field.FieldType));
            }
        }

        static object Read(string text, Type type)
        {
            if (type.IsArray)
            {
                MatchCollection items = Regex.Matches(text, @"\{[^}]*\}|[-\d.e]+");
                Array made = Array.CreateInstance(type.GetElementType(), items.Count);
                for (int n = 0; n < items.Count; n++) made.SetValue(Read(items[n].Value, type.GetElementType()), n);
                return made;
            }
            if (text[0] != '{') return Convert.ChangeType(text.Trim('"'), type);
            object record = Activator.CreateInstance(type);
            FromJsonOverwrite(text, record);
            return record;
        }
    }

    public struct LayerMask
    {
        int value;
        public static implicit operator int(LayerMask mask) => mask.value;
        public static implicit operator LayerMask(int bits) => new LayerMask { value = bits };
    }

    public enum QueryTriggerInteraction { Ignore, Collide }
    public struct RaycastHit { public Vector3 point, normal; public float distance; public Collider collider; }

    public class Collider : Component
    {
        public bool isTrigger;
        internal Face[] faces;
        public Rigidbody attachedRigidbody => GetComponentInParent<Rigidbody>();

        public Vector3 ClosestPointOnBounds(Vector3 point)
        {
            var corners = faces.SelectMany(face => face.corners).Select(corner => corner + transform.position).ToArray();
            Func<Func<Vector3, float>, float> along = axis => Mathf.Min(Mathf.Max(axis(point), corners.Min(axis)), corners.Max(axis));
            return new Vector3(along(a => a.x), along(a => a.y), along(a => a.z));
        }
    }

    // In the space of a collider, which may be moved but not turned.
    class Face
    {
        public Vector3[] corners;
        public Vector3 normal, center;
        public float reach;

        public Face(params Vector3[] points)
        {
            corners = points;
            normal = (Vector3.Cross(points[1] - points[0], points[2] - points[0]) * 1e6f).normalized;
            center = (points[0] + points[1] + points[2]) * (1f / 3);
            reach = points.Max(point => Vector3.Distance(point, center));
        }

        public bool IsAround(Vector3 point) =>
            Enumerable.Range(0, 3).All(n => Vector3.Dot(Vector3.Cross(Edge(n).normalized, point - corners[n]), normal) > -1e-5f);

        public Vector3 Edge(int n) => corners[(n + 1) % 3] - corners[n];

        public Vector3 Nearest(Vector3 point)
        {
            if (IsAround(point)) return point - normal * Vector3.Dot(point - center, normal);
            return Enumerable.Range(0, 3)
                .Select(n => corners[n] + Edge(n) * Mathf.Clamp01(Vector3.Dot(point - corners[n], Edge(n)) / Edge(n).sqrMagnitude))
                .OrderBy(each => Vector3.Distance(each, point)).First();
        }
    }

    public static class Physics
    {
        public const int DefaultRaycastLayers = ~4;
        internal static readonly List<Collider> colliders = new List<Collider>();

        public static void SyncTransforms() { }

        public static bool Raycast(Vector3 from, Vector3 way, out RaycastHit hit, float length, int mask, QueryTriggerInteraction triggers) =>
            SphereCast(from, 0, way, out hit, length, mask, triggers);

        public static bool SphereCast(Vector3 from, float radius, Vector3 way, out RaycastHit hit, float length, int mask, QueryTriggerInteraction triggers)
        {
            hit = new RaycastHit { distance = length };
            foreach (Collider each in Among(mask, triggers))
            {
                Vector3 start = from - each.transform.position;
                foreach (Face face in Near(each, start + way * (length / 2), length / 2 + radius))
                {
                    float speed = -Vector3.Dot(way, face.normal);
                    float gone = (Vector3.Dot(start - face.center, face.normal) - radius) / speed;
                    if (speed <= 0) continue;
                    if (gone < 0 || !face.IsAround(start + way * gone))
                    {
                        // A ball may meet an edge. It goes on by its gap to the face until it touches.
                        float gap = radius > 0 ? 1 : length + 1;
                        for (gone = radius > 0 ? 0 : gap; gone <= length && gap > 1e-4f; gone += gap)
                            gap = Vector3.Distance(face.Nearest(start + way * gone), start + way * gone) - radius;
                    }
                    if (gone < 0 || gone > hit.distance) continue;
                    Vector3 point = face.Nearest(start + way * gone);
                    Vector3 normal = radius > 0 ? (start + way * gone - point).normalized : face.normal;
                    hit = new RaycastHit { point = point + each.transform.position, normal = normal, distance = gone, collider = each };
                }
            }
            return hit.collider;
        }

        public static Collider[] OverlapSphere(Vector3 center, float radius, int mask, QueryTriggerInteraction triggers) =>
            Among(mask, triggers).Where(each =>
            {
                Vector3 point = center - each.transform.position;
                return Near(each, point, radius).Any(face => Vector3.Distance(face.Nearest(point), point) < radius)
                    || (each.isTrigger && each.faces.All(face => Vector3.Dot(point - face.center, face.normal) < 0));
            }).ToArray();

        // A box and a triangle are apart if some axis separates them.
        public static Collider[] OverlapBox(Vector3 center, Vector3 half, Quaternion turn, int mask, QueryTriggerInteraction triggers)
        {
            Vector3[] sides = { turn * new Vector3(half.x, 0, 0), new Vector3(0, half.y, 0), turn * new Vector3(0, 0, half.z) };
            return Among(mask, triggers).Where(each => Near(each, center - each.transform.position, half.magnitude).Any(face =>
                sides.Concat(new[] { face.normal }).Concat(sides.SelectMany(side => Enumerable.Range(0, 3).Select(n => Vector3.Cross(side, face.Edge(n)))))
                    .All(axis =>
                    {
                        float reach = sides.Sum(side => Mathf.Abs(Vector3.Dot(side, axis)));
                        var along = face.corners.Select(corner => Vector3.Dot(corner + each.transform.position - center, axis));
                        return along.Min() <= reach && along.Max() >= -reach;
                    }))).ToArray();
        }

        static IEnumerable<Collider> Among(int mask, QueryTriggerInteraction triggers) =>
            colliders.Where(each => (mask >> each.gameObject.layer & 1) == 1 && (!each.isTrigger || triggers == QueryTriggerInteraction.Collide));

        static IEnumerable<Face> Near(Collider body, Vector3 point, float reach)
        {
            foreach (Face face in body.faces)
            {
                float x = face.center.x - point.x, y = face.center.y - point.y, z = face.center.z - point.z, most = reach + face.reach;
                if (x * x + y * y + z * z <= most * most) yield return face;
            }
        }
    }
}

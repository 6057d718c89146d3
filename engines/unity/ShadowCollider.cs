// NOT RUN: this follows engines/godot/shadow_collider.gd, which is tested, but has never been
// compiled or run in Unity.
//
// A trigger box that follows a character's shadow, for any sun and any pose. Export the character
// with its shadow proxy, and switch on Read/Write in the model's import settings. Put this on an
// empty object that has no parent, and set its Character and Sun.
using System.Collections.Generic;
using UnityEngine;

[RequireComponent(typeof(BoxCollider), typeof(Rigidbody))]
public class ShadowCollider : MonoBehaviour
{
    public Transform character;
    public Light sun;
    public float groundHeight = 0f;
    public float thickness = 0.5f;
    public float margin = 0f;

    // Each point is in the space of the bone or part that carries it.
    readonly List<(Transform carrier, Vector3 point)> points = new List<(Transform, Vector3)>();
    BoxCollider box;

    void Start()
    {
        box = GetComponent<BoxCollider>();
        box.isTrigger = true;
        GetComponent<Rigidbody>().isKinematic = true;
        foreach (Renderer proxy in character.GetComponentsInChildren<Renderer>(true))
        {
            if (!proxy.name.Contains("Shadow Proxy")) continue;
            proxy.enabled = false;
            Read(proxy);
        }
        if (points.Count == 0) Debug.LogError($"{character.name} has no shadow proxy.", this);
    }

    void LateUpdate()
    {
        Vector3 light = sun.transform.forward;
        box.enabled = light.y < -0.001f && points.Count > 0;
        if (!box.enabled) return;

        Quaternion heading = Quaternion.Euler(0f, Mathf.Atan2(light.x, light.z) * Mathf.Rad2Deg, 0f);
        Quaternion back = Quaternion.Inverse(heading);
        Vector3 low = Vector3.positiveInfinity, high = Vector3.negativeInfinity;
        foreach (var (carrier, point) in points)
        {
            Vector3 world = carrier.TransformPoint(point);
            float height = Mathf.Max(world.y - groundHeight, 0f);
            Vector3 landed = back * (world - light * (height / light.y));
            low = Vector3.Min(low, landed);
            high = Vector3.Max(high, landed);
        }
        Vector3 center = heading * ((low + high) / 2f);
        transform.SetPositionAndRotation(new Vector3(center.x, groundHeight, center.z), heading);
        box.size = new Vector3(high.x - low.x + 2f * margin, thickness, high.z - low.z + 2f * margin);
    }

    void Read(Renderer proxy)
    {
        if (proxy is SkinnedMeshRenderer skin)
        {
            Vector3[] vertices = skin.sharedMesh.vertices;
            BoneWeight[] weights = skin.sharedMesh.boneWeights;
            Matrix4x4[] binds = skin.sharedMesh.bindposes;
            Transform[] bones = skin.bones;
            for (int number = 0; number < vertices.Length; number++)
            {
                int bone = weights[number].boneIndex0;
                points.Add((bones[bone], binds[bone].MultiplyPoint3x4(vertices[number])));
            }
            return;
        }
        foreach (Vector3 vertex in proxy.GetComponent<MeshFilter>().sharedMesh.vertices)
            points.Add((proxy.transform, vertex));
    }
}

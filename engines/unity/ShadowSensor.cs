// Shadow & Reach. This file is under the MIT license, whose text is at its end.
//
// Tells what a character's shadow lands on, and how much of the character is lit. Export the
// character with its shadow proxy, switch on Read/Write in the model's import settings, and set
// Character and Light. It casts physics rays, so only colliders cast shade and take a shadow.
// It is tested against a stand-in for UnityEngine, and has not been run in Unity.
using System;
using System.Collections.Generic;
using UnityEngine;

public class ShadowSensor : MonoBehaviour
{
    const string Marker = "Shadow Proxy"; // A proxy's material begins so, and may go on with a part's name.
    const float Far = 1000f;
    const float Lift = 0.02f; // Soles are often a little in the ground.

    public Transform character;
    [Tooltip("A directional, point or spot light")]
    public new Light light;
    public LayerMask collisionMask = Physics.DefaultRaycastLayers;

    /// <summary>The colliders that the shadow lands on.</summary>
    [NonSerialized] public List<Collider> bodies = new List<Collider>();
    /// <summary>From 0 in full shade to 1 in full light.</summary>
    [NonSerialized] public float litShare;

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

    public void Update()
    {
        if (read != character) ReadProxy();
        List<Collider> found = before;
        before = bodies;
        bodies = found;
        bodies.Clear();
        int count = 0, lit = 0;
        foreach (Point point in points)
        {
            if (!light || !light.isActiveAndEnabled) break;
            if (!point.carrier || !point.part || !point.part.enabled || !point.part.gameObject.activeInHierarchy) continue;
            count++;
            Vector3 place = point.carrier.TransformPoint(point.place), lifted = place + Vector3.up * Lift;
            Vector3 source, end;
            // A mesh collider has one side, so the way to the light is tried in both directions.
            if (!LineOfLight(place, out source, out end) || Hit(lifted, source) || Hit(source, lifted)) continue;
            lit++;
            Collider body = Hit(place, end);
            if (body && !bodies.Contains(body)) bodies.Add(body);
        }
        litShare = (float)lit / Math.Max(count, 1);
        foreach (Collider body in before)
            if (body && !bodies.Contains(body)) BodyExited?.Invoke(body);
        foreach (Collider body in bodies)
            if (!before.Contains(body)) BodyEntered?.Invoke(body);
    }

    // Where the light through a point comes from and where it ends. False if the point gets none.
    bool LineOfLight(Vector3 point, out Vector3 source, out Vector3 end)
    {
        Vector3 forward = light.transform.forward;
        if (light.type == LightType.Directional)
        {
            source = point - forward * Far;
            end = point + forward * Far;
            return true;
        }
        source = light.transform.position;
        Vector3 step = point - source;
        end = source + step.normalized * light.range;
        bool isAside = light.type == LightType.Spot && Vector3.Angle(step, forward) > light.spotAngle / 2;
        return !isAside && step.magnitude <= light.range;
    }

    Collider Hit(Vector3 from, Vector3 to)
    {
        Vector3 way = (to - from).normalized;
        float left = Vector3.Distance(from, to);
        RaycastHit hit;
        while (left > 0 && Physics.Raycast(from, way, out hit, left, collisionMask, QueryTriggerInteraction.Ignore))
        {
            if (!hit.collider.transform.IsChildOf(own)) return hit.collider;
            from += way * (hit.distance + 0.001f);
            left -= hit.distance + 0.001f;
        }
        return null;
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
        if (points.Count == 0)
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

// Shadow & Reach. This file is under the MIT license, whose text is at its end.
//
// A teleport along +Z, which lands and refuses as Shadow & Reach's arc does in Blender. Put it under
// a controller. It traces and draws itself while it is enabled. Call Teleport to move the player
// there. Lengths are meters, and angles radians.
// It is tested against a stand-in for UnityEngine, and has not been run in Unity.
using System;
using System.Collections.Generic;
using UnityEngine;

[RequireComponent(typeof(LineRenderer))]
public class TeleportArc : MonoBehaviour
{
    const float Chord = 0.02f; // Seconds of flight for one ray.
    const int FootingSteps = 4;
    const int RingSides = 24;
    const float Grip = 0.1f; // A rigid body this near to the hand is held in it.
    const int BodyBoxes = 8; // Unity has no cylinder, so this many thin boxes are turned about its axis.
    const QueryTriggerInteraction Solid = QueryTriggerInteraction.Ignore;

    [Tooltip("The file of an arc's settings that Export wrote. It overwrites the values below")]
    public TextAsset settings;

    [Header("Flight")]
    public float speed = 10f;
    public float gravity = 9.81f;
    public float maxTime = 10f;
    [Tooltip("FIXED, FALL_PLUS_HALF or FALL_AND_A_HALF")]
    public string timeLimit = "FIXED";
    public float maxPitch = Mathf.PI / 2;
    public float radius = 0f;
    public int resolution = 32;
    [Tooltip("Of the line that is drawn")]
    public float width = 0.02f;

    [Header("Player")]
    [Tooltip("What Teleport moves, such as the XR Origin, with any Character Controller over it. Their colliders are no obstacles")]
    public Transform player;
    [Tooltip("If set, it needs a clear line to the hand, and ends up over the landing")]
    public Transform head;
    public float maxSlope = Mathf.PI / 6;
    public float playerHeight = 1.8f;
    public float playerRadius = 0.25f;
    public float stepHeight = 0.3f;

    [Header("Landing")]
    public float footing = 0.2f;
    public float maxRise = 0f;
    public float maxDrop = 0f;
    [Tooltip("Its children are the places that an arc snaps to")]
    public Transform anchors;
    public float anchorRadius = 0.5f;

    [Header("Surfaces")]
    [Tooltip("What stops the arc")]
    public LayerMask collisionMask = Physics.DefaultRaycastLayers;
    [Tooltip("If set, land only on these layers, or just under them")]
    public LayerMask allowed = 0;
    [Tooltip("Never land on colliders of these layers, or inside their triggers")]
    public LayerMask blockers = 0;
    [Tooltip("BLOCK, SOLID or PASS")]
    public string backFaces = "BLOCK";

    public event Action<Vector3> Teleported;

    public struct Result
    {
        public string status; // VALID, BLOCKED, NO_HIT, TOO_STEEP, NOT_ALLOWED or NO_ROOM.
        public Vector3? landing; // Null unless it is VALID.
        public Vector3[] points;
    }

    class Touch
    {
        public Vector3 point, normal; // The normal faces the arriving arc.
        public Collider collider; // Null for an anchor.
        public float share; // Of the way along a line.
        public bool isBack;
    }

    void Awake()
    {
        if (settings) JsonUtility.FromJsonOverwrite(settings.text, this);
        LineRenderer line = GetComponent<LineRenderer>();
        if (!line.sharedMaterial) line.sharedMaterial = new Material(Shader.Find("Sprites/Default"));
    }

    void OnEnable() { GetComponent<LineRenderer>().enabled = true; }

    void OnDisable() { GetComponent<LineRenderer>().enabled = false; }

    void LateUpdate()
    {
        Result arc = Trace();
        LineRenderer line = GetComponent<LineRenderer>();
        line.useWorldSpace = true;
        line.widthMultiplier = width;
        var points = new List<Vector3>(arc.points);
        for (int number = 0; arc.landing.HasValue && number <= RingSides; number++)
            points.Add(arc.landing.Value + Quaternion.Euler(0, 360f * number / RingSides, 0) * new Vector3(Mathf.Max(playerRadius, 0.1f), width, 0));
        line.positionCount = points.Count;
        line.SetPositions(points.ToArray());
        line.startColor = line.endColor = arc.landing.HasValue ? new Color(0.25f, 0.9f, 0.42f) : new Color(1f, 0.15f, 0.1f);
    }

    public Result Trace()
    {
        Vector3 start = transform.position, velocity = transform.forward * speed;
        float floor = FloorHeight(), time = Duration(velocity.y, start.y - floor);
        Touch hit = Fly(start, velocity, ref time);
        var arc = new Result { points = new Vector3[resolution + 1] };
        arc.status = hit == null ? "NO_HIT" : Judge(hit, velocity, floor);
        bool isBallBlocked = radius > 0 && Any(Physics.OverlapSphere(start, radius, collisionMask, Solid));
        if (isBallBlocked || (head && Cast(head.position, start, collisionMask) != null)) arc.status = "BLOCKED";
        if (arc.status == "VALID") arc.landing = hit.point;
        for (int number = 0; number <= resolution; number++)
            arc.points[number] = At(start, velocity, time * number / resolution);
        return arc;
    }

    /// <summary>Moves the player to the landing, if the arc is valid. Returns whether it is.</summary>
    public bool Teleport()
    {
        Vector3? landing = Trace().landing;
        if (!landing.HasValue || !player) return false;
        Vector3 aside = head ? head.position - player.position : Vector3.zero;
        Rig().position += landing.Value - new Vector3(aside.x, 0, aside.z) - player.position;
        Physics.SyncTransforms(); // Or a CharacterController would put the player back.
        Teleported?.Invoke(landing.Value);
        return true;
    }

    Vector3 At(Vector3 start, Vector3 velocity, float time)
    {
        return start + velocity * time - Vector3.up * (gravity * time * time / 2);
    }

    float FloorHeight()
    {
        if (player) return player.position.y;
        Touch under = Cast(transform.position, transform.position - Vector3.up * 1000, collisionMask);
        return under == null ? transform.position.y - 1.5f : under.point.y;
    }

    float Duration(float rise, float height)
    {
        if (timeLimit == "FIXED" || gravity == 0) return maxTime;
        float fall = (rise + Mathf.Sqrt(Mathf.Max(rise * rise + 2 * gravity * height, 0))) / gravity;
        return Mathf.Min(maxTime, timeLimit == "FALL_PLUS_HALF" ? fall + 0.5f : Mathf.Max(1.5f * fall, 1));
    }

    // Cuts `time` short if the flight ends on something.
    Touch Fly(Vector3 start, Vector3 velocity, ref float time)
    {
        int count = Mathf.CeilToInt(time / Chord);
        Vector3 from = start;
        for (int number = 0; number < count; number++)
        {
            Vector3 to = At(start, velocity, time * (number + 1) / count);
            Touch hit = radius > 0 ? Ray(from, to, collisionMask, radius) : Cast(from, to, collisionMask);
            float share = hit == null ? 1 : hit.share;
            for (int child = 0; anchors && child < anchors.childCount; child++)
            {
                Vector3 place = anchors.GetChild(child).position, step = (to - from) * share;
                Vector3 nearest = from + step * Mathf.Clamp01(Vector3.Dot(place - from, step) / step.sqrMagnitude);
                if (Vector3.Distance(nearest, place) <= anchorRadius && Vector3.Distance(start, place) > anchorRadius)
                    hit = new Touch { point = place, normal = Vector3.up };
            }
            if (hit != null)
            {
                time *= (number + share) / count;
                return hit;
            }
            from = to;
        }
        return null;
    }

    // A mesh collider has one side, so its back is found by a ray from the other end.
    Touch Cast(Vector3 from, Vector3 to, int mask)
    {
        Touch front = Ray(from, to, mask, 0);
        if (backFaces == "PASS") return front;
        Touch back = Ray(front == null ? to : Vector3.MoveTowards(front.point, from, 0.001f), from, mask, 0);
        if (back == null) return front;
        back.normal = -back.normal;
        back.share = Vector3.Distance(from, back.point) / Vector3.Distance(from, to);
        back.isBack = true;
        return back;
    }

    // The first thing on a line that is not the player's, for a ray or a ball.
    Touch Ray(Vector3 from, Vector3 to, int mask, float ball)
    {
        Vector3 way = (to - from).normalized;
        float length = Vector3.Distance(from, to), gone = 0;
        var hit = new RaycastHit();
        while (gone < length && (ball > 0
            ? Physics.SphereCast(from + way * gone, ball, way, out hit, length - gone, mask, Solid)
            : Physics.Raycast(from + way * gone, way, out hit, length - gone, mask, Solid)))
        {
            gone += hit.distance;
            if (!IsOwn(hit.collider))
                return new Touch { point = hit.point, normal = hit.normal, collider = hit.collider, share = gone / length };
            gone += 0.001f;
        }
        return null;
    }

    string Judge(Touch hit, Vector3 velocity, float floor)
    {
        Vector3 feet = hit.point;
        bool isFace = hit.collider;
        int layer = isFace ? 1 << hit.collider.gameObject.layer : 0;
        float slope = Vector3.Angle(Vector3.up, hit.normal) * Mathf.Deg2Rad;
        bool isBlocker = (layer & blockers) != 0;
        float across = isFace && !isBlocker && footing > 0 && hit.normal.y > 0.001f ? SlopeAcross(feet) : slope;
        if ((float.IsNaN(across) ? slope : across) > Mathf.Min(maxSlope + 1e-4f, Mathf.PI / 2 - 1e-4f)) return "TOO_STEEP";
        float rise = feet.y - floor;
        Vector3 step = Vector3.up * stepHeight, justOver = feet + Vector3.up * 0.005f;
        bool isUnlisted = isFace && allowed != 0 && (layer & allowed) == 0
            && Cast(feet + Vector3.up * Mathf.Max(stepHeight, 0.6f), feet - Vector3.up * 0.1f, allowed) == null;
        if (Mathf.Asin(velocity.normalized.y) > maxPitch + 1e-4f
            || (hit.isBack && backFaces == "BLOCK")
            || isBlocker || isUnlisted || IsKeptOut(justOver) || IsKeptOut(feet + step)
            || (maxRise > 0 && rise > maxRise + 1e-4f)
            || (maxDrop > 0 && -rise > maxDrop + 1e-4f))
            return "NOT_ALLOWED";
        bool isCovered = isFace && Cast(justOver, feet + step, collisionMask & ~allowed) != null;
        return float.IsNaN(across) || isCovered || !BodyFits(feet, Mathf.Min(slope, across)) ? "NO_ROOM" : "VALID";
    }

    // The slope across the footing, or NaN if the ground is narrower. On each of four lines through
    // the feet, some stretch as long as the footing must have ground. The flattest counts.
    float SlopeAcross(Vector3 feet)
    {
        float spacing = footing / (FootingSteps + 0.5f), steepest = 0;
        var heights = new float[2 * FootingSteps + 1];
        foreach (float first in new[] { 0, Mathf.PI / 4 })
        {
            float squares = 0;
            foreach (float angle in new[] { first + 0.003f, first + 0.003f + Mathf.PI / 2 })
            {
                Vector3 way = new Vector3(Mathf.Cos(angle), 0, Mathf.Sin(angle)) * spacing;
                for (int number = -FootingSteps; number <= FootingSteps; number++)
                    heights[number + FootingSteps] = number == 0 ? 0 : Ground(feet + way * number);
                float rise = FlattestRise(heights);
                if (float.IsInfinity(rise)) return float.NaN;
                squares += rise * rise;
            }
            steepest = Mathf.Max(steepest, Mathf.Sqrt(squares));
        }
        return Mathf.Atan(steepest / (FootingSteps * spacing));
    }

    static float FlattestRise(float[] heights)
    {
        float flattest = float.PositiveInfinity;
        for (int first = 0; first <= FootingSteps; first++)
        {
            float low = float.PositiveInfinity, high = float.NegativeInfinity;
            for (int number = first; number <= first + FootingSteps; number++)
            {
                // A foot bridges a gap that only one sample falls into, as between planks.
                float height = heights[number];
                if (number > 0 && number < heights.Length - 1)
                    height = Mathf.Max(height, Mathf.Min(heights[number - 1], heights[number + 1]));
                low = Mathf.Min(low, height);
                high = Mathf.Max(high, height);
            }
            if (!float.IsInfinity(low)) flattest = Mathf.Min(flattest, high - low);
        }
        return flattest;
    }

    // How far above a point the nearest ground is, or minus infinity.
    float Ground(Vector3 point)
    {
        float reach = footing * (1 + Mathf.Tan(Mathf.Min(maxSlope, 1.4f))), nearest = float.NegativeInfinity;
        for (int side = -1; side <= 1; side += 2)
        {
            Vector3 way = Vector3.up * side;
            Touch hit = Cast(point - way * 0.001f, point + way * reach, collisionMask & ~blockers);
            if (hit != null && Mathf.Abs(hit.point.y - point.y) < Mathf.Abs(nearest)) nearest = hit.point.y - point.y;
        }
        return nearest;
    }

    bool BodyFits(Vector3 feet, float slope)
    {
        float bottom = Mathf.Max(stepHeight, playerRadius * Mathf.Tan(slope)) + 0.001f;
        if (bottom >= playerHeight) return false; // The slope itself is in the way.
        float wide = Mathf.Max(playerRadius, 0.001f), angle = Mathf.PI / BodyBoxes;
        var half = new Vector3(wide * Mathf.Cos(angle / 2), (playerHeight - bottom) / 2, wide * Mathf.Sin(angle / 2));
        for (int number = 0; number < BodyBoxes; number++)
        {
            Quaternion turn = Quaternion.Euler(0, 180f * number / BodyBoxes, 0);
            if (Any(Physics.OverlapBox(feet + Vector3.up * (bottom + half.y), half, turn, collisionMask, Solid))) return false;
        }
        return true;
    }

    bool IsKeptOut(Vector3 point)
    {
        return Array.Exists(Physics.OverlapSphere(point, 0.001f, blockers, QueryTriggerInteraction.Collide), each => each.isTrigger);
    }

    bool Any(Collider[] colliders) { return Array.Exists(colliders, each => !IsOwn(each)); }

    // A grabbed object leaves its parent in the XR Interaction Toolkit, but stays around the hand.
    bool IsOwn(Collider body)
    {
        if (player && body.transform.IsChildOf(Rig())) return true;
        return body.attachedRigidbody && Vector3.Distance(body.ClosestPointOnBounds(transform.position), transform.position) < Grip;
    }

    // All of the player: the body that carries `player`, or else that itself.
    Transform Rig()
    {
        CharacterController body = player.GetComponentInParent<CharacterController>();
        return body ? body.transform : player;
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

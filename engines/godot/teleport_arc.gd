# Shadow & Reach. This file is under the MIT license, whose text is at its end.
extends Node3D
## A teleport along -Z, which lands and refuses as Shadow & Reach's arc does in Blender.
##
## Put it under a controller. It traces and draws itself while it is visible. Call
## [method teleport] to move the [member player] there. Lengths are meters, and angles radians.

signal teleported(landing: Vector3)

const CHORD := 0.02  # Seconds of flight for one ray.
const FOOTING_STEPS := 4
const SPOKES := 55
const GOLDEN_ANGLE := 2.4  # Spokes this far apart spread evenly around the body.
const RING_SIDES := 24
const VALID_COLOR := Color(0.25, 0.9, 0.42)
const REFUSED_COLOR := Color(1, 0.15, 0.1)

## The file of an arc's settings that Export wrote. It overwrites the values below.
@export var settings: JSON:
	set(value):
		settings = value
		_take_settings()
@export_group("Flight")
@export var speed := 10.0
@export var gravity := 9.81
@export var max_time := 10.0
@export_enum("FIXED", "FALL_PLUS_HALF", "FALL_AND_A_HALF") var time_limit := "FIXED"
@export_range(0, 90, 0.1, "radians_as_degrees") var max_pitch := PI / 2
@export var radius := 0.0
@export_range(1, 1024) var resolution := 32
## Of the line that is drawn.
@export var width := 0.02
@export_group("Player")
## What [method teleport] moves, such as the XROrigin3D. The player's body comes along, whether that
## is its parent or XR Tools' PlayerBody. None of their colliders is an obstacle.
@export var player: Node3D
## If set, it needs a clear line to the hand, and ends up over the landing.
@export var head: Node3D
@export_range(0, 90, 0.1, "radians_as_degrees") var max_slope := PI / 6
@export var player_height := 1.8
@export var player_radius := 0.25
@export var step_height := 0.3
@export_group("Landing")
@export var footing := 0.2
@export var max_rise := 0.0
@export var max_drop := 0.0
## Its children are the places that an arc snaps to.
@export var anchors: Node3D
@export var anchor_radius := 0.5
@export_group("Surfaces")
## What stops the arc. By default, all but the layer of teleport areas (9), and those that XR Tools
## has for held objects and the player (17 to 20).
@export_flags_3d_physics var collision_mask := 0xFFF0FEFF
## If set, land only on these layers, or just under them. Teleport areas are on 9.
@export_flags_3d_physics var allowed := 0
## Never land on bodies of these layers, or inside their areas.
@export_flags_3d_physics var blockers := 1 << 9
@export_enum("BLOCK", "SOLID", "PASS") var back_faces := "BLOCK"

var _space: PhysicsDirectSpaceState3D
var _own: Array[RID] = []
var _line := ImmediateMesh.new()
var _last := {"status": "NO_HIT", "landing": null, "points": PackedVector3Array()}
var _traced_on := -1  # The step of physics.
var _is_teleport_waiting := false
var _has_physics_thread: bool = ProjectSettings.get_setting("physics/3d/run_on_separate_thread")


func _ready() -> void:
	_take_settings()
	var drawn := MeshInstance3D.new()
	var paint := StandardMaterial3D.new()
	paint.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	paint.vertex_color_use_as_albedo = true
	paint.cull_mode = BaseMaterial3D.CULL_DISABLED
	drawn.material_override = paint
	drawn.mesh = _line
	drawn.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	drawn.top_level = true
	add_child(drawn)


func _physics_process(_delta: float) -> void:
	if _is_teleport_waiting:
		_is_teleport_waiting = false
		teleport()
	if is_visible_in_tree():
		_draw(trace())


## Returns `status`, the `points` of the flight, and the `landing`, which is null unless it is VALID.
## The others are BLOCKED, NO_HIT, TOO_STEEP, NOT_ALLOWED and NO_ROOM.
## Physics on its own thread answers only within its step. Outside that, this gives the last arc.
func trace() -> Dictionary:
	if _has_physics_thread and not Engine.is_in_physics_frame():
		return _last
	_space = get_world_3d().direct_space_state
	_own.clear()
	var rig := _rig()
	for body in [rig] + rig.find_children("*", "CollisionObject3D", true, false) if rig else []:
		if body is CollisionObject3D:
			_own.append(body.get_rid())
	var start := global_position
	var velocity := -global_basis.z.normalized() * speed
	var feet := _floor_height()
	var hit := _fly(start, velocity, _duration(velocity.y, start.y - feet))
	var status := _judge(hit, velocity, feet) if "position" in hit else "NO_HIT"
	if (head and _cast(head.global_position, start)) or (radius and _overlaps(_ball(), start)):
		status = "BLOCKED"
	var points := PackedVector3Array()
	for number in resolution + 1:
		points.append(_at(start, velocity, hit.time * number / resolution))
	_last = {"status": status, "landing": hit.position if status == "VALID" else null, "points": points}
	_traced_on = Engine.get_physics_frames()
	return _last


## Moves the player to the landing, if the arc is valid. Returns whether it is. With physics on its
## own thread and no arc on show, it returns false, and tries again in the next step of physics.
func teleport() -> bool:
	var arc := trace()
	if _traced_on != Engine.get_physics_frames():
		_is_teleport_waiting = true
		return false
	if arc.status != "VALID" or player == null:
		return false
	var feet := player.global_position
	if head:
		feet = Vector3(head.global_position.x, feet.y, head.global_position.z)
	var shift: Vector3 = arc.landing - feet
	var bodies := player.get_children().filter(func(child): return child.is_in_group("player_body"))
	if bodies:  # XR Tools' body would stay behind, and pull the view back to it.
		bodies[0].teleport(bodies[0].global_transform.translated(shift))
	else:
		_rig().global_position += shift
	_traced_on = -1
	teleported.emit(arc.landing)
	return true


## Returns all of the player: the body that carries [member player], or else that itself.
func _rig() -> Node3D:
	return player.get_parent() if player and player.get_parent() is CharacterBody3D else player


func _take_settings() -> void:
	for key: String in settings.data if settings else {}:
		if key in self:
			set(key, settings.data[key])


func _at(start: Vector3, velocity: Vector3, time: float) -> Vector3:
	return start + velocity * time + Vector3.DOWN * gravity * time * time / 2


func _floor_height() -> float:
	if player:
		return player.global_position.y
	var under := _cast(global_position, global_position + Vector3.DOWN * 1000)
	return under.position.y if under else global_position.y - 1.5


func _duration(rise: float, height: float) -> float:
	if time_limit == "FIXED" or gravity == 0:
		return max_time
	var fall := (rise + sqrt(maxf(rise * rise + 2 * gravity * height, 0))) / gravity
	return minf(max_time, fall + 0.5 if time_limit == "FALL_PLUS_HALF" else maxf(1.5 * fall, 1))


## Returns the flight's `time`, and what `_cast` gives if it ends on something.
func _fly(start: Vector3, velocity: Vector3, duration: float) -> Dictionary:
	var count := ceili(duration / CHORD)
	var from := start
	for number in count:
		var to := _at(start, velocity, duration * (number + 1) / count)
		var hit := _sweep(from, to) if radius else _cast(from, to)
		var share: float = hit.get("share", 1.0)
		for anchor: Node3D in anchors.get_children() if anchors else []:
			var place := anchor.global_position
			var nearest := Geometry3D.get_closest_point_to_segment(place, from, from.lerp(to, share))
			if nearest.distance_to(place) <= anchor_radius and start.distance_to(place) > anchor_radius:
				hit = {"position": place, "normal": Vector3.UP, "is_anchor": true}
		if hit:
			hit.time = duration * (number + share) / count
			return hit
		from = to
	return {"time": duration}


## Returns the first hit on a line, with its `share` of the way and a normal that faces the start.
func _cast(from: Vector3, to: Vector3, mask := collision_mask) -> Dictionary:
	var hit := _space.intersect_ray(PhysicsRayQueryParameters3D.create(from, to, mask, _own))
	if back_faces != "PASS":
		# A mesh collider has one side, so its back is found by a ray from the other end.
		var end: Vector3 = hit.position.move_toward(from, 0.001) if hit else to
		var back := _space.intersect_ray(PhysicsRayQueryParameters3D.create(end, from, mask, _own))
		if back:
			hit = back
			hit.normal = -back.normal
			hit.is_back = true
	if hit:
		hit.share = from.distance_to(hit.position) / from.distance_to(to)
	return hit


func _sweep(from: Vector3, to: Vector3) -> Dictionary:
	var query := _query(_ball(), from)
	query.motion = to - from
	var share := _space.cast_motion(query)[1]
	query = _query(query.shape, from.lerp(to, share))
	query.margin = 0.002
	var touch := _space.get_rest_info(query) if share < 1 else {}
	if not touch:
		return {}
	return {"position": touch.point, "normal": touch.normal, "rid": touch.rid, "share": share}


func _judge(hit: Dictionary, velocity: Vector3, floor_height: float) -> String:
	var feet: Vector3 = hit.position
	var is_face := "is_anchor" not in hit
	var layers := PhysicsServer3D.body_get_collision_layer(hit.rid) if is_face else 0
	var slope := Vector3.UP.angle_to(hit.normal)
	if layers & blockers and slope < PI / 4:  # Export roofs them with ridges.
		return "NOT_ALLOWED"
	var across := _slope_across(feet) if is_face and footing and hit.normal.y > 0.001 else slope
	if (slope if is_nan(across) else across) > minf(max_slope + 1e-4, PI / 2 - 1e-4):
		return "TOO_STEEP"
	var rise := feet.y - floor_height
	if (
		asin(velocity.normalized().y) > max_pitch + 1e-4
		or ("is_back" in hit and back_faces == "BLOCK")
		or layers & blockers
		or _is_kept_out(feet)
		or (is_face and allowed and not layers & allowed and not _is_under_allowed(feet))
		or (max_rise and rise > max_rise + 1e-4)
		or (max_drop and -rise > max_drop + 1e-4)
	):
		return "NOT_ALLOWED"
	var is_covered := is_face and _cast(feet + Vector3.UP * 0.005, feet + Vector3.UP * step_height)
	return "NO_ROOM" if is_nan(across) or is_covered or not _body_fits(feet, minf(slope, across)) else "VALID"


## Returns the slope across the footing, or NAN if the ground is narrower. On each of four lines
## through the feet, some stretch as long as the footing must have ground. The flattest counts.
func _slope_across(feet: Vector3) -> float:
	var spacing := footing / (FOOTING_STEPS + 0.5)
	var rises := PackedFloat32Array()
	for degrees in [0, 90, 45, 135]:
		var way := Vector3.RIGHT.rotated(Vector3.UP, deg_to_rad(degrees) + 0.003) * spacing
		var heights := range(-FOOTING_STEPS, FOOTING_STEPS + 1).map(func(n): return _ground(feet + way * n) if n else 0.0)
		var flattest := INF
		for first in FOOTING_STEPS + 1:
			var stretch := range(first, first + FOOTING_STEPS + 1).map(func(n): return _bridged(heights, n))
			if stretch.min() > -INF:
				flattest = minf(flattest, stretch.max() - stretch.min())
		if flattest == INF:
			return NAN
		rises.append(flattest / (FOOTING_STEPS * spacing))
	return atan(maxf(Vector2(rises[0], rises[1]).length(), Vector2(rises[2], rises[3]).length()))


## Returns how far above a point the nearest ground is, or -INF.
func _ground(point: Vector3) -> float:
	var reach := Vector3.UP * footing * (1 + tan(minf(max_slope, 1.4)))
	var nearest := -INF
	for end in [point + reach, point - reach]:
		var hit := _cast(point.move_toward(end, -0.001), end, collision_mask & ~blockers)
		if hit and absf(hit.position.y - point.y) < absf(nearest):
			nearest = hit.position.y - point.y
	return nearest


## A foot bridges a gap that only one sample falls into, as between planks.
func _bridged(heights: Array, number: int) -> float:
	var is_end := number == 0 or number == heights.size() - 1
	return heights[number] if is_end else maxf(heights[number], minf(heights[number - 1], heights[number + 1]))


func _body_fits(feet: Vector3, slope: float) -> bool:
	var bottom := maxf(step_height, player_radius * tan(slope)) + 0.001
	if bottom >= player_height:  # The slope itself is in the way.
		return false
	var body := CylinderShape3D.new()
	body.radius = maxf(player_radius, 0.001)
	body.height = player_height - bottom
	if _overlaps(body, feet + Vector3.UP * (bottom + body.height / 2)):
		return false
	# A shape does not meet the back of a mesh collider, so rays come in from all around.
	for number in SPOKES:
		var axis := feet + Vector3.UP * (bottom + body.height * number / (SPOKES - 1))
		var rim := axis + Vector3.RIGHT.rotated(Vector3.UP, number * GOLDEN_ANGLE) * body.radius
		if _space.intersect_ray(PhysicsRayQueryParameters3D.create(rim, axis, collision_mask, _own)):
			return false
	return true


func _is_under_allowed(feet: Vector3) -> bool:
	return not _cast(feet + Vector3.UP * maxf(step_height, 0.6), feet + Vector3.DOWN * 0.1, allowed).is_empty()


func _is_kept_out(feet: Vector3) -> bool:
	var query := PhysicsPointQueryParameters3D.new()
	query.collision_mask = blockers
	query.collide_with_areas = true
	query.collide_with_bodies = false
	for lift in [0.005, step_height]:
		query.position = feet + Vector3.UP * lift
		if _space.intersect_point(query, 1):
			return true
	return false


func _ball() -> SphereShape3D:
	var ball := SphereShape3D.new()
	ball.radius = radius
	return ball


func _overlaps(shape: Shape3D, center: Vector3) -> bool:
	return not _space.intersect_shape(_query(shape, center), 1).is_empty()


func _query(shape: Shape3D, center: Vector3) -> PhysicsShapeQueryParameters3D:
	var query := PhysicsShapeQueryParameters3D.new()
	query.shape = shape
	query.transform.origin = center
	query.collision_mask = collision_mask
	query.exclude = _own
	return query


func _draw(arc: Dictionary) -> void:
	var color := VALID_COLOR if arc.status == "VALID" else REFUSED_COLOR
	_line.clear_surfaces()
	var side := global_basis.z.cross(Vector3.UP)
	_add_tube(arc.points, side.normalized() if side.length() > 0.001 else Vector3.RIGHT, color)
	if arc.landing != null:
		var ring := PackedVector3Array()
		for number in RING_SIDES + 1:
			var spoke := Vector3(maxf(player_radius, 0.1), width, 0)
			ring.append(arc.landing + spoke.rotated(Vector3.UP, TAU * number / RING_SIDES))
		_add_tube(ring, Vector3.UP, color)


## The points lie in one plane, and `side` is at right angles to that.
func _add_tube(points: PackedVector3Array, side: Vector3, color: Color) -> void:
	for face in 4:
		_line.surface_begin(Mesh.PRIMITIVE_TRIANGLE_STRIP)
		_line.surface_set_color(color)
		for number in points.size():
			var along := points[mini(number + 1, points.size() - 1)] - points[maxi(number - 1, 0)]
			var across := side.cross(along).normalized()
			for angle in [face * PI / 2, (face + 1) * PI / 2]:
				_line.surface_add_vertex(points[number] + (side * cos(angle) + across * sin(angle)) * width / 2)
		_line.surface_end()


# Copyright (c) 2026 Shadow & Reach maintainers. SPDX-License-Identifier: MIT
#
# Permission is hereby granted, free of charge, to any person obtaining a copy of this software and
# associated documentation files (the "Software"), to deal in the Software without restriction,
# including without limitation the rights to use, copy, modify, merge, publish, distribute,
# sublicense, and/or sell copies of the Software, and to permit persons to whom the Software is
# furnished to do so, subject to the following conditions: The above copyright notice and this
# permission notice shall be included in all copies or substantial portions of the Software.
# THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR IMPLIED, INCLUDING BUT
# NOT LIMITED TO THE WARRANTIES OF MERCHANTABILITY, FITNESS FOR A PARTICULAR PURPOSE AND
# NONINFRINGEMENT. IN NO EVENT SHALL THE AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM,
# DAMAGES OR OTHER LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING FROM, OUT
# OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN THE SOFTWARE.

# Shadow & Reach. This file is under the MIT license, whose text is at its end.
extends Node3D
## Tells how lit a character is by all the lights, and what its shadow lands on.
##
## For the light, set [member character] and [member settings]. For the shadow, export the character
## with its shadow proxy. It casts physics rays, so only colliders cast shade and take a shadow.

signal body_entered(body: Node3D)
signal body_exited(body: Node3D)

const MARKER := "Shadow Proxy"  # A proxy's material begins so, and may go on with a part's name.
const FAR := 1000.0
const LIFT := Vector3(0, 0.02, 0)  # Soles are often a little in the ground.
const ON_THE_FLOOR := 0.1
const LAMP_SIZE := 0.5  # A collider that closes around a light within this is the lamp itself.
const MOST_AREAS := 8  # That one ray of the shadow passes through.

## Its origin is at its feet.
@export var character: Node3D:
	set(value):
		character = value
		_is_read = false
## The directional, omni or spot light that throws the shadow. With none, it is the brightest.
@export var light: Light3D
## By default, all but the layers of teleport areas (9), of blockers (10), and those that XR Tools
## has for held objects and the player (17 to 20).
@export_flags_3d_physics var collision_mask := 0xFFF0FCFF
@export_group("Light Level")
## The file of a light map's settings that Export wrote. It overwrites the values below.
@export var settings: JSON:
	set(value):
		settings = value
		for key: String in settings.data if settings else {}:
			if key in self:
				set(key, settings.data[key])
## Under this level the character is hidden.
@export var threshold := 0.1
## The level is measured this far over the feet.
@export var height := 1.0
## It is added to every level.
@export var ambient := 0.0

## The bodies and areas that the shadow lands on.
var bodies: Array[Node3D] = []
## From 0 in full shade to 1 in full light.
var lit_share := 0.0
## The luminance of all lights at the character. A white sun of energy 1 gives 1.
var light_level := 0.0
var is_hidden := true
var brightest_light: Light3D

var _lights := {}  # Each light in the tree, and what is known of its Lamp.
var _brightest: Light3D  # At the point that was last measured.
var _own: Array[RID] = []
var _is_read := false
var _carriers: Array[Carrier] = []
var _ray := PhysicsRayQueryParameters3D.new()
var _shadow_ray := PhysicsRayQueryParameters3D.new()  # It meets areas too.


## Some points, in the space of the bone or the rigid part that moves them.
class Carrier:
	var node: Node3D  # The skeleton, or the proxy's piece.
	var part: Node3D  # While this is hidden or freed, the points cast nothing.
	var bone := -1
	var points := PackedVector3Array()
	var is_modified := false  # Whether `pose` has what the skeleton's modifiers made of the bone.
	var pose: Transform3D

	func note_pose() -> void:
		is_modified = node.get_children().any(func(child): return child is SkeletonModifier3D)
		pose = node.get_bone_global_pose(bone)

	func placed() -> PackedVector3Array:
		if not is_instance_valid(node) or not is_instance_valid(part) or not part.is_visible_in_tree():
			return PackedVector3Array()
		if bone < 0:
			return node.global_transform * points
		return node.global_transform * (pose if is_modified else node.get_bone_global_pose(bone)) * points


## What surrounds a light, such as the collider of its post or its lantern.
class Lamp:
	var place := Vector3.INF  # Where the light was when this was looked at.
	var inside: Array[RID] = []  # The solid shapes that it is in.
	var clearance := 0.0  # Rays toward it stop this far short.
	var is_lined := false  # Whether the housing has faces inside too, which rays from it must skip.


func _enter_tree() -> void:
	for each in get_tree().root.find_children("*", "Light3D", true, false):
		_note_light(each)
	get_tree().node_added.connect(_note_light)
	get_tree().node_removed.connect(_forget_light)


func _exit_tree() -> void:
	get_tree().node_added.disconnect(_note_light)
	get_tree().node_removed.disconnect(_forget_light)
	_lights.clear()


func _ready() -> void:
	_read_proxy()


func _physics_process(_delta: float) -> void:
	update()


## Returns the light level at a point. One that is on a floor stands for a character there.
func level_at(point: Vector3) -> float:
	var space := get_world_3d().direct_space_state
	_ray.collision_mask = collision_mask
	_ray.exclude = _own
	var leeway := Vector3.UP * ON_THE_FLOOR
	var is_on_floor := _hit(space, point + leeway, point - leeway) != null
	return _measure(space, point + Vector3.UP * height if is_on_floor else point)


func update() -> void:
	if not _is_read:
		_read_proxy()
	_ray.collision_mask = collision_mask
	var space := get_world_3d().direct_space_state
	var feet := character.global_position if is_instance_valid(character) else global_position
	light_level = _measure(space, feet + Vector3.UP * height)
	is_hidden = light_level < threshold or light_level <= 0
	brightest_light = _brightest

	var caster := light if is_instance_valid(light) else brightest_light
	var is_on := caster in _lights
	var is_sun := caster is DirectionalLight3D
	is_on = is_on and (not is_sun or _unshaded(caster, feet) > 0)
	var sunward := caster.global_basis.z.normalized() * FAR if is_on else Vector3.ZERO
	var lamp := _lamp_of(space, caster) if is_on and _carriers else null
	_ray.exclude = _own + lamp.inside if lamp else _own
	_shadow_ray.exclude = _own
	_shadow_ray.collision_mask = collision_mask
	_shadow_ray.collide_with_areas = true
	var found: Array[Node3D] = []
	var count := 0
	var lit := 0
	for carrier in _carriers if is_on else []:
		for point in carrier.placed():
			count += 1
			if is_sun:
				if _hit(space, point + LIFT, point + sunward) or _hit(space, point + sunward, point + LIFT):
					continue
			elif _unshaded(caster, point) <= 0 or _is_blocked(space, caster, lamp, point + LIFT):
				continue
			lit += 1
			var end := point - sunward if is_sun else lamp.place + lamp.place.direction_to(point) * caster.get_param(Light3D.PARAM_RANGE)
			_follow_shadow(space, point, end, found)
	lit_share = float(lit) / maxi(count, 1)

	var before := bodies
	bodies = found
	for body in before:
		if is_instance_valid(body) and body not in found:
			body_exited.emit(body)
	for body in found:
		if body not in before:
			body_entered.emit(body)


func _note_light(node: Node) -> void:
	if node is Light3D:
		_lights[node] = Lamp.new()


func _forget_light(node: Node) -> void:
	_lights.erase(node)


func _measure(space: PhysicsDirectSpaceState3D, point: Vector3) -> float:
	var total := ambient
	var most := 0.0
	_brightest = null
	for each: Light3D in _lights:
		var level := _unshaded(each, point)
		if level and each.shadow_enabled:
			var lamp := _lamp_of(space, each)
			_ray.exclude = _own + lamp.inside if lamp.inside else _own
			if _is_blocked(space, each, lamp, point):
				continue
		total += level
		if level > most:
			most = level
			_brightest = each
	return maxf(total, 0)


## Returns what a light gives at a point if nothing is in the way, as Godot's renderers have it.
func _unshaded(each: Light3D, point: Vector3) -> float:
	if each.editor_only or not each.is_visible_in_tree() or each.get_world_3d() != get_world_3d():
		return 0
	var level := each.light_energy * each.light_color.srgb_to_linear().get_luminance()
	level *= -1 if each.light_negative else 1
	if each is DirectionalLight3D:
		return 0.0 if each.sky_mode == DirectionalLight3D.SKY_MODE_SKY_ONLY else level
	var step := point - each.global_position
	var distance := maxf(step.length(), 0.001)
	level *= maxf(1 - (distance / each.get_param(Light3D.PARAM_RANGE)) ** 4, 0) ** 2
	level *= distance ** -each.get_param(Light3D.PARAM_ATTENUATION)
	if each is SpotLight3D:
		var cosine := -each.global_basis.z.normalized().dot(step) / distance
		var rim := (1 - cosine) / (1 - cos(deg_to_rad(each.spot_angle)))
		level *= 1 - clampf(rim, 0, 1) ** (1 / each.spot_angle_attenuation)
	return level


## Looks again only when the light has moved.
func _lamp_of(space: PhysicsDirectSpaceState3D, each: Light3D) -> Lamp:
	var lamp: Lamp = _lights[each]
	var place := each.global_position
	if each is DirectionalLight3D or place == lamp.place:
		return lamp
	lamp.place = place
	var query := PhysicsPointQueryParameters3D.new()
	query.position = place
	query.collision_mask = collision_mask
	lamp.inside.clear()
	for hit in space.intersect_point(query):
		# Some physics engines count the inside of a whole level's mesh too.
		var shape := PhysicsServer3D.body_get_shape(hit.rid, hit.shape)
		if PhysicsServer3D.shape_get_type(shape) != PhysicsServer3D.SHAPE_CONCAVE_POLYGON:
			lamp.inside.append(hit.rid)
	lamp.clearance = 0
	var farthest := 0.0
	# Not from below, where a post may go on.
	for way in [Vector3.UP, Vector3.LEFT, Vector3.RIGHT, Vector3.FORWARD, Vector3.BACK]:
		var inward := PhysicsRayQueryParameters3D.create(place + way * LAMP_SIZE, place, collision_mask, _own + lamp.inside)
		var gap := INF  # To the innermost face.
		var hit := space.intersect_ray(inward)
		while hit and place.distance_to(hit.position) < gap:
			gap = place.distance_to(hit.position)
			inward.from = hit.position.move_toward(place, 0.001)
			hit = space.intersect_ray(inward)
		if gap == INF:
			return lamp
		farthest = maxf(farthest, gap)
	lamp.clearance = farthest * sqrt(3) + 0.01  # To the corner of a box.
	var outward := PhysicsRayQueryParameters3D.create(place, place + Vector3.UP * farthest, collision_mask, _own + lamp.inside)
	lamp.is_lined = not space.intersect_ray(outward).is_empty()
	return lamp


## A mesh collider has one side, so the way to the light is tried in both directions.
func _is_blocked(space: PhysicsDirectSpaceState3D, each: Light3D, lamp: Lamp, point: Vector3) -> bool:
	var source := point + each.global_basis.z.normalized() * FAR if each is DirectionalLight3D else lamp.place
	var outside := source.move_toward(point, lamp.clearance)
	return point != outside and (_hit(space, point, outside) or _hit(space, outside if lamp.is_lined else source, point))


## Adds the areas that a ray of the shadow passes through, and the body that it ends on.
func _follow_shadow(space: PhysicsDirectSpaceState3D, from: Vector3, to: Vector3, found: Array[Node3D]) -> void:
	_shadow_ray.from = from
	_shadow_ray.to = to
	for number in MOST_AREAS:
		var hit := space.intersect_ray(_shadow_ray)
		var body: Node3D = hit.get("collider") as Node3D
		if body and body not in found:
			found.append(body)
		if not body is Area3D:
			break
		_shadow_ray.from = hit.position.move_toward(to, 0.001)


func _hit(space: PhysicsDirectSpaceState3D, from: Vector3, to: Vector3) -> Node3D:
	_ray.from = from
	_ray.to = to
	var hit := space.intersect_ray(_ray)
	return hit.collider as Node3D if hit else null


func _read_proxy() -> void:
	_carriers.clear()
	if not is_instance_valid(character):
		return
	_is_read = true
	for piece: MeshInstance3D in character.find_children("*", "MeshInstance3D", true, false):
		var material := piece.mesh.surface_get_material(0) if piece.mesh else null
		if material and material.resource_name.begins_with(MARKER):
			piece.hide()
			_read_piece(piece, material.resource_name.trim_prefix(MARKER).strip_edges())
	if _carriers.is_empty() and light:  # The light level needs no proxy.
		push_error("%s has no shadow proxy. Export it with one." % character.name)

	# The character's own bodies neither shade it nor take its shadow.
	_own.clear()
	for body in character.find_children("*", "CollisionObject3D", true, false):
		_own.append(body.get_rid())
	var above: Node = character
	while above:
		if above is CollisionObject3D and (above == character or not above is StaticBody3D):
			_own.append(above.get_rid())
			break
		above = above.get_parent()


func _read_piece(piece: MeshInstance3D, part_name: String) -> void:
	var arrays := piece.mesh.surface_get_arrays(0)
	var points: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
	var holder := piece.get_parent()
	var part := holder.get_node_or_null(part_name.validate_node_name()) if part_name else null
	var skeleton := piece.get_node_or_null(piece.skeleton) as Skeleton3D if piece.skin else null
	var by_bind := {}
	for number in points.size():
		var bind := -1
		if skeleton:  # A point's first bone has all its weight.
			bind = arrays[Mesh.ARRAY_BONES][number * arrays[Mesh.ARRAY_BONES].size() / points.size()]
		if bind not in by_bind:
			var carrier := Carrier.new()
			carrier.node = skeleton if skeleton else piece
			carrier.part = part if part else holder
			if skeleton:
				var bone := skeleton.find_bone(piece.skin.get_bind_name(bind))
				carrier.bone = bone if bone >= 0 else piece.skin.get_bind_bone(bind)
				# Only while this signal fires do poses include IK, look-at and ragdolls.
				skeleton.skeleton_updated.connect(carrier.note_pose)
			by_bind[bind] = carrier
			_carriers.append(carrier)
		var to_bone := piece.skin.get_bind_pose(bind) if skeleton else Transform3D.IDENTITY
		by_bind[bind].points.append(to_bone * points[number])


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

# Shadow & Reach. This file is under the MIT license, whose text is at its end.
extends Node3D
## Tells what a character's shadow lands on, and how much of the character is lit.
##
## Export the character with its shadow proxy, and set [member character] and [member light]. It
## casts physics rays from the proxy's points, so only colliders cast shade and take a shadow.

signal body_entered(body: Node3D)
signal body_exited(body: Node3D)

const MARKER := "Shadow Proxy"  # A proxy's material begins so, and may go on with a part's name.
const FAR := 1000.0
const LIFT := Vector3(0, 0.02, 0)  # Soles are often a little in the ground.

@export var character: Node3D:
	set(value):
		character = value
		_is_read = false
## A directional, omni or spot light.
@export var light: Light3D
## By default, all but the layers of teleport areas (9) and of blockers (10).
@export_flags_3d_physics var collision_mask := 0xFFFFFCFF

## The bodies that the shadow lands on.
var bodies: Array[Node3D] = []
## From 0 in full shade to 1 in full light.
var lit_share := 0.0

var _is_read := false
var _carriers: Array[Carrier] = []
var _ray := PhysicsRayQueryParameters3D.new()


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


func _ready() -> void:
	_read_proxy()


func _physics_process(_delta: float) -> void:
	update()


func update() -> void:
	if not _is_read:
		_read_proxy()
	_ray.collision_mask = collision_mask
	var space := get_world_3d().direct_space_state
	var is_on := is_instance_valid(light) and light.is_visible_in_tree()
	var found: Array[Node3D] = []
	var count := 0
	var lit := 0
	for carrier in _carriers if is_on else []:
		for point in carrier.placed():
			count += 1
			var ends := _line_of_light(point)
			# A mesh collider has one side, so the way to the light is tried in both directions.
			if ends.is_empty() or _hit(space, point + LIFT, ends[0]) or _hit(space, ends[0], point + LIFT):
				continue
			lit += 1
			var body := _hit(space, point, ends[1])
			if body and body not in found:
				found.append(body)
	lit_share = float(lit) / maxi(count, 1)

	var before := bodies
	bodies = found
	for body in before:
		if is_instance_valid(body) and body not in found:
			body_exited.emit(body)
	for body in found:
		if body not in before:
			body_entered.emit(body)


## Returns where the light through a point comes from and where it ends, or nothing if it gets none.
func _line_of_light(point: Vector3) -> Array[Vector3]:
	var forward := -light.global_basis.z.normalized()
	if light is DirectionalLight3D:
		return [point - forward * FAR, point + forward * FAR]
	var step := point - light.global_position
	var reach := light.get_param(Light3D.PARAM_RANGE)
	var is_aside: bool = light is SpotLight3D and rad_to_deg(step.angle_to(forward)) > light.spot_angle
	if is_aside or step.length() > reach:
		return []
	return [light.global_position, light.global_position + step.normalized() * reach]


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
	if _carriers.is_empty():
		push_error("%s has no shadow proxy. Export it with one." % character.name)

	# The character's own bodies neither shade it nor take its shadow.
	var own: Array[RID] = []
	for body in character.find_children("*", "CollisionObject3D", true, false):
		own.append(body.get_rid())
	var above: Node = character
	while above:
		if above is CollisionObject3D and (above == character or not above is StaticBody3D):
			own.append(above.get_rid())
			break
		above = above.get_parent()
	_ray.exclude = own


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

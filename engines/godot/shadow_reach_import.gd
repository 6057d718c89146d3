# Shadow & Reach. This file is under the MIT license, whose text is at its end.
@tool
extends EditorScenePostImport
## Finishes the import of a Shadow & Reach export. The export's .import file names this script.

const AREA_LAYER := 1 << 8  # Layer 9.
const BLOCKER_LAYER := 1 << 9  # Layer 10.


func _post_import(scene: Node) -> Object:
	# A baked box animates its shape, so each instance of the scene needs its own.
	for collider: CollisionShape3D in scene.find_children("*", "CollisionShape3D"):
		if collider.shape is BoxShape3D:
			collider.shape.resource_local_to_scene = true
	for body: StaticBody3D in _in_group(scene, "Blockers", "StaticBody3D"):
		body.collision_layer = BLOCKER_LAYER
	for collider: CollisionShape3D in _in_group(scene, "Blockers", "CollisionShape3D"):
		collider.shape.backface_collision = true
	for body: StaticBody3D in _in_group(scene, "Keep Out", "StaticBody3D"):
		_make_trigger(body)
	for body: StaticBody3D in _in_group(scene, "Teleport Areas", "StaticBody3D"):
		body.collision_layer = AREA_LAYER
	for region: NavigationRegion3D in _in_group(scene, "Teleport Areas", "NavigationRegion3D"):
		region.navigation_mesh = _baked(region.navigation_mesh)
	for lamp: Light3D in scene.find_children("*", "Light3D"):
		var own: Dictionary = lamp.get_meta("extras", {}).get("shadow_reach_lamp", {})
		for key: String in own:  # Godot imports lamps with no shadow, and spots with a wrong edge.
			lamp.set(key, own[key])
	return scene


func _in_group(scene: Node, group: String, type: String) -> Array[Node]:
	var parent := scene.get_node_or_null(group)
	return parent.find_children("*", type) if parent else ([] as Array[Node])


## Arcs pass through such a volume, and nobody lands in it.
func _make_trigger(body: StaticBody3D) -> void:
	var area := Area3D.new()
	area.name = body.name
	area.transform = body.transform
	area.collision_layer = BLOCKER_LAYER
	area.monitoring = false
	body.replace_by(area)
	body.free()


## The floor's own triangles are too fine for a navigation map, so they are baked for one.
func _baked(floor_mesh: NavigationMesh) -> NavigationMesh:
	var points := floor_mesh.get_vertices()
	var faces := PackedVector3Array()
	for number in floor_mesh.get_polygon_count():
		for index in floor_mesh.get_polygon(number):
			faces.append(points[index])
	var source := NavigationMeshSourceGeometryData3D.new()
	source.add_faces(faces, Transform3D.IDENTITY)
	var baked := NavigationMesh.new()
	baked.cell_size = ProjectSettings.get_setting("navigation/3d/default_cell_size")
	baked.cell_height = ProjectSettings.get_setting("navigation/3d/default_cell_height")
	baked.agent_radius = baked.cell_size
	baked.agent_max_slope = 60
	baked.region_min_size = 1.25 / baked.cell_size  # No island is smaller than this, squared.
	NavigationServer3D.bake_from_source_geometry_data(baked, source)
	return baked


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

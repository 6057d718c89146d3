extends "job.gd"
## Tells what Godot made of a `file`: its clips, and its nodes at some `moments` of them. With
## `twin`, a second instance plays the same clip at that time.


func answer():
	var model := add(job.file)
	var twin: Node3D = add(job.file) if job.twin != null else null
	await settle()
	var player: AnimationPlayer = model.get_node_or_null("AnimationPlayer")
	var seen := {clips = player.get_animation_list() if player else [], moments = []}
	for moment: Array in job.moments:
		if moment[1] != null:
			var clip: String = moment[0] if moment[0] else seen.clips[0]
			pose(model, clip, moment[1])
			if twin:
				pose(twin, clip, job.twin)
			await process_frame  # What hangs on a bone follows only then.
		seen.moments.append(model.find_children("*", "Node3D", true, false).map(describe))
	for frame in 20:  # The navigation map is built meanwhile, and reports its errors.
		OS.delay_msec(10)
		await physics_frame
	return seen


func pose(model: Node3D, clip: String, time: float) -> void:
	var player: AnimationPlayer = model.get_node("AnimationPlayer")
	player.play(clip)
	player.seek(time, true)
	player.pause()


func describe(node: Node3D) -> Dictionary:
	var points := PackedVector3Array([Vector3.ZERO])
	var kind := node.get_class()
	var polygons := []
	if node is CollisionShape3D:
		kind = node.shape.get_class()
		if node.shape is BoxShape3D:
			points.clear()
			for corner in 8:
				points.append(AABB(-node.shape.size / 2, node.shape.size).get_endpoint(corner))
		else:
			points = node.shape.points if node.shape is ConvexPolygonShape3D else node.shape.get_faces()
	elif node is MeshInstance3D and node.skin == null:
		points = node.mesh.surface_get_arrays(0)[Mesh.ARRAY_VERTEX]
	elif node is NavigationRegion3D:
		var mesh: NavigationMesh = node.navigation_mesh
		points = mesh.vertices
		polygons = range(mesh.get_polygon_count()).map(func(number): return Array(mesh.get_polygon(number)))
	var scale := node.global_basis.get_scale()
	return {
		name = node.name,
		kind = kind,
		parent = node.get_parent().name,
		parent_kind = node.get_parent().get_class(),
		visible = node.visible,
		scale = [scale.x, scale.y, scale.z],
		points = Array(node.global_transform * points).map(to_blender),
		layer = node.get("collision_layer"),
		polygons = polygons,
	}

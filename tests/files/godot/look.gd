## Writes what Godot made of an imported file: its nodes, and its shapes at the moments asked for.
extends SceneTree

var job: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://job.json"))


func _initialize() -> void:
	var model: Node3D = load("res://" + job.file).instantiate()
	root.add_child(model)
	await process_frame
	var player: AnimationPlayer = model.get_node_or_null("AnimationPlayer")
	var sun := DirectionalLight3D.new()
	var fitted: Area3D
	if job.lights:
		root.add_child(sun)
		fitted = load("res://shadow_collider.gd").new()
		fitted.character = model
		fitted.sun = sun
		root.add_child(fitted)
	var seen := {clips = player.get_animation_list() if player else [], moments = []}
	for number in job.moments.size():
		var moment: Array = job.moments[number]
		if moment[1] != null:
			player.play(moment[0] if moment[0] else seen.clips[0])
			player.seek(moment[1], true)
			player.pause()
			await process_frame  # What hangs on a bone follows only then.
		if fitted:
			var light: Array = job.lights[number]
			sun.basis = Basis.looking_at(Vector3(light[0], light[2], -light[1]))
			fitted.fit()
		seen.moments.append(root.find_children("*", "Node3D", true, false).map(describe))
	FileAccess.open("res://seen.json", FileAccess.WRITE).store_string(JSON.stringify(seen))
	quit()


func describe(node: Node3D) -> Dictionary:
	var points := PackedVector3Array([Vector3.ZERO])
	var kind := node.get_class()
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
		points = node.navigation_mesh.vertices
	var scale := node.global_basis.get_scale()
	return {
		name = node.name,
		kind = kind,
		parent = node.get_parent().name,
		parent_kind = node.get_parent().get_class(),
		visible = node.visible,
		scale = [scale.x, scale.y, scale.z],
		points = Array(node.global_transform * points).map(func(p): return [p.x, -p.z, p.y]),
	}

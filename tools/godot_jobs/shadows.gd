extends "job.gd"
## Runs the sensor on a `character` in some `files`, for each of `moments`. A moment may have a
## `time` in the clip, a `sun`'s direction or a `lamp`'s place, the `places` of some nodes by name,
## and nodes to `hide`, `free` or `rename`. `look_at` puts a modifier on a bone. The `baseline` is
## a script whose `fit` is timed too.

var events := []


func answer():
	job.files.map(add)
	var character := add(job.character)
	character.name = "Character"
	var sensor: Node3D = load("res://shadow_sensor.gd").new()
	sensor.body_entered.connect(func(body): events.append("+" + body.name))
	sensor.body_exited.connect(func(body): events.append("-" + body.name))
	var player: AnimationPlayer = character.get_node_or_null("AnimationPlayer")
	var found := []
	for moment: Dictionary in job.moments:
		if "time" in moment:
			player.play(player.get_animation_list()[0])
			player.seek(moment.time, true)
			player.pause()
		if "sun" in moment or "lamp" in moment:
			sensor.light = DirectionalLight3D.new() if "sun" in moment else OmniLight3D.new()
			sensor.light.set_param(Light3D.PARAM_RANGE, moment.get("range", 100))
			root.add_child(sensor.light)
			aimed(sensor.light, moment.get("lamp", [0, 0, 0]), moment.get("sun", [1, 0, 0]))
		change(moment, character)
		if not sensor.is_inside_tree():
			sensor.character = character
			root.add_child(sensor)
		await settle()
		await settle()
		found.append({
			"bodies": sensor.bodies.map(func(body): return body.name),
			"lit_share": sensor.lit_share,
			"events": events.duplicate(),
			"seconds": timed(sensor.update),
		})
		events.clear()
	if "baseline" in job:
		var old: Area3D = load("res://" + job.baseline).new()
		old.character = character
		old.sun = sensor.light
		root.add_child(old)
		found.map(func(each): each.baseline = timed(old.fit))
	return found


func change(moment: Dictionary, character: Node3D) -> void:
	for box in moment.get("boxes", []):  # Each is a name, a center and a physics layer. On 1 it is an area.
		var made: CollisionObject3D = Area3D.new() if box[2] == 1 else StaticBody3D.new()
		var collider := CollisionShape3D.new()
		collider.shape = BoxShape3D.new()
		collider.shape.size = Vector3.ONE * 3
		made.add_child(collider)
		made.name = box[0]
		made.position = from_blender(box[1])
		made.collision_layer = 1 << int(box[2] - 1)
		root.add_child(made)
	for name in moment.get("places", {}):
		var place: Array = moment.places[name]
		named(name).global_transform = Transform3D(Basis(Vector3.UP, place[3]), from_blender(place))
	for name in moment.get("hide", []):
		named(name).hide()
	for name in moment.get("free", []):
		named(name).free()
	for pattern in moment.get("rename", []):
		for node in character.find_children(pattern):
			node.name = "Renamed"
	if "look_at" in moment:
		var target := Node3D.new()
		root.add_child(target)
		target.position = from_blender(moment.look_at.target)
		var modifier := LookAtModifier3D.new()
		character.find_children("*", "Skeleton3D")[0].add_child(modifier)
		modifier.bone_name = moment.look_at.bone
		modifier.forward_axis = SkeletonModifier3D.BONE_AXIS_PLUS_Y
		modifier.primary_rotation_axis = Vector3.AXIS_Z
		modifier.target_node = target.get_path()


func named(name: String) -> Node3D:
	return root.find_child(name, true, false)


func timed(work: Callable) -> float:
	var began := Time.get_ticks_usec()
	work.call()
	return (Time.get_ticks_usec() - began) / 1e6

extends "job.gd"
## Traces `aims`, each a hand and a direction, in some `files`: by our script with some `values`,
## or with `xr_tools_mask`, by the procedure of Godot XR Tools at its defaults.


func answer():
	job.files.map(add)
	await settle()
	if "xr_tools_mask" in job:
		return job.aims.map(func(aim): return xr_tools(from_blender(aim[0]), from_blender(aim[1])))
	var arc: Node3D = load("res://teleport_arc.gd").new()
	root.add_child(arc)
	for key in job.get("values", {}):
		arc.set(key, job.values[key])
	if "settings" in job:
		arc.settings = load("res://" + job.settings)
	if "head" in job:
		arc.head = Node3D.new()
		root.add_child(arc.head)
		arc.head.global_position = from_blender(job.head)
	if "anchor" in job:
		arc.anchors = Node3D.new()
		root.add_child(arc.anchors)
		root.find_child(job.anchor, true, false).reparent(arc.anchors)
	var found := []
	for aim in job.aims:
		aimed(arc, aim[0], aim[1])
		var began := Time.get_ticks_usec()
		var traced: Dictionary = arc.trace()
		var seconds := (Time.get_ticks_usec() - began) / 1e6
		found.append({"status": traced.status, "landing": to_blender(traced.landing), "seconds": seconds})
	return found


## Follows docs/presets.md. Returns where the floor is, what it is, and whether XR Tools lands there.
func xr_tools(hand: Vector3, way: Vector3):
	var space := root.world_3d.direct_space_state
	var query := PhysicsShapeQueryParameters3D.new()
	query.shape = CapsuleShape3D.new()
	query.shape.radius = 0.4
	query.shape.height = 1.8
	query.margin = 0.04
	query.collision_mask = 1023
	var at := func(length: float) -> Vector3: return hand + way * length + Vector3.DOWN * pow(length / 5, 2)
	var length := 0.0
	var step := 0.5
	var blocked := 0
	for probe in 25:
		query.transform.origin = at.call(length + step) + Vector3.UP * 0.9
		if space.intersect_shape(query, 1).is_empty():
			length += step
			continue
		blocked += 1
		if blocked < 6:
			step /= 2
			continue
		var end: Vector3 = at.call(length)
		var hit := space.intersect_ray(PhysicsRayQueryParameters3D.create(end + Vector3.UP * 0.9, end + Vector3.DOWN * 1.98, 1023))
		if at.call(length + step).y > end.y or not hit:
			return null
		var is_valid: bool = hit.normal.y > cos(deg_to_rad(20)) and hit.collider.collision_layer & int(job.xr_tools_mask)
		return {"floor": to_blender(hit.position), "layer": hit.collider.collision_layer, "is_valid": is_valid}
	return null

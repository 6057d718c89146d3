extends "job.gd"
## Traces `aims`, each a hand and a direction, in some `files`, by our script with some `values`.


func answer():
	job.files.map(add)
	await settle()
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

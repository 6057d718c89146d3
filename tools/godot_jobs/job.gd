extends SceneTree
## What the jobs share. Each reads job.json and writes answer.json, with points in Blender's axes.

var job: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://job.json"))


func _initialize() -> void:
	await process_frame
	var found = await answer()
	FileAccess.open("res://answer.json", FileAccess.WRITE).store_string(JSON.stringify(found))
	quit()


func answer():
	return null


func add(file: String) -> Node3D:
	var made: Node3D = load("res://" + file).instantiate()
	root.add_child(made)
	return made


func from_blender(point: Array) -> Vector3:
	return Vector3(point[0], point[2], -point[1])


func to_blender(point):
	return null if point == null else [point.x, -point.z, point.y]


func aimed(node: Node3D, place: Array, way: Array) -> void:
	node.global_transform = Transform3D(Basis.looking_at(from_blender(way), Vector3(0.01, 1, 0.02)), from_blender(place))


func settle() -> void:
	await physics_frame
	await physics_frame
	await process_frame

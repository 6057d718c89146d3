## An area whose box follows a character's shadow, for any sun and any pose.
##
## Export the character with its shadow proxy. Add an Area3D with this script, and set its
## Character and Sun. The box lies along the sun's heading, as Blender's guide does with Fit: Sun.
extends Area3D

@export var character: Node3D
@export var sun: DirectionalLight3D
@export var ground_height := 0.0
@export var thickness := 0.5
@export var margin := 0.0

var _collider := CollisionShape3D.new()
var _box := BoxShape3D.new()
## Each has a node, a bone of it or -1, and points in that one's own space.
var _carriers: Array[Dictionary] = []


func _ready() -> void:
	top_level = true  # A parent's scale must not reach the shape.
	_collider.shape = _box
	add_child(_collider)
	for proxy: MeshInstance3D in character.find_children("*Shadow?Proxy*", "MeshInstance3D", true, false):
		proxy.hide()
		_read(proxy)
	if _carriers.is_empty():
		push_error("%s has no shadow proxy. Export it with one." % character.name)


func _physics_process(_delta: float) -> void:
	fit()


func fit() -> void:
	var light := -sun.global_basis.z.normalized()
	_collider.disabled = light.y > -0.001 or _carriers.is_empty()
	if _collider.disabled:
		return
	var heading := Basis(Vector3.UP, atan2(-light.z, light.x))
	var low := Vector3.INF
	var high := -Vector3.INF
	for carrier in _carriers:
		var placed: Transform3D = carrier.node.global_transform
		if carrier.bone >= 0:
			placed *= carrier.node.get_bone_global_pose(carrier.bone)
		for point: Vector3 in placed * PackedVector3Array(carrier.points):
			var height := maxf(point.y - ground_height, 0.0)
			var landed := (point - light * height / light.y) * heading
			low = low.min(landed)
			high = high.max(landed)
	var center := heading * ((low + high) / 2)
	global_transform = Transform3D(heading, Vector3(center.x, ground_height, center.z))
	_box.size = Vector3(high.x - low.x + 2 * margin, thickness, high.z - low.z + 2 * margin)


func _read(proxy: MeshInstance3D) -> void:
	var arrays := proxy.mesh.surface_get_arrays(0)
	var points: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
	if proxy.skin == null:
		_carriers.append({node = proxy, bone = -1, points = points})
		return
	var skeleton: Skeleton3D = proxy.get_node(proxy.skeleton)
	var binds: PackedInt32Array = arrays[Mesh.ARRAY_BONES]
	var by_bind := {}
	for number in points.size():
		var bind := binds[number * binds.size() / points.size()]  # Its first has all the weight.
		if bind not in by_bind:
			var bone := skeleton.find_bone(proxy.skin.get_bind_name(bind))
			bone = bone if bone >= 0 else proxy.skin.get_bind_bone(bind)
			by_bind[bind] = {node = skeleton, bone = bone, points = []}
			_carriers.append(by_bind[bind])
		by_bind[bind].points.append(proxy.skin.get_bind_pose(bind) * points[number])

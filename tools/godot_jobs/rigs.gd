extends "job.gd"
## Teleports once in a real `rig`: "xr_tools", with its PlayerBody, or "body", with the origin under
## a CharacterBody3D. The head is off the origin's center, and the hand holds a ball.


func answer():
	job.files.map(add)
	var origin := XROrigin3D.new()
	var camera := XRCamera3D.new()
	camera.position = Vector3(-0.6, 1.7, 0.4)
	origin.add_child(camera)
	camera.owner = origin
	var body: CharacterBody3D
	if job.rig == "xr_tools":
		body = load("res://addons/godot-xr-tools/player/player_body.tscn").instantiate()
		origin.add_child(body)
		body.owner = origin
		root.add_child(origin)
	else:
		body = CharacterBody3D.new()
		body.position = Vector3(camera.position.x, 0, camera.position.z)
		give_shape(body, CapsuleShape3D.new()).position.y = 1
		origin.position = -body.position
		body.add_child(origin)
		root.add_child(body)
	var arc: Node3D = load("res://teleport_arc.gd").new()
	arc.player = origin
	arc.head = camera
	arc.max_slope = job.get("max_slope", arc.max_slope)
	origin.add_child(arc)
	aimed(arc, job.hand, job.way)
	var ball := StaticBody3D.new()
	ball.collision_layer = 1 << 16
	give_shape(ball, SphereShape3D.new()).shape.radius = 0.1
	root.add_child(ball)
	ball.position = arc.global_position - 0.15 * arc.global_basis.z
	for frame in 10:
		await settle()

	# As from a button, this is outside the step of physics.
	var traced: Dictionary = arc.trace()
	var drawn: Mesh = arc.get_child(0).mesh
	var answer := {"status": traced.status, "landing": to_blender(traced.landing)}
	answer.drawn = [to_blender(drawn.get_aabb().position), to_blender(drawn.get_aabb().end)]
	answer.has_moved = arc.teleport()
	for frame in 60:
		await settle()
	return answer.merged({"head": to_blender(camera.global_position), "body": to_blender(body.global_position)})


func give_shape(body: CollisionObject3D, shape: Shape3D) -> CollisionShape3D:
	var collider := CollisionShape3D.new()
	collider.shape = shape
	body.add_child(collider)
	return collider

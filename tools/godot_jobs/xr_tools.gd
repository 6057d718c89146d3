extends "job.gd"
## Aims the real teleport of Godot XR Tools, at its defaults but for `valid_mask`, in some `files`.
## For each of `aims`, a hand and a direction, gives where it would put the player, or null.

const PLUGIN := "res://addons/godot-xr-tools/"


func answer():
	job.files.map(add)
	var origin := XROrigin3D.new()
	var controller := XRController3D.new()
	var tracker := XRControllerTracker.new()
	tracker.name = "right_hand"
	XRServer.add_tracker(tracker)
	controller.tracker = tracker.name
	var teleport: Node3D = load(PLUGIN + "functions/function_teleport.tscn").instantiate()
	var body: CharacterBody3D = load(PLUGIN + "player/player_body.tscn").instantiate()
	controller.add_child(teleport)
	for node in [XRCamera3D.new(), controller, body]:
		origin.add_child(node)
		node.owner = origin  # The plug-in finds only nodes that a scene owns.
	root.add_child(origin)
	body.set_physics_process(false)  # It would fall, and take the hand along.
	teleport.valid_teleport_mask = job.get("valid_mask", teleport.valid_teleport_mask)
	teleport.hand_offset_mode = 4  # The aims are those of the arc itself, not of a grip.
	tracker.set_pose("default", Transform3D(), Vector3.ZERO, Vector3.ZERO, XRPose.XR_TRACKING_CONFIDENCE_HIGH)
	tracker.set_input("trigger_click", true)
	await settle()
	var found := []
	for aim in job.aims:
		aimed(teleport, aim[0], aim[1])
		await settle()
		found.append(to_blender(teleport.last_target_transform.origin) if teleport.can_teleport else null)
	return found

extends "job.gd"
## Plays the sample game: the walker's `frames`, and then a player who aims at random `hops` times,
## first with the seal and then without it.


func answer():
	var game := add("main.tscn")
	game.clips.pause()
	var touched := []
	for frame in range(1, job.frames + 1):
		game.clips.seek(float(frame) / game.FPS, true)
		await settle()
		touched.append(game.touched_cars())
	var sealed := roam(game)
	game.get_node("Guides").free()
	await settle()
	return {"touched": touched, "sealed": sealed, "open": roam(game)}


func roam(game: Node3D) -> Array:
	var head: Node3D = game.get_node("Player/Head")
	var arc: Node3D = head.get_node("Hand")
	var hops := []
	seed(0)
	for number in job.hops:
		head.rotation = Vector3(randf_range(-1, 1.3), randf() * TAU, 0)
		var hop := {"hand": to_blender(arc.global_position), "way": to_blender(-arc.global_basis.z)}
		var traced: Dictionary = arc.trace()
		hop.status = traced.status
		hop.landing = to_blender(arc.player.global_position) if arc.teleport() else null
		hops.append(hop)
	return hops

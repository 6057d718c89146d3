extends "job.gd"
## Gives the sensor's level at some `points`, among some `files` and with its `settings`, and the
## time of a frame's update. `lights` are placed by hand: a class, a place and some properties each.
## With a `scene`, its own sensor is read, with its player at each point.


func answer():
	if "scene" in job:
		return await played(add(job.scene))
	job.files.map(add)
	var sensor: Node3D = load("res://shadow_sensor.gd").new()
	sensor.settings = load("res://" + job.settings)
	root.add_child(sensor)
	for each in job.get("lights", []):
		var light: Light3D = ClassDB.instantiate(each[0])
		for key in each[2]:
			light.set(key, each[2][key])
		root.add_child(light)
		light.position = from_blender(each[1])
	await settle()
	var levels: Array = job.points.map(func(point): return sensor.level_at(from_blender(point)))
	var seconds := []
	for point in job.points.slice(0, 300):
		sensor.position = from_blender(point)
		var began := Time.get_ticks_usec()
		sensor.update()
		seconds.append((Time.get_ticks_usec() - began) / 1e6)
	return {"levels": levels, "threshold": sensor.threshold, "seconds": seconds}


func played(scene: Node3D) -> Array:
	var found := []
	for point in job.points:
		scene.player.position = from_blender(point)
		await settle()
		await settle()
		found.append([scene.get_node("Sensor").is_hidden, scene.get_node("Label").text])
	return found

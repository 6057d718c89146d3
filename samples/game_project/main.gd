extends Node3D
## Shows what the walker's shadow touches, beside what Blender said. A click teleports.

const FPS := 24

var contacts: Array = JSON.parse_string(FileAccess.get_file_as_string("res://contacts.json"))

@onready var clips: AnimationPlayer = $Walker/AnimationPlayer


func _ready() -> void:
	$Level/Sun.shadow_enabled = true
	$Level/Sun.light_energy = 0.5
	var clip := clips.get_animation_list()[0]
	clips.get_animation(clip).loop_mode = Animation.LOOP_LINEAR
	clips.play(clip)
	Input.mouse_mode = Input.MOUSE_MODE_CAPTURED


func _process(_delta: float) -> void:
	var frame := roundi(clips.current_animation_position * FPS)
	var now := contacts.filter(func(run): return run[1] <= frame and frame <= run[2])
	$Label.text = "Frame %d, %d%% lit\nThe shadow touches: %s\nBlender said: %s" % [
		frame, 100 * $Sensor.lit_share, ", ".join(touched_cars()), ", ".join(now.map(func(run): return run[0]))
	]


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseMotion:
		var head: Camera3D = $Player/Head
		head.rotation.y -= event.relative.x / 400
		head.rotation.x = clampf(head.rotation.x - event.relative.y / 400, -1.4, 1.4)
	elif event is InputEventMouseButton and event.pressed:
		$Player/Head/Hand.teleport()
	elif event.is_action_pressed("ui_cancel"):
		get_tree().quit()


func touched_cars() -> Array:
	var is_touched := func(car: Node) -> bool: return $Sensor.bodies.any(car.is_ancestor_of)
	return $Level.find_children("* Car").filter(is_touched).map(func(car): return str(car.name))

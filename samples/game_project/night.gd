extends Node3D
## Walk with the arrow keys, and stay out of the light.

const SPEED := 3.0

@onready var player: CharacterBody3D = $Player


func _physics_process(_delta: float) -> void:
	var way := Input.get_vector("ui_left", "ui_right", "ui_up", "ui_down")
	player.velocity = Vector3(way.x, -1, way.y) * SPEED
	player.move_and_slide()
	var sensor := $Sensor
	$Label.text = "Hidden" if sensor.is_hidden else "Seen, by %s" % sensor.brightest_light.name
	$Label.text += "\nLight level %.2f, threshold %.2f" % [sensor.light_level, sensor.threshold]
	$Label.modulate = Color.SKY_BLUE if sensor.is_hidden else Color.ORANGE

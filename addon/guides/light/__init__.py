"""The Light Map: how lit a player is at each place on the floor, by all the lamps."""

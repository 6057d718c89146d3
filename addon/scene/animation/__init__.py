"""What moves objects: rigs, simulations, and the user's moves that are not keyed."""

"""What every kind of guide builds on. Nothing here imports a kind."""

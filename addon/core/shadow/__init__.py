"""Where a shadow falls, the box around it, and what it touches."""

"""Answers questions about a shadow by rays, whose cost hardly grows with the scenery's detail.

`sampler.py` follows rays that `aims.py` chooses. `bounds.py` finds the outermost points of the
shadow with it, and `touch.py` finds whether the shadow lands on an obstacle.
"""

"""How lit places are, by many lamps.

The level at a point is the sum over the lamps of the luminance of their direct light, on a patch
that faces each. A white Sun of strength 1 gives 1.
"""

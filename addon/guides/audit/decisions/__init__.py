"""What a designer has decided about a map: its play area, what is accepted and what is sealed.

Each decision is kept on a helper, an ordinary mesh with a few custom properties. So it is saved
with the file, outlasts its map, and goes when that mesh is deleted. The mesh itself is made from
the decision at each refresh, unless the user has edited it.
"""

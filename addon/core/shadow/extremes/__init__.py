"""Finds the outermost points of a shadow, which are all that a box or a hull needs.

That is far quicker than cutting the shadow out. `search.py` explains how.
"""

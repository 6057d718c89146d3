"""Keeps live guides in step with the scene."""

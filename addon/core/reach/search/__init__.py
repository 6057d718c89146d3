"""Solves for the aims between tiles, and proposes those that get through."""

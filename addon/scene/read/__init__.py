"""Reads evaluated objects as arrays."""

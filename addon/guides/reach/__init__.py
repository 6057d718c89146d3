"""The Reach Map, its marks and its routes."""

"""The one reader of materials: how much light a spot on a face lets through."""

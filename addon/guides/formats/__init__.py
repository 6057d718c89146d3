"""What is stored in the .blend, and how earlier formats are read."""

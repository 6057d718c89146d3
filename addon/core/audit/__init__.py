"""What a reach map means for a level: its findings, their ways in, and their remedies."""

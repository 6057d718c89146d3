"""A reach map held against the designer's marks: findings, remedies, the verdict and `check`."""

"""Marks: what a designer expects of objects. Reach maps and light maps each judge their own."""

"""The operators. Each reads the selection, and hands the work to `guides`."""

"""Loops that numba compiles once, and that later runs load as machine code without importing numba."""

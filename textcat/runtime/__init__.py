"""Threads, Dask and compiled kernels."""

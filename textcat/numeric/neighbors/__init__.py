"""The one neighbour search, under `knn`, the kernel SVMs, `similar` and the clustering graph."""

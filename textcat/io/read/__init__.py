"""From paths and pipes to documents. Nothing here imports numpy."""

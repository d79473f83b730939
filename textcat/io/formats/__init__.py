"""textcat's own files, each read and written in one place."""

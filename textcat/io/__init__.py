"""Files and pipes."""

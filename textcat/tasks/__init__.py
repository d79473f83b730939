"""One file for each job: what the command line and the Python API both call."""

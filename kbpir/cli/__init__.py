"""The command line: one module per command, each a shell over the Python API."""

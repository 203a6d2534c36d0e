"""The HTTP service, its job runner, the Python client and the command line."""

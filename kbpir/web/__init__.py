"""The HTTP server: a shell over `Linker`."""

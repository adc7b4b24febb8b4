"""Readers of what an index is built from."""

"""Linking the documents that lie in one of the user's own indexes."""

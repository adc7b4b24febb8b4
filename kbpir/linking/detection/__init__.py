"""Finds the names in raw text: propose spans, score them, keep the best that do not overlap."""

"""Fits the ranker and the detector, to labels or to an index's own links."""

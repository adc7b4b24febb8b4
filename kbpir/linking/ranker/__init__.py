"""The default method: candidates from every route, scored by two small networks."""

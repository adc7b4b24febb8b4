"""The engine that needs no server: memory-mapped tables, and Tantivy where an inverted index is needed."""

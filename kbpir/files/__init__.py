"""Users' files as text, rows and XML elements: what knowledge bases and documents have in common."""

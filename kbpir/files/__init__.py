"""Files as text, rows and XML elements, and requests to web servers: what the readers have in common."""

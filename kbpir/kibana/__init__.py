"""Data views, saved searches and a dashboard for an index on a server."""

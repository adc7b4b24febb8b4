"""Where an index lives: a folder or a search server, behind one protocol."""

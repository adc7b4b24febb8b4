"""The one analyser: tokens, name keys, term vectors and phonetics, for indexing and linking alike."""

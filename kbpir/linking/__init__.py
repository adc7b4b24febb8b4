"""From documents to answers: detect, find candidates, score, decide."""

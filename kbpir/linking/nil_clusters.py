"""The key that groups the NILs of one entity. It rests on one document alone, so streams stay streams."""

from kbpir.text.folding import words
from kbpir.text.names import HONORIFICS, personal_parts, without_legal_form


def cluster_key(name: str) -> str:
    """The same for the usual ways to write a name or a title: "Dr. Ann B. Lee" gives "ann lee"."""
    parts = personal_parts(name) if name.count(" ") > 1 else []
    initials = {part[0].lower() for part in parts[1:-1] if len(part.rstrip(".")) == 1}
    found = [word for word in words(without_legal_form(name)) if word not in initials]
    while len(found) > 1 and (found[0] == "the" or (found[0] in HONORIFICS and len(found) > 2)):
        del found[0]
    return " ".join(found) or name

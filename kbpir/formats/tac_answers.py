"""Results as TAC-KBP's scorers read them: a query and its link per line."""

import hashlib
from collections.abc import Iterable, Iterator

from kbpir.formats.outputs import Layout
from kbpir.results import Link, LinkedDocument


def render(documents: Iterable[LinkedDocument], layout: Layout) -> Iterator[str]:
    for document in documents:
        lines = []
        for number, link in enumerate(document.mentions, 1):
            query = link.query or f"{document.id}:{number}"
            answer = _nil(link, query, layout) if link.entity is None else link.entity
            lines.append(f"{' '.join(query.split())}\t{' '.join(answer.split())}\n")
        yield "".join(lines)


def _nil(link: Link, query: str, layout: Layout) -> str:
    """A cluster's number comes from its key alone, so it is the same in a resumed or split run."""
    if not layout.nil_clusters:
        return "NIL"
    digest = hashlib.blake2b((link.cluster or query).encode(), digest_size=7).digest()
    return f"NIL{int.from_bytes(digest):017}"

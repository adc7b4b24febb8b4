"""The longer ways in which a document says a name (dictionary paper, 3)."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain

from kbpir.linking.batch import Batch
from kbpir.linking.papers.coreference import coreferent_names
from kbpir.linking.papers.name_chunks import ChunkFinder
from kbpir.linking.papers.queries import Query, occurrences
from kbpir.text.folding import lnrm


def longer_names(
    batch: Batch, titles: Mapping[Query, Sequence[str]], find_chunks: ChunkFinder
) -> dict[Query, dict[str, list[str]]]:
    """Longest first, each with its sources: a chunk around the name, coreference, a candidate's title."""
    chunks_of = cache(lambda text: find_chunks(batch, text))
    entities_of = cache(lambda text: coreferent_names(batch, chunks_of(text)))
    places = occurrences(batch, chain(titles, (Query(q.text, title) for q in titles for title in titles[q])))
    found = {}
    for query, candidates in titles.items():
        chunks = chunks_of(query.text)
        around: dict[str, None] = {}
        for place in places[query]:
            before = bisect_right(chunks, place.start, key=lambda chunk: chunk.first)
            if before and place.stop <= chunks[before - 1].stop:
                around[chunks[before - 1].name] = None
        proposals = {
            "chunk": list(around),
            "coreference": [
                other for name in around for other in entities_of(query.text)[name] if other != name
            ],
            "title in document": [title for title in candidates if places[Query(query.text, title)]],
        }
        routes: dict[str, list[str]] = {}
        for route, names in proposals.items():
            for name in dict.fromkeys(names):
                if len(lnrm(name)) > len(lnrm(query.name)):
                    routes.setdefault(name, []).append(route)
        found[query] = dict(sorted(routes.items(), key=lambda item: (-len(item[0]), item[0])))
    return found

"""The dictionary paper's run2: look up the longest way in which the document says the name (3)."""

from itertools import chain

from msgspec.structs import replace

from kbpir.engines.protocol import Engine
from kbpir.linking.batch import Batch, Method, Scored
from kbpir.linking.papers.decision import fetch
from kbpir.linking.papers.dictionary import look_up
from kbpir.linking.papers.longest_mention import longer_names
from kbpir.linking.papers.name_chunks import chunk_finder
from kbpir.linking.papers.queries import Query, answering
from kbpir.options import LinkOptions


def make(engine: Engine, options: LinkOptions) -> Method:
    find_chunks = chunk_finder(options.chunker, engine.manifest.language)

    def score(batch: Batch, queries: list[Query]) -> list[list[Scored]]:
        original = look_up(engine, (query.name for query in queries), options.flavour)
        ambiguous = {
            name: [one.entity for one in found] for name, found in original.items() if len(found) > 1
        }
        labels = fetch(engine.labels, chain(*ambiguous.values()))
        titles = {
            q: [labels[entity].title for entity in ambiguous[q.name]] for q in queries if q.name in ambiguous
        }
        longer = longer_names(batch, titles, find_chunks)
        expanded = look_up(engine, chain(*longer.values()), "cascade")

        def narrow(query: Query) -> list[Scored]:
            """A longer name that shares no entity with the original is noise, so the next one is tried."""
            allowed = {one.entity for one in original[query.name]}
            for name, routes in longer.get(query, {}).items():
                shared = [one.scored(options.explain) for one in expanded[name] if one.entity in allowed]
                if shared:
                    words = (name,) if options.explain else ()
                    return [
                        replace(one, routes=(*one.routes, *routes), context_words=words) for one in shared
                    ]
            return [one.scored(options.explain) for one in original[query.name]]

        return [narrow(query) for query in queries]

    return answering(engine, options, score)

"""The dictionary paper's run1: the entity that the name links to most often, whatever its context."""

from kbpir.engines.protocol import Engine
from kbpir.linking.batch import Batch, Method, Scored
from kbpir.linking.papers.dictionary import look_up
from kbpir.linking.papers.queries import Query, answering
from kbpir.options import LinkOptions


def make(engine: Engine, options: LinkOptions) -> Method:
    def score(batch: Batch, queries: list[Query]) -> list[list[Scored]]:
        found = look_up(engine, (query.name for query in queries), options.flavour)
        scored = {name: [one.scored(options.explain) for one in listed] for name, listed in found.items()}
        return [scored[query.name] for query in queries]

    return answering(engine, options, score)

"""The IR paper's best system: the candidate that a query made of the name's context retrieves first."""

from kbpir.engines.protocol import Engine
from kbpir.linking.batch import Batch, Method, Scored
from kbpir.linking.papers.boosted_context import boosted_contexts
from kbpir.linking.papers.candidate_list import Candidates, ranking_candidates
from kbpir.linking.papers.queries import Query
from kbpir.linking.papers.retrieval import retrieve
from kbpir.options import LinkOptions


def make(engine: Engine, options: LinkOptions) -> Method:
    def similarity(batch: Batch, lists: dict[Query, Candidates]) -> list[list[Scored]]:
        return retrieve(batch, boosted_contexts(batch, list(lists)), list(lists.values()), options.explain)

    return ranking_candidates(engine, options, similarity)

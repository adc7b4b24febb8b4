"""A batch's candidates with their features, and the two rounds of scoring.

Each query has a row for NIL and then one for each candidate. NIL's row sees the best value that any
candidate has of each feature, so the network can judge whether the best on offer is good enough.
"""

import numpy as np

from kbpir.engines.schema import Category, Kind
from kbpir.linking.batch import NIL
from kbpir.linking.ranker.candidates import find_candidates
from kbpir.linking.ranker.citations import Citations
from kbpir.linking.ranker.coherence import Coherence
from kbpir.linking.ranker.context import Context
from kbpir.linking.ranker.coreference import Coreference
from kbpir.linking.ranker.longer_forms import find_longer_forms
from kbpir.linking.ranker.model import Model
from kbpir.linking.ranker.name_features import (
    candidate_features,
    category_odds,
    index_features,
    query_features,
)
from kbpir.linking.ranker.name_lists import find_lists
from kbpir.linking.ranker.network import Features, Network, softmax_by_group
from kbpir.linking.ranker.queries import Queries
from kbpir.linking.ranker.reading import Reading
from kbpir.linking.ranker.titles import Titles, TitleStore, without_twins
from kbpir.ragged import Array, offsets_of

# Evidence from the context, which can only speak for a candidate.
SUPPORTS = frozenset((
    "coherence/links shared with neighbours", "coherence/mean shared links",
    "coherence/meant by another name", "coherence/shared links", "coherence/shared words",
    "coherence/words shared with neighbours", "first round/log chance", "link contexts/in document",
    "link contexts/near the name", "list/pattern chosen", "list/pattern words chosen", "list/shared links",
    "list/shared words", "longer form/beginning so means it", "longer form/ending so means it",
    "longer form/its end means it", "longer form/likeliest means it", "longer form/means it",
    "pattern/chosen by neighbours", "pattern/chosen by others", "pattern/words chosen by others",
    "text/in document", "text/lead in document", "text/lead near the name", "text/names in document",
    "text/near the name", "text/share found nearby", "text/share found", "text/share of telling words",
    "text/strongest word", "text/telling words", "title/added words found", "title/added words frequent",
    "title/all added words found", "title/extra words in document", "title/rare words in document",
    "title/words near the name", "usage/like its list", "usage/like its neighbours", "usage/of its list",
    "usage/of the name",
))  # fmt: skip
# The network sees one row at a time, so these also come as their distance from the best rival's.
_COMPARED = (
    "evidence/title", "fame/in-links", "fame/mentions", "pattern/offered to others", "prior/share of links",
)  # fmt: skip


class Rows:
    """The layout of a batch's rows, and the features of the first round."""

    def __init__(
        self, queries: Array, query_count: int, coherence: Coherence, coreference: Coreference
    ) -> None:
        self._witnesses = coherence, coreference
        self.offsets = offsets_of(np.bincount(queries, minlength=query_count) + 1)
        self.nil_rows = self.offsets[:-1]
        self.candidate_rows = np.arange(len(queries)) + queries + 1
        self.local: Features = {}

    def lay_out(self, by_query: Features, by_candidate: Features) -> Features:
        sizes = np.diff(self.offsets)
        shared = np.repeat(np.array(list(by_query.values()), np.float32), sizes, axis=1)
        own = np.zeros((len(by_candidate), self.offsets[-1]), np.float32)
        own[:, self.candidate_rows] = np.array(list(by_candidate.values()), np.float32)
        best = np.maximum.reduceat(own, self.nil_rows, axis=1)
        features = dict(zip([*by_query, *by_candidate], [*shared, *own], strict=True))
        for name, row, its_best in zip(by_candidate, own, best, strict=True):
            if name in SUPPORTS:
                features[f"{name}, at best"] = np.repeat(its_best, sizes)
                continue
            row[self.nil_rows] = its_best
            if name in _COMPARED:
                features[f"{name}, behind the best"] = np.repeat(its_best, sizes) - row
        is_nil = np.zeros(self.offsets[-1], np.float32)
        is_nil[self.nil_rows] = 1
        return features | {"page/nil": is_nil}

    def chances(self, network: Network, features: Features) -> Array:
        return softmax_by_group(network.scores(features), self.offsets)

    def joint(self, first_round: Network) -> Features:
        """All the features of the second round."""
        chances = self.chances(first_round, self.local)
        found, nil = chances[self.candidate_rows], chances[self.nil_rows]
        by_query: Features = {"first round/chance of nil": nil}
        by_candidate: Features = {}
        for witness in self._witnesses:
            of_queries, of_candidates = witness.features(found, nil)
            by_query |= of_queries
            by_candidate |= of_candidates
        features = self.local | self.lay_out(by_query, by_candidate)
        features["first round/log chance"] = np.log1p(1000 * chances)
        return features


class Ranking:
    def __init__(self, reading: Reading, queries: Queries) -> None:
        manifest = reading.batch.engine.manifest
        self.longer = longer = find_longer_forms(queries)
        store = TitleStore(reading.batch.engine)
        found, totals = find_candidates(reading, queries, longer, store)
        self.candidates, self.twins = without_twins(found, Titles(store, found))
        titles = Titles(store, self.candidates)
        self.context = Context(reading, queries, self.candidates, titles)
        lists = find_lists(reading, queries)
        by_name, by_context = category_odds(reading, queries, lists)
        self.by_query = by_query = query_features(reading, queries, totals)
        by_query |= {name: np.full(len(queries), value) for name, value in index_features(manifest).items()}
        for category in (Category.PERSON, Category.ORGANISATION, Category.PLACE, Category.TEAM):
            by_query[f"type/name of {category.name.lower()}"] = by_name[:, category]
            by_query[f"type/neighbours of {category.name.lower()}"] = by_context[:, category]
        by_candidate = candidate_features(manifest, self.candidates, totals, by_name, by_context)
        by_candidate |= self.context.features(lists) | titles.features(queries, self.context.vectors)
        citations = Citations(reading.batch.engine, self.candidates)
        by_candidate |= citations.features(queries)
        coherence = Coherence(queries, self.candidates, lists, self.context, citations.pages(), by_candidate)
        coreference = Coreference(queries, self.candidates, longer, by_query)
        of_queries, of_candidates = coherence.offer_features()
        self.rows = Rows(self.candidates.query, len(queries), coherence, coreference)
        self.rows.local = self.rows.lay_out(
            by_query | of_queries | coreference.form_features(), by_candidate | of_candidates
        )
        self.entities = np.full(self.rows.offsets[-1], NIL)
        self.entities[self.rows.candidate_rows] = self.candidates.entity
        self.is_target = np.zeros(len(self.entities), bool)
        self.is_target[self.rows.candidate_rows] = self.candidates.facts["kind"] == Kind.TARGET

    def score(self, model: Model) -> tuple[Features, Array]:
        """The features of each row, and its probability."""
        features = self.rows.joint(model.local)
        return features, self.rows.chances(model.joint, features)

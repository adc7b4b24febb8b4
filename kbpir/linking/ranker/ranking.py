"""A batch's candidates with their features, and the two rounds of scoring.

Each query has a row for NIL and then one for each candidate. NIL's row sees the best value that any
candidate has of each feature, so the network can judge whether the best on offer is good enough.
The second round has these rows for each mention, since a town and its club may share a name in one text.
"""

from collections.abc import Iterable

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
from kbpir.linking.ranker.usage_fit import UsageFit
from kbpir.ragged import Array, Ragged, offsets_of

# Evidence from the context, more of which can only speak for a candidate.
SUPPORTS = frozenset((
    "coherence/links shared with neighbours", "coherence/mean shared links",
    "coherence/meant by another name", "coherence/shared links", "coherence/shared words",
    "coherence/words shared with neighbours", "first round/log chance", "link contexts/in document",
    "link contexts/near the name", "list/pattern chosen", "list/pattern words chosen", "list/shared links",
    "list/shared words", "longer form/beginning so means it", "longer form/ending so means it",
    "longer form/beginning so means this body",
    "longer form/its end means it", "longer form/likeliest means it", "longer form/means it",
    "pattern/chosen by neighbours", "pattern/chosen by others", "pattern/words chosen by others",
    "text/in document", "text/lead in document", "text/lead near the name", "text/names in document",
    "text/near the name", "text/share found nearby", "text/share found", "text/share of telling words",
    "text/strongest word", "text/telling words", "title/added words found", "title/added words frequent",
    "title/all added words found", "title/extra words in document", "title/rare words in document",
    "title/words near the name", "usage/like its list", "usage/like its neighbours",
    *(f"usage/{side} for the {it}" for side in ("kind", "pattern") for it in ("name", "passage", "mention")),
))  # fmt: skip
# The network sees one row at a time, so these also come as their distance from the best rival's.
_COMPARED = (
    "evidence/title", "fame/in-links", "fame/mentions", "pattern/offered to others", "prior/share of links",
)  # fmt: skip


class Rows:
    """The layout of a batch's rows, and the features of the first round."""

    def __init__(
        self, queries: Queries, asking: Array, usage: UsageFit, coherence: Coherence, coreference: Coreference
    ) -> None:
        self._witnesses = coherence, coreference
        self.offsets = offsets_of(np.bincount(asking, minlength=len(queries)) + 1)
        self.nil_rows = self.offsets[:-1]
        self.candidate_rows = np.arange(len(asking)) + asking + 1
        self.local: Features = {}
        self.of_uses = Ragged.ranges(self.offsets, queries.uses)
        """For each of `Queries.uses`, the rows of its query: the layout of the second round."""
        uses = self.of_uses.rows
        self.candidates = self.of_uses.values - queries.uses[uses] - 1
        """For each row of the second round; meaningless for NIL's."""
        offered = np.flatnonzero(np.diff(uses, prepend=-1) == 0)
        self.of_mentions: Features = {}
        for name, values in usage.mention_features(uses[offered], self.candidates[offered]).items():
            self.of_mentions[name] = np.zeros(len(uses), np.float32)
            self.of_mentions[name][offered] = values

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

    def joint(self, first_round: Network) -> Features:
        """The second round's features for the rows of the queries, which all their mentions share."""
        chances = softmax_by_group(first_round.scores(self.local), self.offsets)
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

    def by_use(self, joint: Features, names: Iterable[str]) -> Features:
        """These features, and those of single mentions, for the rows of the second round."""
        return {
            name: joint[name].take(self.of_uses.values) for name in names if name in joint
        } | self.of_mentions


class Ranking:
    def __init__(self, reading: Reading, queries: Queries) -> None:
        manifest = reading.batch.engine.manifest
        self.longer = longer = find_longer_forms(queries)
        store = TitleStore(reading.batch.engine)
        found, totals = find_candidates(reading, queries, longer, store)
        titles = Titles(store, found)
        self.candidates, self.twins = without_twins(found, titles)
        titles.narrow_to(self.candidates)
        titles.prefer_aliases(queries, manifest.language)
        self.context = Context(reading, queries, self.candidates, titles)
        lists = find_lists(reading, queries)
        by_name, by_context = category_odds(reading, queries, lists)
        self.by_query = by_query = query_features(reading, queries, totals)
        by_query |= {name: np.full(len(queries), value) for name, value in index_features(reading).items()}
        for category in (Category.PERSON, Category.ORGANISATION, Category.PLACE, Category.TEAM):
            by_query[f"type/name of {category.name.lower()}"] = by_name[:, category]
            by_query[f"type/neighbours of {category.name.lower()}"] = by_context[:, category]
        by_candidate = candidate_features(manifest, self.candidates, totals, by_name, by_context)
        by_candidate |= self.context.features() | titles.features(queries, self.context.vectors)
        citations = Citations(reading.batch.engine, self.candidates)
        by_candidate |= citations.features(queries)
        coherence = Coherence(queries, self.candidates, lists, self.context, citations.pages(), by_candidate)
        coreference = Coreference(queries, self.candidates, longer, by_query)
        of_queries, of_candidates = coherence.offer_features()
        self.rows = Rows(queries, self.candidates.query, self.context.usage, coherence, coreference)
        self.rows.local = self.rows.lay_out(
            by_query | of_queries | coreference.form_features(), by_candidate | of_candidates
        )
        entities, is_target = np.full(self.rows.offsets[-1], NIL), np.zeros(self.rows.offsets[-1], bool)
        entities[self.rows.candidate_rows] = self.candidates.entity
        is_target[self.rows.candidate_rows] = self.candidates.facts["kind"] == Kind.TARGET
        rows, self.offsets = self.rows.of_uses.values, self.rows.of_uses.offsets
        self.entities, self.is_target = entities[rows], is_target[rows]
        """For each row of the second round."""

    def score(self, model: Model) -> tuple[Features, Array]:
        """The features of `Rows.joint`, and the probability of each row of the second round."""
        features = self.rows.joint(model.local)
        scores = model.joint.repeated_scores(features, self.rows.of_uses.values, self.rows.of_mentions)
        return features, softmax_by_group(scores, self.offsets)

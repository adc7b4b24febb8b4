"""What the candidates' titles say: which are the same page, and which follow one pattern."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from kbpir.engines.protocol import Engine
from kbpir.engines.schema import Kind
from kbpir.linking.ranker.bags import Bags
from kbpir.linking.ranker.network import Features
from kbpir.linking.ranker.pool import Candidates
from kbpir.linking.ranker.queries import Queries
from kbpir.linking.ranker.reading import Reading
from kbpir.ragged import Array, Ragged, offsets_of
from kbpir.text.stopwords import is_among, is_stop
from kbpir.text.tokens import join_texts, terms_of

_ARTICLE = frozenset(("the",))
_SMALL_WORDS = frozenset(("the", "at", "on", "upon", "de", "al"))
_OPENING_TERMS = 12
_PATTERNS_PER_PASSAGE = 6
_LEAST_PATTERN_WEIGHT = 0.99
_SHORTEST_TWIN, _LONGEST_ACRONYM = 5, 4


class TitleStore:
    """Fetches each title of a batch once."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._titles: dict[int, str] = {}

    def get(self, entities: list[int]) -> list[str]:
        new = [entity for entity in entities if entity not in self._titles]
        self._titles.update(
            zip(new, [label.title for label in self.engine.labels(np.array(new, np.int64))], strict=True)
        )
        return [self._titles[entity] for entity in entities]


class Titles:
    def __init__(self, store: TitleStore, found: Candidates) -> None:
        self._found = found
        self.entities, self.places = np.unique(found.entity, return_inverse=True)
        self.distinct = store.get(self.entities.tolist())
        tokens, _, bounds = join_texts([title.replace("isation", "ization") for title in self.distinct])
        is_content = ~is_stop(tokens.terms, store.engine.manifest.language)
        self.distinct_terms = Ragged(tokens.terms, bounds).where(is_content)
        self.terms = self.distinct_terms.take(self.places)
        has_article = np.append(is_among(tokens.terms, _ARTICLE), False)[bounds[:-1]] & (np.diff(bounds) > 1)
        self.keys = tokens.span_keys(bounds[:-1] + has_article, bounds[1:])[self.places]
        """For each candidate, less a leading "The"."""
        is_small = is_among(tokens.terms, _SMALL_WORDS)
        # "At Peace" is not "Peace".
        is_small[bounds[:-1][np.diff(bounds) > 0]] = False
        kept = Ragged(tokens.terms, bounds).where(~is_small)
        places = np.arange(len(kept.values)) - kept.offsets[kept.rows]
        codes = np.bincount(kept.rows, kept.values * (2.0 * places + 1), len(kept)).astype(np.int64)
        self.wordings = codes.astype(np.uint32)[self.places]
        """For each candidate, a code for its title's words in their order, less small ones inside."""

    def features(self, queries: Queries, vectors: Ragged) -> Features:
        """A dump that lacks redirects shows "Pachomius" as an absent page beside "Pachomius the Great".

        An article may be what an absent rival redirects to if it opens with all the words of that title.
        """
        found, count = self._found, len(self._found.query)
        is_absent = found.facts["kind"] == Kind.ABSENT
        absent = np.flatnonzero(is_absent & (found.links > 0))
        offsets = offsets_of(np.bincount(found.query, minlength=len(queries)))
        rivals = Ragged.ranges(offsets, found.query[absent])
        rivals = rivals.where(~is_absent[rivals.values])
        absent, article = absent[rivals.rows], rivals.values
        words, openings = self.terms.take(absent), vectors.take(np.arange(count), _OPENING_TERMS)
        shared, _ = Bags(openings.rows, openings.values).matches(article[words.rows], words.values)
        same = np.bincount(words.rows[shared], minlength=len(absent)) == np.maximum(words.lengths, 1)
        shares = found.links / np.maximum(np.bincount(found.query, found.links)[found.query], 1)
        return {
            "title/absent and the name": is_absent & (self.keys == queries.keys[found.query]),
            "title/absent, perhaps a redirect": np.bincount(absent[same], minlength=count) > 0,
            "title/share of links by redirect": np.bincount(article[same], shares[absent[same]], count),
        }

    def added_words(self, queries: Queries) -> Ragged:
        """For each candidate, the terms that its title adds to the name: its pattern."""
        name_terms, is_added = (
            Bags(queries.token_queries, queries.tokens.terms),
            np.ones(len(self.terms.values), bool),
        )
        is_added[name_terms.matches(self._found.query[self.terms.rows], self.terms.values)[0]] = False
        return self.terms.where(is_added)

    def analogies(self, reading: Reading, queries: Queries) -> tuple[Array, list[str]]:
        """Queries, and the titles that they would have in the patterns of their passage.

        A pattern counts by how many names have such a candidate, and more if the passage has its words.
        """
        query, rows = self._found.query, self.terms.rows
        seen, _ = reading.passage_terms.matches(queries.passages[query][rows], self.terms.values)
        missing = self.terms.lengths - np.bincount(rows[seen], minlength=len(query))
        weights: dict[int, dict[tuple[str, str], float]] = defaultdict(lambda: defaultdict(float))
        passages = queries.passages.tolist()
        names = [
            name.title() if len(name) > _LONGEST_ACRONYM and name.isupper() else name
            for name in queries.names
        ]
        for asking, place, weight in zip(
            query.tolist(), self.places.tolist(), (1 / (1 + 2 * missing)).tolist(), strict=True
        ):
            before, name, after = self.distinct[place].partition(names[asking])
            if (
                name
                and (before or after)
                and before[-1:] in " "
                and after[:1] in " ,"
                and not after.endswith(")")
            ):
                weights[passages[asking]][before, after] += weight
        best = {
            passage: [
                it
                for it in sorted(its, key=its.__getitem__, reverse=True)[:_PATTERNS_PER_PASSAGE]
                if its[it] > _LEAST_PATTERN_WEIGHT
            ]
            for passage, its in weights.items()
        }
        titled = [
            (asking, before + name + after)
            for asking, (name, passage) in enumerate(zip(queries.names, passages, strict=True))
            for before, after in best.get(passage, ())
        ]
        return np.array([asking for asking, _ in titled], np.int64), [title for _, title in titled]


def without_twins(found: Candidates, titles: Titles) -> tuple[Candidates, dict[int, int]]:
    """An absent "Cancun" beside the article "Cancún" is a redirect that the dump lacks, and is merged.

    Also returns which entity each such page turned out to be.
    """
    kinds = found.facts["kind"]
    numbered = (np.arange(len(kinds)) + 1) * (kinds <= Kind.OUTSIDE)
    alike = (Bags(found.query, codes) for codes in (terms_of(titles.keys), titles.wordings))
    articles = np.maximum(*(same.highest(numbered)[same.slots] for same in alike)) - 1
    # "SAT" and "Sat" are different things.
    is_word = np.array(
        [len(title) >= _SHORTEST_TWIN and not title.isupper() for title in titles.distinct], bool
    )
    is_twin = (
        (kinds == Kind.ABSENT) & (articles >= 0) & is_word[titles.places] & is_word[titles.places[articles]]
    )
    owners = np.where(is_twin, articles, np.arange(len(kinds)))
    merged = replace(
        found,
        links=np.bincount(owners, found.links, len(kinds)),
        exact_links=np.bincount(owners, found.exact_links, len(kinds)),
    )
    twins = zip(found.entity[is_twin].tolist(), found.entity[articles[is_twin]].tolist(), strict=True)
    return merged.take(np.flatnonzero(~is_twin)), dict(twins)

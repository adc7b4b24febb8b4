"""What the candidates' titles say: which are the same page, and which follow one pattern."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from kbpir.engines.protocol import Engine
from kbpir.engines.schema import Evidence, Kind
from kbpir.linking.ranker.bags import Bags
from kbpir.linking.ranker.network import Features
from kbpir.linking.ranker.pool import Candidates
from kbpir.linking.ranker.queries import Queries
from kbpir.linking.ranker.reading import Reading
from kbpir.linking.ranker.rewrites import Route
from kbpir.ragged import Array, Ragged, offsets_of
from kbpir.text.names import PARTICLES, personal_parts, unqualified
from kbpir.text.stopwords import is_among, is_stop
from kbpir.text.tokens import SHAPE_LOWER, join_texts, terms_of

_ARTICLE = frozenset(("the",))
_SMALL_WORDS = frozenset(("the", "at", "on", "upon", "de", "al"))
_OPENING_TERMS = 12
_PATTERNS_PER_PASSAGE = 8
_LEAST_PATTERN_WEIGHT = 0.99
_SHORTEST_TWIN, _LONGEST_ACRONYM = 5, 4


def without_terms(titles: Ragged, owners: Array, names: Bags) -> Ragged:
    """Each title less the terms of its owner's name."""
    is_added = np.ones(len(titles.values), bool)
    is_added[names.matches(owners[titles.rows], titles.values)[0]] = False
    return titles.where(is_added)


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
        self.entities = np.unique(found.entity)
        self.distinct = store.get(self.entities.tolist())
        spellings = [title.replace("isation", "ization") for title in self.distinct]
        self._tokens, _, self._bounds = join_texts(spellings)
        is_content = ~is_stop(self._tokens.terms, store.engine.manifest.language)
        self.distinct_terms = Ragged(self._tokens.terms, self._bounds).where(is_content)
        self.narrow_to(found)

    def narrow_to(self, found: Candidates) -> None:
        """From now on, "each candidate" is each of these, which are among the first ones."""
        self._found, self.places = found, self.entities.searchsorted(found.entity)
        self.terms = self.distinct_terms.take(self.places)

    def prefer_aliases(self, queries: Queries, language: str) -> None:
        """A KB's alias stands for the title, so "Big Blue" isn't doubted for having none of its words."""
        is_alias, terms = self._found.evidence & Evidence.ALIAS.value > 0, queries.tokens.terms
        if is_alias.any():
            names = Ragged(terms, queries.bounds).where(~is_stop(terms, language))
            aliases = names.take(self._found.query, is_alias * len(terms))
            self.terms = self.terms.where(~is_alias[self.terms.rows]).joined(aliases)

    def keys(self) -> Array:
        """For each candidate, less a leading "The"."""
        starts, stops = self._bounds[:-1], self._bounds[1:]
        has_article = np.append(is_among(self._tokens.terms, _ARTICLE), False)[starts] & (stops - starts > 1)
        return self._tokens.span_keys(starts + has_article, stops)[self.places]

    def wordings(self) -> Array:
        """For each candidate, a code for its title's words in their order, less small ones inside."""
        terms, bounds = self._tokens.terms, self._bounds
        is_small = is_among(terms, _SMALL_WORDS)
        # "At Peace" is not "Peace".
        is_small[bounds[:-1][np.diff(bounds) > 0]] = False
        kept = Ragged(terms, bounds).where(~is_small)
        places = np.arange(len(kept.values)) - kept.offsets[kept.rows]
        codes = np.bincount(kept.rows, kept.values * (2.0 * places + 1), len(kept)).astype(np.int64)
        return codes.astype(np.uint32)[self.places]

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
        return (
            self._name_places(queries)
            | self._shared_stems(queries)
            | {
                "title/absent and the name": is_absent & (self.keys() == queries.keys[found.query]),
                "title/absent, perhaps a redirect": np.bincount(absent[same], minlength=count) > 0,
                "title/share of links by redirect": np.bincount(article[same], shares[absent[same]], count),
            }
        )

    def _name_places(self, queries: Queries) -> Features:
        """ "Newcastle" is short for "Newcastle upon Tyne" more often than for "Port Newcastle"."""
        starts, stops, query = self._bounds[self.places], self._bounds[self.places + 1], self._found.query
        sizes = np.minimum(queries.lengths[query], stops - starts)
        is_longer = (sizes < stops - starts) & (self._found.evidence & Evidence.ALIAS.value == 0)
        opens, closes = (
            (self._tokens.span_keys(first, first + sizes) == queries.keys[query]) & is_longer
            for first in (starts, stops - sizes)
        )
        is_lower = np.append(self._tokens.shapes == SHAPE_LOWER, False)
        return {
            "title/opens with the name": opens,
            "title/closes with the name": closes,
            "title/the name and a small word": opens & is_lower[starts + sizes] & ~is_lower[stops - 1],
        }

    def _shared_stems(self, queries: Queries) -> Features:
        """ "campi di sterminio" is nearer to "Campo di sterminio" than its words alone show."""
        query, count = self._found.query, len(self.places)
        titles = Ragged(self._tokens.stems, self._bounds).take(self.places)
        hits, _ = Bags(queries.token_queries, queries.tokens.stems).matches(query[titles.rows], titles.values)
        shared = np.bincount(titles.rows[hits], minlength=count)
        return {
            "title/stems in the name": shared / np.maximum(titles.lengths, 1),
            "title/stems of the name": np.minimum(shared / np.maximum(queries.lengths[query], 1), 1),
        }

    def added_words(self, queries: Queries) -> Ragged:
        """For each candidate, the terms that its title adds to the name: its pattern."""
        return without_terms(self.terms, self._found.query, Bags(queries.token_queries, queries.tokens.terms))

    def analogies(self, reading: Reading, queries: Queries) -> list[tuple[int, str]]:
        """Queries, and the titles that they would have in the patterns of their passage.

        A pattern counts by how many names have such a candidate, and more if the passage has its words.
        """
        query, added = self._found.query, self.added_words(queries)
        unseen = reading.uses_of(queries.passages[query][added.rows], added.values) == 0
        missing = np.bincount(added.rows, unseen, len(query))
        extends = (added.lengths > 0) & (added.lengths < self.terms.lengths)
        weights: dict[int, dict[tuple[str, str], float]] = defaultdict(lambda: defaultdict(float))
        passages = queries.passages.tolist()
        names = [
            name.title() if len(name) > _LONGEST_ACRONYM and name.isupper() else name
            for name in queries.names
        ]
        for asking, place, weight in zip(
            *(column[extends].tolist() for column in (query, self.places, 1 / (1 + 2 * missing))), strict=True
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
        return [
            (asking, before + name + after)
            for asking, (name, passage) in enumerate(zip(queries.names, passages, strict=True))
            for before, after in best.get(passage, ())
        ]


def without_strangers(found: Candidates, titles: TitleStore, queries: Queries) -> Candidates:
    """ "Ann B. Lee" may be "Ann Lee" or "Ann Beth Lee", but not "Ann C. Lee"."""
    doubtful, kept = np.flatnonzero(found.routes >> Route.OUTER_NAMES & 1), np.ones(len(found.query), bool)
    doubtful = doubtful[found.routes[doubtful] & 1 << Route.NAME == 0]
    for row, title in zip(doubtful.tolist(), titles.get(found.entity[doubtful].tolist()), strict=True):
        said = queries.names[found.query[row]].lower().replace(".", "").split()
        full = [part.lower().rstrip(".") for part in personal_parts(unqualified(title))]
        if len(full) > 2 and full[0] in said[:-2] and full[1] not in PARTICLES:
            initial, middle = sorted((said[said.index(full[0]) + 1], full[1]), key=len)
            kept[row] = len(initial) != 1 or not middle.isalpha() or middle[0] == initial
    return found if kept.all() else found.take(np.flatnonzero(kept))


def without_twins(found: Candidates, titles: Titles) -> tuple[Candidates, dict[int, int]]:
    """An absent "Cancun" beside the article "Cancún" is a redirect that the dump lacks, and is merged.

    Also returns which entity each such page turned out to be.
    """
    kinds = found.facts["kind"]
    numbered = (np.arange(len(kinds)) + 1) * (kinds <= Kind.OUTSIDE)
    alike = (Bags(found.query, codes) for codes in (terms_of(titles.keys()), titles.wordings()))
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

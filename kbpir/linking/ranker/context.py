"""How well each candidate's title, text and link contexts match the words around the name.

A shared word counts by how unlikely it was to be there by chance, which makes long and short documents, and
large and small indexes, comparable.
"""

from typing import NamedTuple

import numpy as np

from kbpir.engines.schema import CONTEXT_TERMS
from kbpir.linking.ranker.bags import Bags
from kbpir.linking.ranker.network import Features, saturated
from kbpir.linking.ranker.pool import Candidates
from kbpir.linking.ranker.queries import Queries
from kbpir.linking.ranker.reading import Reading
from kbpir.linking.ranker.titles import Titles
from kbpir.linking.ranker.usage_fit import UsageFit
from kbpir.ragged import Array, Ragged, ranges
from kbpir.text.postings import posting_terms
from kbpir.text.stopwords import is_stop

LEAD_TERMS = 32

_TERMS, _LINK_CONTEXTS, _WINDOW = 192, 24, 15
_HALF_WEIGHT_DISTANCE = 5


class Matches(NamedTuple):
    """The terms that candidates share with their passage, the name's own words aside."""

    rows: Array
    places: Array
    """In the candidate's list of terms."""
    slots: Array
    """In `Reading.passage_terms`."""
    surprise: Array
    nearby: Array
    """The same for a word near the name, by how near."""


class Context:
    def __init__(self, reading: Reading, queries: Queries, found: Candidates, titles: Titles) -> None:
        self._reading, self._queries, self._query = reading, queries, found.query
        self._name_terms = Bags(queries.token_queries, queries.tokens.terms)
        terms = reading.passage_terms
        rates = np.zeros(len(terms.pairs), np.float32)
        rates[terms.slots] = reading.rates
        lengths = np.maximum(reading.passage_lengths[terms.pairs >> 32], 4)
        self._surprise = np.log1p(0.05 / (rates * lengths)) * (1 + 0.25 * np.log(terms.total()))
        self._near_surprise = np.log1p(0.005 / rates)
        self._windows, self._nearness = self._find_windows()

        engine = reading.batch.engine
        self._titles, self._places, entities = titles, titles.places, titles.entities
        vectors, contexts = engine.vectors(entities, _TERMS), engine.link_contexts(entities, _LINK_CONTEXTS)
        texts = Ragged(posting_terms(vectors.values), vectors.offsets)
        around_links = Ragged(contexts.values.ravel(), contexts.offsets * CONTEXT_TERMS)
        self.vectors, self._contexts = texts.take(self._places), around_links.take(self._places)
        self.added_words = titles.added_words(queries)
        self.usage = UsageFit(reading, queries, found, titles, texts, self.added_words)
        self.text_matches = self._matches(self.vectors)
        self.link_matches = self._matches(self._contexts)

    def _find_windows(self) -> tuple[Bags, Array]:
        batch, occurrences = self._reading.batch, self._queries.occurrences
        (first, stop), owners = occurrences.values.T, occurrences.rows
        texts = self._queries.texts[owners]
        low = np.maximum(first - _WINDOW, batch.bounds[texts])
        sizes = np.minimum(stop + _WINDOW, batch.bounds[texts + 1]) - low
        places, which = ranges(low, sizes), np.repeat(np.arange(len(low)), sizes)
        distance = np.maximum(first[which] - 1 - places, places - stop[which])
        keep = (distance >= 0) & ~batch.is_stop[places]
        windows = Bags(owners[which[keep]], batch.tokens.terms[places[keep]])
        return windows, windows.highest(1 - saturated(distance[keep], _HALF_WEIGHT_DISTANCE))

    def _matches(self, terms: Ragged) -> Matches:
        passages = np.repeat(self._queries.passages[self._query].astype(np.uint32), terms.lengths)
        hits, slots = self._reading.find_words(passages, terms.values)
        rows = terms.offsets.searchsorted(hits, "right") - 1
        queries, shared = self._query[rows], self._reading.passage_terms.pairs[slots].astype(np.uint32)
        other = np.ones(len(hits), bool)
        other[self._name_terms.matches(queries, shared)[0]] = False
        nearby = self._windows.get(self._nearness, queries, shared) * self._near_surprise[slots]
        places = hits - terms.offsets[rows]
        return Matches(*(column[other] for column in (rows, places, slots, self._surprise[slots], nearby)))

    def features(self) -> Features:
        text, links, count = self.text_matches, self.link_matches, len(self._query)
        term_count, link_terms = self.vectors.lengths, self._contexts.lengths

        def total(matches: Matches, weights: Array, half: float, size: Array | int = 1) -> Array:
            return saturated(np.bincount(matches.rows, weights, count) / size, half)

        beyond_title = np.maximum(term_count - self._titles.terms.lengths, 0)
        early = 1 - saturated(text.places, LEAD_TERMS)
        is_name = self._reading.seen_capitalised[text.slots] > self._reading.seen_lower[text.slots]
        # A word that all the rivals share decides nothing between them.
        rivals = Bags(self._query[text.rows], text.slots)
        telling = (text.surprise + text.nearby) * early / rivals.total()[rivals.slots] ** 2
        own = np.bincount(text.rows, telling, count)
        strongest = np.zeros(count)
        np.maximum.at(strongest, text.rows, text.surprise)
        return (
            self._title_features()
            | self.usage.features()
            | {
                "text/share of telling words": own / (np.bincount(self._query, own)[self._query] + 1),
                "text/telling words": saturated(own, 3),
                # Three words are few for an article, but may be all of an entry's facts.
                "text/share found": total(text, np.minimum(text.surprise, 1), 0.3, beyond_title + 1),
                "text/share found nearby": total(text, np.minimum(text.nearby, 1), 0.3, beyond_title + 1),
                "text/terms": saturated(term_count, 50),
                "text/in document": total(text, text.surprise, 0.1, term_count + 20),
                "text/lead in document": total(text, text.surprise * early, 4),
                "text/names in document": total(text, text.surprise * early * is_name, 3),
                "text/strongest word": saturated(strongest, 3),
                "text/near the name": total(text, text.nearby, 0.04, term_count + 20),
                "text/lead near the name": total(text, text.nearby * early, 1.5),
                "link contexts/count": saturated(link_terms, 4 * CONTEXT_TERMS),
                "link contexts/in document": total(links, links.surprise, 0.1, link_terms + 16),
                "link contexts/near the name": total(links, links.nearby, 0.04, link_terms + 16),
            }
        )

    def _added_word_features(self) -> Features:
        """A text with "counties" and "Ohio" but no "Iowa" speaks against "Clay County, Iowa"."""
        reading, added, count = self._reading, self.added_words, len(self._query)
        rows, terms = added.rows, added.values
        passages = self._queries.passages[self._query[rows]]
        seen = reading.uses_of(passages, terms)
        distinct, places = np.unique(terms, return_inverse=True)
        rarity = reading.rarity_of(
            reading.word_counts(distinct, reading.batch.engine.words(distinct))["texts"]
        )
        missing, weights = np.zeros(count), rarity[places] + 0.05
        np.maximum.at(missing, rows, weights * (seen == 0))
        whole = np.bincount(rows, weights, count) + 1e-6
        is_complete = (missing == 0) & (added.lengths > 0)
        return {
            "title/rarest missing word": missing,
            "title/added words found": np.bincount(rows, weights * (seen > 0), count) / whole,
            "title/added words frequent": np.bincount(rows, weights * saturated(seen, 2), count) / whole,
            "title/all added words found": is_complete * saturated(whole, 0.3),
        }

    def _title_features(self) -> Features:
        """The words that a title has beyond the name, such as its qualifier, and those that it lacks."""
        queries, query, count = self._queries, self._query, len(self._query)
        language = self._reading.batch.language
        titles = self._titles.terms
        is_content = ~is_stop(queries.tokens.terms, language)
        name_words = np.maximum(np.bincount(queries.token_queries, is_content, len(queries)), 1)[query]

        def name_words_in(terms: Ragged) -> Array:
            rows = terms.rows
            return np.bincount(rows[self._name_terms.matches(query[rows], terms.values)[0]], minlength=count)

        shared, found = name_words_in(titles), self._matches(titles)
        extra = titles.lengths - shared
        has_qualifier = np.array(
            [title.endswith(")") or ", " in title for title in self._titles.distinct], bool
        )
        return self._added_word_features() | {
            "title/same words": (extra == 0) & (shared >= name_words),
            "title/in the name": (extra == 0) * saturated(shared, 1),
            "title/has the name": np.minimum(shared / name_words, 1),
            "title/extra words": saturated(extra, 2),
            "title/qualified": has_qualifier[self._places],
            "title/extra words in document": np.bincount(found.rows, minlength=count) / np.maximum(extra, 1),
            "title/rare words in document": saturated(np.bincount(found.rows, found.surprise, count), 3),
            "title/words near the name": saturated(np.bincount(found.rows, found.nearby, count), 2),
            "text/lead has the name": name_words_in(self.vectors.take(np.arange(count), 16)) / name_words,
            "text/has the name": name_words_in(self.vectors.take(np.arange(count), 64)) / name_words,
        }

"""The distinct names of each passage. All the occurrences of a name there are evidence for each."""

import numpy as np

from kbpir.linking.batch import Mentions
from kbpir.linking.ranker.qualified_places import with_regions
from kbpir.linking.ranker.reading import Reading
from kbpir.linking.ranker.titled_surnames import without_titles
from kbpir.ragged import Array, Ragged, ranges, run_starts
from kbpir.text.folding import form_code
from kbpir.text.names import HONORIFICS
from kbpir.text.stopwords import is_among
from kbpir.text.tokens import join_texts, name_keys

MAX_OCCURRENCES = 8
_MAX_NAME_CHARACTERS = 500


class Queries:
    """`asked` mentions get answers. `others`, the names that kbpir finds besides, only serve as context."""

    def __init__(self, reading: Reading, asked: Mentions, others: Mentions) -> None:
        batch = reading.batch
        listed = [(text, m) for group in (asked, others) for text, row in enumerate(group) for m in row]
        listed = without_titles(batch.engine, listed)
        texts = np.array([text for text, _ in listed], np.int64)
        spans = np.array([(m.start or 0, m.end or 0) for _, m in listed], np.int64).reshape(-1, 2)
        first, stop = batch.tokens.covering(*(spans + batch.offsets[texts, None]).T)
        placed = (stop > first) & (spans[:, 1] > spans[:, 0])
        passages = reading.first_passages[texts]
        passages[placed] = reading.passages[first[placed]]

        numbers: dict[tuple[int, str], int] = {}
        pairs = zip(passages.tolist(), with_regions(batch, listed), strict=True)
        queries = np.array([numbers.setdefault(pair, len(numbers)) for pair in pairs], np.int64)
        self.of_mentions = queries[: sum(map(len, asked))]
        self.asked_count = int(self.of_mentions.max(initial=-1)) + 1
        """The asked queries come first."""
        self.names = [name[:_MAX_NAME_CHARACTERS] for _, name in numbers]
        self.passages = np.array([passage for passage, _ in numbers], np.int64)
        self.texts = reading.first_passages.searchsorted(self.passages, "right") - 1
        self.keys = name_keys(self.names)
        self.forms = np.fromiter(map(form_code, self.names), np.uint32, len(self.names))
        self.is_word = np.array([name.istitle() and name.isalpha() for name in self.names], bool)
        """Such a name is no acronym: "HU" and "hu" may be one, but not "Hu"."""
        self.tokens, _, self.bounds = join_texts(self.names)
        """The names themselves, tokenised: one without offsets has no tokens in its text."""
        self.lengths = np.diff(self.bounds)
        self.token_queries = np.repeat(np.arange(len(self)), self.lengths)
        self.honorific_lengths = np.zeros(len(self), np.int64)
        """How many tokens come before the name proper, as in "Prime Minister Johnson"."""
        titles = np.flatnonzero(is_among(self.tokens.terms, HONORIFICS))
        titles = titles[titles + 1 < self.bounds[self.token_queries[titles] + 1]]
        self.honorific_lengths[self.token_queries[titles]] = (
            titles + 1 - self.bounds[self.token_queries[titles]]
        )

        _, distinct, numbered = np.unique(
            (queries << 32 | first)[placed], return_index=True, return_inverse=True
        )
        order = np.flatnonzero(placed)[distinct]
        self.spans = Ragged.grouped(np.column_stack([first, stop])[order], queries[order], len(self))
        """For each query, the first token and the stop of each occurrence."""
        self.occurrence_counts = self.spans.lengths
        self.occurrences = self.spans.take(np.arange(len(self)), MAX_OCCURRENCES)

        _, firsts = np.unique(queries, return_index=True)
        used = np.concatenate([np.arange(len(self.of_mentions)), firsts[self.asked_count :]])
        span_numbers = np.full(len(queries), -1)
        span_numbers[placed] = numbered
        self.uses, self.use_spans = queries[used], span_numbers[used]
        """What is decided: each asked mention, then each other query once. Its query, and its span or -1."""

    def preferred_uses(self, is_preferred: Array) -> Array:
        """For each query, one use: the first in its text, of the preferred ones if it has any."""
        order = np.lexsort((self.use_spans, ~is_preferred, self.uses))
        return order[run_starts(self.uses[order])]

    def __len__(self) -> int:
        return len(self.names)

    def at_token(self, values: Array, last: bool = False) -> Array:
        """For each query, the value of its first or last token; 0 for a name that has none."""
        column, worded = np.zeros(len(self), values.dtype), np.flatnonzero(self.lengths)
        column[worded] = values[self.bounds[worded + last] - last]
        return column

    def nested_shares(self, token_count: int) -> Array:
        """The share of each query's occurrences that lie in a longer name, as in "Durham University"."""
        first, stop = self.occurrences.values.T
        longest = np.zeros(token_count, np.int64)
        np.maximum.at(longest, ranges(first, stop - first), np.repeat(stop - first, stop - first))
        is_nested = (longest[first] > stop - first) & (longest[stop - 1] > stop - first)
        return np.bincount(self.occurrences.rows, is_nested, len(self)) / np.maximum(
            self.occurrences.lengths, 1
        )

    def neighbours(self) -> tuple[Array, Array]:
        """The query that first occurs just before each in its passage, and the one just after; or -1."""
        placed, first, _ = self.first_occurrences()
        order = placed[np.argsort(first, kind="stable")]
        adjacent = self.passages[order[:-1]] == self.passages[order[1:]]
        before, after = np.full((2, len(self)), -1)
        before[order[1:][adjacent]], after[order[:-1][adjacent]] = order[:-1][adjacent], order[1:][adjacent]
        return before, after

    def first_occurrences(self) -> tuple[Array, Array, Array]:
        """The queries that occur in their text, with the first token and the stop of the first time."""
        placed = np.flatnonzero(self.occurrence_counts)
        first, stop = self.occurrences.values[self.occurrences.offsets[placed]].T
        return placed, first, stop

    def part_keys(self, queries: Array, skip_first: Array | int, skip_last: Array | int) -> Array:
        return self.tokens.span_keys(self.bounds[queries] + skip_first, self.bounds[queries + 1] - skip_last)

    def cuts(self, queries: Array, most: int) -> tuple[Array, Array]:
        """Each query with each number of its tokens, up to `most`, that can be cut off and leave some."""
        counts = np.clip(self.lengths[queries] - 1, 0, most)
        return np.repeat(queries, counts), ranges(np.ones(len(queries), np.int64), counts)

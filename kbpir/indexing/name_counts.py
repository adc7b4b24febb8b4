"""The second pass: in how many texts each name occurs, and in what case. Link probability rests on it."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from kbpir.engines.schema import MAX_COUNTED_TOKENS, Record
from kbpir.engines.tables import map_table, unpack_block
from kbpir.indexing.analysis import CAPITALISED, LOWER, TEXT_BITS, case_flags, text_groups
from kbpir.indexing.parts import Part, part_file
from kbpir.parallel import ordered_map
from kbpir.progress import progress_bar
from kbpir.ragged import Array, find_sorted, run_starts
from kbpir.text.tokens import GAP_LINE, join_texts

COUNTS = ("texts", "linkable", "lower", "capitalised")

_LINKABLE = 4
# An occurrence is one integer: the top of its key, then its text, then three flags.
_FLAG_BITS = np.uint64(3)
_LOW_BITS = np.uint64(TEXT_BITS) + _FLAG_BITS
_SIEVE_SLOTS_PER_KEY = 16


def count_names(tables: Path, parts_folder: Path, parts: Sequence[Part], jobs: int) -> Array:
    """A row of COUNTS for each key."""
    counter = _NameCounter(tables, parts_folder)
    counts = np.zeros((len(counter.keys), len(COUNTS)), np.uint32)
    with progress_bar("Counting names", len(parts), " parts") as progress:
        for rows, found in ordered_map(counter, parts, jobs):
            counts[rows] += found
            progress.update()
    return counts


class _NameCounter:
    def __init__(self, tables: Path, parts_folder: Path) -> None:
        self._tables, self._parts_folder = tables, parts_folder

    @property
    def keys(self) -> Array:
        return map_table(self._tables, "keys")

    @cached_property
    def _sieve(self) -> tuple[Array, np.uint64]:
        """A bit for the top of each key. It turns away most phrases before anything is sorted."""
        keys = self.keys
        bits = max(len(keys) * _SIEVE_SLOTS_PER_KEY, 8).bit_length()
        sieve, shift = np.zeros(1 << bits - 3, np.uint8), np.uint64(64 - bits)
        for piece in np.array_split(keys, len(keys) // 1_000_000 + 1):
            slots = (piece >> shift).astype(np.intp)
            np.bitwise_or.at(sieve, slots >> 3, (1 << (slots & 7)).astype(np.uint8))
        return sieve, shift

    def __call__(self, part: Part) -> tuple[Array, Array]:
        texts: list[str] = []
        with part_file(self._parts_folder, part.name, "records").open("rb") as file:
            for size in part.block_sizes:
                texts += [
                    record.text or record.description for record in unpack_block(file.read(size), Record)
                ]
        has_links = np.zeros(len(texts), bool)
        has_links[part.linking_slots] = True
        phrases, counts = count_phrases(texts, has_links, self._may_be_name)
        keys = self.keys
        rows, known = find_sorted(keys, phrases)
        if len(keys):
            known = phrase_of(keys[rows]) == phrases
        return rows[known], counts[known]

    def _may_be_name(self, keys: Array) -> Array:
        sieve, shift = self._sieve
        slots = (keys >> shift).view(np.intp)
        return (sieve.take(slots >> 3) >> (slots.astype(np.uint8) & 7) & 1).view(bool)


def count_phrases(
    texts: Sequence[str], has_links: Array, wanted: Callable[[Array], Array]
) -> tuple[Array, Array]:
    """The `wanted` phrases of the texts, each as the `phrase_of` its key, in order, and its row of COUNTS."""
    groups = (_occurrences(texts[group], has_links[group], wanted) for group in text_groups(texts))
    found = np.sort(np.concatenate([np.zeros(0, np.uint64), *groups]))
    starts, flags = run_starts(found >> _LOW_BITS), found.astype(np.uint8)
    counts = [
        np.add.reduceat(flags & f > 0, starts, dtype=np.uint32) for f in (_LINKABLE, LOWER, CAPITALISED)
    ]
    totals = np.diff(starts, append=len(found)).astype(np.uint32)
    return phrase_of(found[starts]), np.column_stack([totals, *counts])


def phrase_of(keys: Array) -> Array:
    return keys >> _LOW_BITS << _LOW_BITS


def _occurrences(texts: Sequence[str], has_links: Array, wanted: Callable[[Array], Array]) -> Array:
    """One for each text and each phrase in it."""
    tokens, _, bounds = join_texts(texts)
    owners = np.arange(len(texts), dtype=np.uint64) << _FLAG_BITS | has_links * np.uint64(_LINKABLE)
    details = np.repeat(owners, np.diff(bounds)) | case_flags(tokens).astype(np.uint64)
    lines = np.cumsum(tokens.gaps == GAP_LINE)
    found = []
    for length in range(1, MAX_COUNTED_TOKENS + 1):
        keys = tokens.ngram_keys(length)
        firsts = np.flatnonzero(wanted(keys))
        firsts = firsts[lines[firsts] == lines[firsts + length - 1]]
        found.append(phrase_of(keys[firsts]) | details[firsts])
    ordered = np.sort(np.concatenate(found))
    return np.bitwise_or.reduceat(ordered, run_starts(ordered >> _FLAG_BITS))

"""Term weights as `rank_features`, each named by a word, so that people can read them.

A term is a hash, which a few words share. It takes the first of them in the texts, most linked first.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
from msgspec import Raw

from kbpir.engines.schema import indexed_text
from kbpir.engines.tables import Tables
from kbpir.errors import KbpirError
from kbpir.parallel import ordered_map
from kbpir.ragged import Array, Ragged, find_sorted
from kbpir.text.postings import posting_terms, posting_weights
from kbpir.text.tokens import Tokens

_NAME = np.dtype("S32")
_MEMBER = np.dtype([("comma", "S2"), ("name", _NAME), ("weight", "S5")])
_WEIGHTS = np.array([b'":%d' % weight for weight in range(512)])
"""`rank_features` keeps nine significant bits."""
_CHARACTERS_AT_ONCE = 100_000


def name_terms(folder: Path, path: Path, steps: Sequence[range], jobs: int) -> None:
    """Writes the name of each of the tables' `terms` to `path`. The `steps` cover the entities, in order."""
    terms = Tables(folder).terms
    names = np.lib.format.open_memmap(path, "w+", _NAME, (len(terms),))
    for rows, words in ordered_map(_WordFinder(folder), steps, jobs):
        unnamed = names[rows] == b""
        names[rows[unnamed]] = words[unnamed]
    for row in np.flatnonzero(names == b"").tolist():
        names[row] = b"_%07x" % terms[row]
    names.flush()


class _WordFinder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @cached_property
    def _tables(self) -> Tables:
        return Tables(self._folder)

    @cached_property
    def _unseen(self) -> Array:
        """Each worker takes its steps in order, so it need not report a term twice."""
        return np.ones(len(self._tables.terms), bool)

    def __call__(self, step: range) -> tuple[Array, Array]:
        numbers = np.arange(step.start, step.stop)
        numbers = numbers[self._tables.entities(numbers)["length"] > 0]
        titles = (label.title for label in self._tables.labels(numbers))
        found = [np.zeros(0, np.int64)]
        words: list[bytes] = []
        for text in _joined(map(indexed_text, titles, self._tables.records(numbers))):
            tokens = Tokens(text)
            terms, firsts = np.unique(tokens.terms, return_index=True)
            rows, known = find_sorted(self._tables.terms, terms)
            known[known] = self._unseen[rows[known]]
            self._unseen[rows[known]] = False
            found.append(rows[known])
            words += map(_fitted, map(tokens.word, firsts[known].tolist()), terms[known].tolist())
        return np.concatenate(found), np.array(words, _NAME)


def _joined(texts: Iterator[str]) -> Iterator[str]:
    group: list[str] = []
    size = 0
    for text in texts:
        group.append(text)
        size += len(text)
        if size >= _CHARACTERS_AT_ONCE:
            yield "\n".join(group)
            group, size = [], 0
    yield "\n".join(group)


def _fitted(word: str, term: int) -> bytes:
    """No word has an underscore, so a shortened one stays unique."""
    name = word.encode()
    if len(name) <= _NAME.itemsize:
        return name
    suffix = b"_%07x" % term
    return name[: _NAME.itemsize - len(suffix)].decode(errors="ignore").encode() + suffix


def feature_objects(tables: Tables, names: Array, vectors: Ragged, lengths: Array) -> Iterator[Raw]:
    """Each vector as a JSON object. Words need no escaping, and NumPy writes millions of them a second."""
    rows, known = find_sorted(tables.terms, posting_terms(vectors.values))
    if not known.all():
        raise KbpirError(f"{tables.folder}: a term vector has a term that the word counts lack")
    members = np.empty(len(rows), _MEMBER)
    members["comma"], members["name"] = b',"', names.take(rows)
    members["weight"] = _WEIGHTS.take(
        posting_weights(vectors.values, lengths[vectors.rows], tables.manifest.average_length)
    )
    padded = members.tobytes()
    for start, end in pairwise((vectors.offsets * _MEMBER.itemsize).tolist()):
        yield Raw(b"{%b}" % padded[start + 1 : end].translate(None, b"\0"))

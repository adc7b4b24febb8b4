"""Fits the vectors of `usage`: each link's context must tell its target from those of other links."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from kbpir.engines.protocol import Engine
from kbpir.linking.batch import Batch
from kbpir.linking.ranker.bags import Bags
from kbpir.linking.ranker.titles import without_terms
from kbpir.linking.ranker.usage import STEPS, Embedding, Usage, scales
from kbpir.linking.ranker.usage_signs import DESCRIBING_TERMS, kind_signs, pattern_signs, span_signs
from kbpir.ragged import Array, Ragged, offsets_of, ranges, run_starts
from kbpir.text.postings import posting_terms
from kbpir.text.stopwords import is_stop
from kbpir.text.tokens import join_texts
from kbpir.training.labelled import Labelled, link_spans

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_WIDTH, _EPOCHS, _LINKS_PER_STEP, _RATE = 40, 2, 256, 0.1
_LEAST_PAGES, _LEAST_ENTITIES = 20, 15
_PASSAGE_REACH, _PASSAGE_SAMPLE = 150, 40
_PAGES_PER_BATCH = 50


class _Side:
    """One Embedding while it is fitted, by Adagrad."""

    def __init__(self, signs: Ragged, owners: Array, least_owners: int, is_mean: bool = False) -> None:
        from scipy.sparse import csr_array

        seen = np.sort(owners[signs.rows].astype(np.int64) << 32 | signs.values)
        distinct, counts = np.unique(seen[run_starts(seen)].astype(np.uint32), return_counts=True)
        self._signs = distinct[counts >= least_owners]
        random = np.random.default_rng(len(signs.values))
        self._vectors = random.normal(0, 0.05, (len(self._signs), _WIDTH)).astype(np.float32)
        self._squares = np.full(len(self._signs), 0.05, np.float32)
        found = Embedding(self._signs, self._vectors).places(signs)
        self.matrix = csr_array(
            (scales(found.lengths, is_mean)[found.rows], found.values, found.offsets),
            (len(signs), len(self._signs)),
        )

    def of(self, rows: "csr_array") -> Array:
        return np.asarray(rows @ self._vectors)

    def descend(self, rows: "csr_array", gradients: Array) -> None:
        used, columns = np.unique(rows.indices, return_inverse=True)
        slopes = type(rows)((rows.data, columns, rows.indptr), (rows.shape[0], len(used))).T @ gradients
        self._squares[used] += np.mean(slopes**2, axis=1)
        self._vectors[used] -= _RATE * slopes / np.sqrt(self._squares[used, None])

    def embedding(self) -> Embedding:
        return Embedding(self._signs, np.clip(np.rint(self._vectors * STEPS), -127, 127).astype(np.int8))


def fit_usage(engine: Engine, pages: Sequence[Labelled]) -> Usage:
    random, parts, sources, linked = np.random.default_rng(0), [], [], []
    for start in range(0, len(pages), _PAGES_PER_BATCH):
        batch, first, stop, entities = link_spans(engine, pages[start : start + _PAGES_PER_BATCH])
        anchors = Ragged(batch.tokens.terms[ranges(first, stop - first)], offsets_of(stop - first))
        parts.append((span_signs(batch, first, stop), _passage_words(batch, first, stop, random), anchors))
        sources.append(start + batch.token_texts[first])
        linked.append(entities)
    spans, passages, anchors = map(_stacked, zip(*parts, strict=True))
    owners = np.concatenate(sources)
    entities, targets = np.unique(np.concatenate(linked), return_inverse=True)
    kinds, patterns = _target_signs(engine, entities, targets, anchors)
    sides = (
        _Side(spans, owners, _LEAST_PAGES),
        _Side(passages, owners, _LEAST_PAGES, is_mean=True),
        _Side(kinds, entities, _LEAST_ENTITIES),
        _Side(patterns, owners, _LEAST_PAGES),
    )
    # A long page repeats itself, so each of its links counts for less.
    weights = (np.bincount(owners)[owners] + 20.0) ** -0.5
    order = random.choice(len(owners), _EPOCHS * len(owners), p=weights / weights.sum())
    for links in np.array_split(order, len(order) // _LINKS_PER_STEP + 1):
        _step(sides, (links, links, targets[links], links))
    return Usage(*(side.embedding() for side in sides))


def _step(sides: Sequence[_Side], picks: Sequence[Array]) -> None:
    """Noise-contrastive estimation. Unlike a softmax it fixes the zero, which is where NIL stands."""
    rows = [side.matrix[picked] for side, picked in zip(sides, picks, strict=True)]
    spans, passages, kinds, patterns = (side.of(its) for side, its in zip(sides, rows, strict=True))
    contexts, meanings = spans + passages, kinds + patterns
    odds = np.exp(np.clip(contexts @ meanings.T, -20, 20))
    errors = odds / (odds + len(odds))
    errors[np.diag_indices(len(odds))] -= 1
    gradients = [errors @ meanings] * 2 + [errors.T @ contexts] * 2
    for side, its, gradient in zip(sides, rows, gradients, strict=True):
        side.descend(its, gradient)


def _stacked(parts: Sequence[Ragged]) -> Ragged:
    return Ragged(
        np.concatenate([it.values for it in parts]), offsets_of(np.concatenate([it.lengths for it in parts]))
    )


def _passage_words(batch: Batch, first: Array, stop: Array, random: np.random.Generator) -> Ragged:
    """For each span, a sample of the content words around it."""
    content, texts = np.flatnonzero(~batch.is_stop), batch.token_texts[first]
    before, after = content.searchsorted(first), content.searchsorted(stop)
    low = np.maximum(content.searchsorted(batch.bounds[texts]), before - _PASSAGE_REACH)
    high = np.minimum(content.searchsorted(batch.bounds[texts + 1]), after + _PASSAGE_REACH)
    sizes = high - low - (after - before)
    rows = np.repeat(np.arange(len(first)), np.minimum(sizes, _PASSAGE_SAMPLE))
    places = low[rows] + random.integers(sizes[rows])
    places += (places >= before[rows]) * (after - before)[rows]
    return Ragged.grouped(batch.tokens.terms[content[places]], rows, len(first))


def _target_signs(engine: Engine, entities: Array, targets: Array, anchors: Ragged) -> tuple[Ragged, Ragged]:
    """The kind of each entity, and the pattern of each link."""
    tokens, _, bounds = join_texts([label.title for label in engine.labels(entities)])
    titles = Ragged(tokens.terms, bounds).where(~is_stop(tokens.terms, engine.manifest.language))
    vectors, categories = (
        engine.vectors(entities, 2 * DESCRIBING_TERMS),
        engine.entities(entities)["category"],
    )
    added = without_terms(titles.take(targets), np.arange(len(targets)), Bags(anchors.rows, anchors.values))
    return (
        kind_signs(titles, Ragged(posting_terms(vectors.values), vectors.offsets), categories),
        pattern_signs(added, titles.lengths[targets], categories[targets]),
    )

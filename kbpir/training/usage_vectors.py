"""Fits the vectors of `usage`: each link's context must tell its target from those of other links."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from kbpir.engines.protocol import Engine
from kbpir.linking.ranker.usage import DESCRIBING_TERMS, STEPS, Embedding, context_signs, entity_signs
from kbpir.ragged import Array, Ragged, offsets_of
from kbpir.text.postings import posting_terms
from kbpir.text.stopwords import is_stop
from kbpir.text.tokens import join_texts
from kbpir.training.pages import LinkingPage, link_spans

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_WIDTH, _EPOCHS, _LINKS_PER_STEP, _RATE = 32, 2, 512, 0.1
# A rarer sign would let the vectors remember the very links that the ranker then learns from.
_LEAST_PAGES, _LEAST_ENTITIES = 20, 25
_PAGES_PER_BATCH = 50


class _Side:
    """One Embedding while it is fitted, by Adagrad."""

    def __init__(self, signs: Ragged, owners: Array, least_owners: int) -> None:
        from scipy.sparse import csr_array

        seen = np.unique(owners[signs.rows].astype(np.int64) << 32 | signs.values).astype(np.uint32)
        distinct, counts = np.unique(seen, return_counts=True)
        self._signs = distinct[counts >= least_owners]
        random = np.random.default_rng(least_owners)
        self._vectors = random.normal(0, 0.05, (len(self._signs), _WIDTH)).astype(np.float32)
        self._squares = np.full(len(self._signs), 0.05, np.float32)
        found, scales = Embedding(self._signs, self._vectors).shares(signs)
        self.matrix = csr_array((scales[found.rows], found.values, found.offsets))

    def of(self, rows: "csr_array") -> Array:
        return np.asarray(rows @ self._vectors)

    def descend(self, rows: "csr_array", gradients: Array) -> None:
        used, columns = np.unique(rows.indices, return_inverse=True)
        slopes = type(rows)((rows.data, columns, rows.indptr)).T @ gradients
        self._squares[used] += np.mean(slopes**2, axis=1)
        self._vectors[used] -= _RATE * slopes / np.sqrt(self._squares[used, None])

    def embedding(self) -> Embedding:
        return Embedding(self._signs, np.clip(np.rint(self._vectors * STEPS), -127, 127).astype(np.int8))


def fit_usage(engine: Engine, pages: Sequence[LinkingPage]) -> tuple[Embedding, Embedding]:
    """For contexts, and for entities."""
    around, sources, linked = [], [], []
    for start in range(0, len(pages), _PAGES_PER_BATCH):
        batch, first, stop, entities = link_spans(engine, pages[start : start + _PAGES_PER_BATCH])
        around.append(context_signs(batch, first, stop))
        sources.append(start + batch.token_texts[first])
        linked.append(entities)
    signs = Ragged(
        np.concatenate([it.values for it in around]),
        offsets_of(np.concatenate([it.lengths for it in around])),
    )
    entities, targets = np.unique(np.concatenate(linked), return_inverse=True)
    contexts = _Side(signs, np.concatenate(sources), _LEAST_PAGES)
    kinds = _Side(_described(engine, entities), entities, _LEAST_ENTITIES)
    random = np.random.default_rng(0)
    order = np.concatenate([random.permutation(len(targets)) for _ in range(_EPOCHS)])
    for links in np.array_split(order, len(order) // _LINKS_PER_STEP + 1):
        asking, offered = contexts.matrix[links], kinds.matrix[targets[links]]
        left, right = contexts.of(asking), kinds.of(offered)
        scores = left @ right.T
        errors = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -30))
        errors /= errors.sum(axis=1, keepdims=True)
        errors[np.diag_indices(len(links))] -= 1
        contexts.descend(asking, errors @ right)
        kinds.descend(offered, errors.T @ left)
    return contexts.embedding(), kinds.embedding()


def _described(engine: Engine, entities: Array) -> Ragged:
    tokens, _, bounds = join_texts([label.title for label in engine.labels(entities)])
    titles = Ragged(tokens.terms, bounds).where(~is_stop(tokens.terms, engine.manifest.language))
    vectors = engine.vectors(entities, 2 * DESCRIBING_TERMS)
    texts = Ragged(posting_terms(vectors.values), vectors.offsets)
    return entity_signs(titles, texts, engine.entities(entities)["category"])

"""A linear SVM for each ambiguous name, trained when first needed (dictionary paper, 4)."""

import io
import warnings
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from kbpir.engines.protocol import Engine
from kbpir.linking.papers.disk_cache import DiskCache
from kbpir.linking.papers.link_spans import Example, read_spans, training_links
from kbpir.linking.papers.span_features import span_features
from kbpir.ragged import Array, Ragged, find_sorted

COST = 1.0

_CACHE_FORMAT = "1"
_NAMES_PER_ROUND = 200


class Classifier(NamedTuple):
    """One against the rest. It has no entities if fewer than two have a span to learn from."""

    entities: Array
    features: Array
    """Sorted hashes."""
    weights: Array
    """A row per entity."""
    biases: Array

    def weigh(self, features: Sequence[str]) -> Array:
        """What each feature adds to each entity's margin."""
        columns, known = find_sorted(self.features, hash_features(features))
        return self.weights[:, columns].astype(np.float64) * known


def hash_features(features: Iterable[str]) -> Array:
    return np.array([zlib.crc32(feature.encode(errors="replace")) for feature in features], np.uint32)


class NameClassifiers:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._cache = DiskCache("svm")

    def of(self, entities: Mapping[str, Mapping[int, int]]) -> Iterator[tuple[str, Classifier]]:
        """A classifier for each name, in no set order, given how often it links to each entity."""
        untrained = []
        for name in entities:
            if stored := self._cache.get(*self._key(name)):
                with np.load(io.BytesIO(stored), allow_pickle=False) as arrays:
                    yield name, Classifier(**arrays)
            else:
                untrained.append(name)
        for first in range(0, len(untrained), _NAMES_PER_ROUND):
            yield from self._train(
                {name: entities[name] for name in untrained[first : first + _NAMES_PER_ROUND]}
            )

    def _train(self, entities: Mapping[str, Mapping[int, int]]) -> Iterator[tuple[str, Classifier]]:
        examples = {
            name: links if len({one.entity for one in links}) > 1 else []
            for name, links in training_links(self._engine, entities).items()
        }
        spans = read_spans(self._engine, (one.position for links in examples.values() for one in links))
        hashes = {position: np.unique(hash_features(span_features()(span))) for position, span in spans}
        for name, links in examples.items():
            read = [one for one in links if one.position in hashes]
            classifier = _fit(Ragged.of([hashes[one.position] for one in read], np.uint32), read)
            stored = io.BytesIO()
            np.savez(stored, **classifier._asdict())
            self._cache.put(stored.getvalue(), *self._key(name))
            yield name, classifier

    def _key(self, name: str) -> tuple[str, ...]:
        return _CACHE_FORMAT, self._engine.manifest.generation, name


def _fit(rows: Ragged, examples: list[Example]) -> Classifier:
    labels = [one.entity for one in examples]
    if len(set(labels)) < 2:
        return Classifier(np.zeros(0, np.int64), np.zeros(0, np.uint32), np.zeros((0, 0)), np.zeros(0))
    from scipy.sparse import csr_matrix
    from sklearn.svm import LinearSVC

    features, columns = np.unique(rows.values, return_inverse=True)
    with warnings.catch_warnings():
        # scikit-learn takes many classes with few examples each for a regression problem, and says so.
        warnings.simplefilter("ignore", UserWarning)
        svm = LinearSVC(C=COST, dual=True, tol=0.01, random_state=0)
        svm.fit(
            csr_matrix((np.ones(len(columns)), columns, rows.offsets)),
            labels,
            [one.weight for one in examples],
        )
    weights, biases = svm.coef_, svm.intercept_
    if len(svm.classes_) == 2:
        weights, biases = np.concatenate([-weights, weights]), np.concatenate([-biases, biases])
    return Classifier(svm.classes_, features, weights.astype(np.float16), biases)

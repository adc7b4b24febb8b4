"""A small feed-forward network that gives each row of features a score."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from kbpir.ragged import Array

Features = dict[str, Array]
"""Columns by name. A name is "group/feature", and a column is about 0 to 1 on an index of any size."""


def as_matrix(features: Mapping[str, Array], names: Sequence[str]) -> Array:
    matrix = np.empty((len(names), len(features[names[0]])), np.float32)
    for row, name in enumerate(names):
        matrix[row] = features[name]
    return matrix.T


def saturated(count: Array, half: float) -> Array:
    """0 at 0, a half at `half`, and never above 1, so that larger counts than training saw do no harm."""
    return count / (count + np.float32(half))


@dataclass(frozen=True)
class Network:
    features: tuple[str, ...]
    weights: tuple[Array, ...]
    biases: tuple[Array, ...]

    def activations(self, matrix: Array) -> list[Array]:
        """The input, each hidden layer, and the scores as a column."""
        layers = [matrix]
        for weights, biases in zip(self.weights, self.biases, strict=True):
            if len(layers) > 1:
                np.maximum(layers[-1], 0, out=layers[-1])
            layers.append(layers[-1] @ weights + biases)
        return layers

    def scores(self, features: Mapping[str, Array]) -> Array:
        return self.activations(as_matrix(features, self.features))[-1][:, 0]


def softmax_by_group(scores: Array, offsets: Array) -> Array:
    """No group may be empty."""
    sizes = np.diff(offsets)
    odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, offsets[:-1]), sizes), dtype=np.float64)
    return odds / np.repeat(np.add.reduceat(odds, offsets[:-1]), sizes)

"""A small feed-forward network that gives each row of features a score."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from kbpir.ragged import Array

Features = dict[str, Array]
"""Columns by name. A name is "group/feature", and a column keeps to a few units on an index of any size."""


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
    """Its first output is a base score. Each other output weighs one of the `supports`, never below zero.

    So the network decides how much a piece of evidence counts, but more of it can't count against a row,
    even in amounts that training never saw.
    """

    features: tuple[str, ...]
    supports: tuple[str, ...]
    weights: tuple[Array, ...]
    biases: tuple[Array, ...]
    sharpness: float = 1.0

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.features + self.supports

    def activations(self, matrix: Array) -> list[Array]:
        """For rows of `inputs`: the features, each hidden layer, and the outputs."""
        layers = [matrix[:, : len(self.features)]]
        for weights, biases in zip(self.weights, self.biases, strict=True):
            if len(layers) > 1:
                np.maximum(layers[-1], 0, out=layers[-1])
            layers.append(layers[-1] @ weights + biases)
        return layers

    def combined(self, matrix: Array, outputs: Array) -> Array:
        supports = matrix[:, len(self.features) :]
        return self.sharpness * (outputs[:, 0] + np.einsum("ij,ij->i", _gates(outputs[:, 1:]), supports))

    def matrix_scores(self, matrix: Array) -> Array:
        return self.combined(matrix, self.activations(matrix)[-1])

    def scores(self, features: Mapping[str, Array]) -> Array:
        return self.matrix_scores(as_matrix(features, self.inputs))

    def repeated_scores(self, features: Features, rows: Array, own_supports: Features) -> Array:
        """The scores of these rows, whose repeats differ only in some supports. The layers run once a row."""
        nothing = np.zeros(len(features[self.features[0]]), np.float32)
        matrix = as_matrix(features | dict.fromkeys(own_supports, nothing), self.inputs)
        outputs = self.activations(matrix)[-1]
        scores = self.combined(matrix, outputs)[rows]
        for column, name in enumerate(self.supports, 1):
            if name in own_supports:
                scores += self.sharpness * _gates(outputs[:, column])[rows] * own_supports[name]
        return scores


def _gates(outputs: Array) -> Array:
    return np.maximum(outputs, 0) + np.log1p(np.exp(-np.abs(outputs)))


def softmax_by_group(scores: Array, offsets: Array) -> Array:
    """No group may be empty."""
    sizes = np.diff(offsets)
    odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, offsets[:-1]), sizes), dtype=np.float64)
    return odds / np.repeat(np.add.reduceat(odds, offsets[:-1]), sizes)

"""Fits a network by Adam. It is small enough that NumPy is quicker than loading a framework."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from kbpir.linking.ranker.network import Network, softmax_by_group
from kbpir.ragged import Array, Ragged, offsets_of

_DECAYS = (0.9, 0.99)
_SCALING_SAMPLE = 10_000


class Choices(NamedTuple):
    """Groups of rows, of which one or more are right. Without `offsets`, each row is a yes or a no."""

    features: tuple[str, ...]
    matrix: Array
    offsets: Array | None
    right: Array
    weights: Array
    """One for each group."""

    @classmethod
    def joined(cls, parts: Sequence["Choices"]) -> "Choices":
        sizes = [np.diff(part.offsets) for part in parts if part.offsets is not None]
        return cls(
            parts[0].features,
            np.ascontiguousarray(np.concatenate([part.matrix for part in parts])),
            offsets_of(np.concatenate(sizes)) if sizes else None,
            np.concatenate([part.right for part in parts]),
            np.concatenate([part.weights for part in parts]),
        )

    def take(self, groups: Array) -> "Choices":
        rows, offsets = groups, None
        if self.offsets is not None:
            spans = Ragged.ranges(self.offsets, groups)
            rows, offsets = spans.values, spans.offsets
        return Choices(self.features, self.matrix[rows], offsets, self.right[rows], self.weights[groups])

    def inputs(self, network: Network) -> Array:
        columns = {name: column for column, name in enumerate(self.features)}
        return self.matrix.take([columns[name] for name in network.inputs], axis=1).astype(np.float32)


class Schedule(NamedTuple):
    steps: int
    rate: float = 3e-3
    groups_per_step: int = 256
    pull: float = 0.1
    """How strongly each step draws the weights back: towards 0, or where they began if `stay_near`."""
    stay_near: bool = False


class _Scaling(NamedTuple):
    """Networks are fitted to features of one mean and spread, which is several times quicker.

    The scaling is then folded into the first layer, so a stored network takes features as they are.
    """

    means: Array
    factors: Array

    @classmethod
    def of(cls, network: Network, choices: Choices) -> "_Scaling":
        count = len(choices.weights)
        sample = choices.take(np.arange(0, count, count // _SCALING_SAMPLE + 1)).inputs(network)
        plain = sample[:, : len(network.features)]
        return cls(plain.mean(axis=0), 0.7 / (plain.std(axis=0) + 0.1))

    def inverse(self) -> "_Scaling":
        return _Scaling(-self.means * self.factors, 1 / self.factors)

    def apply(self, matrix: Array) -> Array:
        plain = matrix[:, : len(self.means)]
        plain -= self.means
        plain *= self.factors
        return matrix

    def folded_into(self, network: Network) -> Network:
        weights = network.weights[0] * self.factors[:, None]
        return replace(
            network,
            weights=(weights, *map(np.copy, network.weights[1:])),
            biases=(network.biases[0] - self.means @ weights, *map(np.copy, network.biases[1:])),
        )


def new_network(
    choices: Choices,
    features: Sequence[str],
    hidden: Sequence[int],
    supports: Sequence[str] = (),
    seed: int = 0,
) -> Network:
    """With random weights that suit the range of the features in `choices`."""
    random, sizes = np.random.default_rng(seed), list(pairwise([len(features), *hidden, 1 + len(supports)]))
    weights = tuple(random.normal(0, np.sqrt(2 / size[0]), size).astype(np.float32) for size in sizes)
    biases = tuple(np.zeros(size[1], np.float32) for size in sizes)
    network = Network(tuple(features), tuple(supports), weights, biases)
    return _Scaling.of(network, choices).folded_into(network)


def averaged(members: Sequence[Network]) -> Network:
    """One network that gives the mean of the members' scores: they stand side by side, unconnected."""
    from scipy.linalg import block_diag

    first, *inner, last = zip(*(member.weights for member in members), strict=True)
    *hidden, outputs = zip(*(member.biases for member in members), strict=True)
    weights = np.hstack([np.vstack([it[:, :1] for it in last]), block_diag(*(it[:, 1:] for it in last))])
    biases = np.concatenate([np.sum(outputs, axis=0)[:1], *(it[1:] for it in outputs)])
    return Network(
        members[0].features,
        members[0].supports * len(members),
        (np.hstack(first), *(block_diag(*layer) for layer in inner), weights),
        (*map(np.concatenate, hidden), biases),
        members[0].sharpness / len(members),
    )


def fit(
    start: Network, sources: Sequence[tuple[Choices, float]], schedule: Schedule, seed: int = 0
) -> Network:
    """Each step draws on every source by its share. The rate falls to nothing by the last step."""
    random, scaling = np.random.default_rng(seed), _Scaling.of(start, sources[0][0])
    network = scaling.inverse().folded_into(start)
    parameters = (*network.weights, *network.biases)
    homes = [parameter * schedule.stay_near for parameter in parameters]
    means, squares = ([np.zeros_like(parameter) for parameter in parameters] for _ in range(2))
    for step in range(1, schedule.steps + 1):
        drawn = [
            choices.take(random.integers(len(choices.weights), size=round(share * schedule.groups_per_step)))
            for choices, share in sources
        ]
        rate = schedule.rate * min(step / 30, 1) * (1 - (step - 1) / schedule.steps)
        batch = Choices.joined(drawn)
        gradients = _gradients(network, scaling.apply(batch.inputs(network)), batch)
        for parameter, gradient, mean, square, home in zip(
            parameters, gradients, means, squares, homes, strict=True
        ):
            mean += (1 - _DECAYS[0]) * (gradient - mean)
            square += (1 - _DECAYS[1]) * (gradient**2 - square)
            spread = np.sqrt(square / (1 - _DECAYS[1] ** step)) + 1e-6
            parameter -= rate * (mean / spread + schedule.pull * (parameter - home))
    return scaling.folded_into(network)


def loss(network: Network, choices: Choices) -> float:
    """The mean negative log probability of a right answer."""
    likelihoods, _ = _likelihoods(network.matrix_scores(choices.inputs(network)), choices)
    return float(np.average(-np.log(likelihoods), weights=choices.weights))


def accuracy(network: Network, choices: Choices) -> float:
    """How often the best-scored row is right."""
    scores = network.matrix_scores(choices.inputs(network))
    if choices.offsets is None:
        return float(np.mean((scores > 0) == choices.right))
    ranked = np.lexsort((-scores, Ragged(scores, choices.offsets).rows))
    return float(np.mean(choices.right[ranked[choices.offsets[:-1]]]))


def _likelihoods(scores: Array, choices: Choices) -> tuple[Array, Array]:
    """For each group, the probability of its right rows; for each row, the gradient of the weighted loss."""
    if choices.offsets is None:
        chances = 1 / (1 + np.exp(-np.clip(scores, -30, 30), dtype=np.float64))
        return np.where(choices.right, chances, 1 - chances), (chances - choices.right) * choices.weights
    chances, sizes = softmax_by_group(scores, choices.offsets), np.diff(choices.offsets)
    likelihoods = np.add.reduceat(chances * choices.right, choices.offsets[:-1]) + 1e-30
    errors = chances * (1 - choices.right / np.repeat(likelihoods, sizes))
    return likelihoods, errors * np.repeat(choices.weights, sizes)


def _gradients(network: Network, matrix: Array, choices: Choices) -> list[Array]:
    *inputs, outputs = network.activations(matrix)
    errors = (
        _likelihoods(network.combined(matrix, outputs), choices)[1]
        * network.sharpness
        / choices.weights.sum()
    )
    slopes = np.ones_like(outputs)
    slopes[:, 1:] = matrix[:, len(network.features) :] / (1 + np.exp(-np.maximum(outputs[:, 1:], -20)))
    errors = errors.astype(np.float32)[:, None] * slopes
    # Tiny errors would become denormal numbers, which processors multiply very slowly.
    errors[np.abs(errors) < 1e-9] = 0
    weights, biases = [], []
    for layer in reversed(range(len(inputs))):
        weights.append(inputs[layer].T @ errors)
        biases.append(errors.sum(axis=0))
        if layer:
            errors = (errors @ network.weights[layer].T) * (inputs[layer] > 0)
    return [*reversed(weights), *reversed(biases)]

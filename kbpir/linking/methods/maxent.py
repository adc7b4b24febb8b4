"""The IR paper's candidates, ranked by maximum entropy: multinomial logistic regression."""

from collections.abc import Callable

import numpy as np

from kbpir.engines.protocol import Engine
from kbpir.linking.batch import Method
from kbpir.linking.papers.candidate_list import ranking_candidates
from kbpir.linking.papers.classification import classifying
from kbpir.linking.papers.decision import softmax
from kbpir.options import LinkOptions
from kbpir.ragged import Array

PRIOR_VARIANCE = 10.0
_TOLERANCE = 1e-5


def make(engine: Engine, options: LinkOptions) -> Method:
    return ranking_candidates(engine, options, classifying(train, options.explain))


def train(counts: Array) -> Callable[[Array, Array], Array]:
    """Features are word counts scaled to unit length, and the weights have a Gaussian prior.

    The best weights are a mixture of the K examples, so only K × K numbers are fitted, however many words
    there are: mixture = variance × (labels − probabilities). Nesterov's method finds that fixed point.
    """
    gram = counts @ counts.T
    lengths = np.sqrt(np.maximum(gram.diagonal(), 1))[:, None]
    gram /= lengths * lengths.T
    labels = np.eye(len(counts))
    curvature = 1 + PRIOR_VARIANCE * gram.sum(axis=1).max() / 2
    momentum = (np.sqrt(curvature) - 1) / (np.sqrt(curvature) + 1)
    mixture = ahead = np.zeros_like(gram)
    while np.abs(gradient := ahead - PRIOR_VARIANCE * (labels - softmax(gram @ ahead))).max() > _TOLERANCE:
        previous, mixture = mixture, ahead - gradient / curvature
        ahead = mixture + momentum * (mixture - previous)
    weights = (ahead / lengths).T
    return lambda columns, repeats: weights @ counts[:, columns] * (repeats / (np.linalg.norm(repeats) or 1))

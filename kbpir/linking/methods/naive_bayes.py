"""The IR paper's candidates, ranked by multinomial Naive Bayes."""

from collections.abc import Callable

import numpy as np

from kbpir.engines.protocol import Engine
from kbpir.linking.batch import Method
from kbpir.linking.papers.candidate_list import ranking_candidates
from kbpir.linking.papers.classification import classifying
from kbpir.options import LinkOptions
from kbpir.ragged import Array


def make(engine: Engine, options: LinkOptions) -> Method:
    return ranking_candidates(engine, options, classifying(train, options.explain))


def train(counts: Array) -> Callable[[Array, Array], Array]:
    """P(word | class) = (count + 1) / (the class's length + the vocabulary's size); priors are equal."""
    totals = counts.sum(axis=1, keepdims=True) + counts.shape[1]
    return lambda columns, repeats: repeats * np.log((counts[:, columns] + 1) / totals)

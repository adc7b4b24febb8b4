"""Finds names: runs of capitalised words."""

import numpy as np

from kbpir.documents import Mention
from kbpir.linking.batch import Batch
from kbpir.text.tokens import GAP_SPACE, SHAPE_CAPITAL


def detect_mentions(batch: Batch) -> list[list[Mention]]:
    tokens = batch.tokens
    capital = (tokens.shapes == SHAPE_CAPITAL) & ~batch.is_stop
    joined = np.append(capital & np.roll(capital, 1) & (tokens.gaps == GAP_SPACE), False)
    found: list[list[Mention]] = [[] for _ in batch.texts]
    for first, last in zip(
        np.flatnonzero(capital & ~joined[:-1]), np.flatnonzero(capital & ~joined[1:]), strict=True
    ):
        text = batch.token_texts[first]
        start, end = (
            int(tokens.starts[first] - batch.offsets[text]),
            int(tokens.ends[last] - batch.offsets[text]),
        )
        found[text].append(Mention(batch.texts[text][start:end], start, end))
    return found

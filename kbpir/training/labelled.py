"""A text with the right answers for its mentions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kbpir.documents import Mention
from kbpir.engines.protocol import Engine
from kbpir.linking.batch import Batch
from kbpir.ragged import Array


class Labelled(NamedTuple):
    text: str
    mentions: list[Mention]
    entities: list[int]
    """For each mention, the number of what it means (which may be no target), or NIL."""
    cased: str = ""
    """The text before its case was changed, if it was."""

    def excerpt(self, start: int, end: int) -> "Labelled":
        inside = [
            (Mention(mention.name, mention.start - start, mention.end - start), entity)
            for mention, entity in zip(self.mentions, self.entities, strict=True)
            if mention.start is not None
            and mention.end is not None
            and start <= mention.start
            and mention.end <= end
        ]
        return Labelled(
            self.text[start:end], [m for m, _ in inside], [e for _, e in inside], self.cased[start:end]
        )

    def followed_by(self, other: "Labelled") -> "Labelled":
        shift = len(self.text)
        moved = [Mention(other.text[start:end], start + shift, end + shift) for start, end in other.spans()]
        return Labelled(self.text + other.text, self.mentions + moved, self.entities + other.entities)

    def keeping(self, kept: list[bool]) -> "Labelled":
        rows = [row for row, keep in enumerate(kept) if keep]
        return self._replace(
            mentions=[self.mentions[r] for r in rows], entities=[self.entities[r] for r in rows]
        )

    def spans(self) -> list[tuple[int, int]]:
        return [(mention.start or 0, mention.end or 0) for mention in self.mentions]


def mention_tokens(batch: Batch, texts: Sequence[Labelled]) -> tuple[Array, Array]:
    """The first token and the stop of each mention, in a batch of these texts."""
    owners = np.repeat(np.arange(len(texts)), [len(text.mentions) for text in texts])
    spans = np.array([span for text in texts for span in text.spans()], np.int64).reshape(-1, 2)
    return batch.tokens.covering(*(spans + batch.offsets[owners, None]).T)


def link_spans(engine: Engine, texts: Sequence[Labelled]) -> tuple[Batch, Array, Array, Array]:
    """The texts as a batch; and for each mention with a word in it, its first token, stop and entity."""
    batch = Batch(engine, [labelled.text for labelled in texts])
    first, stop = mention_tokens(batch, texts)
    entities = np.array([entity for labelled in texts for entity in labelled.entities], np.int64)
    return batch, first[stop > first], stop[stop > first], entities[stop > first]

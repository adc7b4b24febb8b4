"""Training data for the supervised run: the text around Wikipedia's links (dictionary paper, 4)."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np

from kbpir.engines.protocol import Engine
from kbpir.linking.papers.decision import fetch
from kbpir.ragged import Array
from kbpir.text.folding import form_code

SPAN_TOKENS = 100
ENOUGH_EXACT_SPANS = 1000
MAX_OTHER_SPANS = 200
"""Per entity, of those with another anchor."""

_TOKEN = re.compile(r"\w+|[^\w\s]")
_USUAL_REACH = 7 * SPAN_TOKENS
_MAX_REACH = 50 * SPAN_TOKENS
_TEXTS_PER_CALL = 500


class Position(NamedTuple):
    """Of a link, in the text of the entity `source`."""

    source: int
    start: int
    length: int


class Span(NamedTuple):
    before: list[str]
    anchor: str
    after: list[str]


class Example(NamedTuple):
    position: Position
    entity: int
    weight: float
    """How many links it stands for: the index keeps only a sample of a much linked entity's."""


def training_links(engine: Engine, counts: Mapping[str, Mapping[int, int]]) -> dict[str, list[Example]]:
    """The links with exactly each name as anchor or, unless there are over 1,000, all links to its entities.

    `counts` has how often the name links to each entity.
    """
    in_links = fetch(engine.in_links, chain(*counts.values()))
    found = {}
    for name, meant in counts.items():
        exact: list[Example] = []
        others: list[Example] = []
        for entity, count in meant.items():
            links = in_links[entity]
            is_exact, in_prose = links["form"] == form_code(name), links["start"] >= 0
            weight = count / max(int(is_exact.sum()), 1)
            exact += _examples(links[is_exact & in_prose], entity, weight)
            others += _examples(links[~is_exact & in_prose][:MAX_OTHER_SPANS], entity, 1.0)
        found[name] = exact if sum(one.weight for one in exact) > ENOUGH_EXACT_SPANS else exact + others
    return found


def _examples(links: Array, entity: int, weight: float) -> list[Example]:
    return [
        Example(Position(source, start, length), entity, weight)
        for source, _, start, length in links.tolist()
    ]


def read_spans(engine: Engine, positions: Iterable[Position]) -> Iterator[tuple[Position, Span]]:
    """Each text is fetched once, and only a few hundred are held at a time."""
    by_source = [(source, list(own)) for source, own in groupby(sorted(set(positions)), lambda at: at.source)]
    for first in range(0, len(by_source), _TEXTS_PER_CALL):
        part = by_source[first : first + _TEXTS_PER_CALL]
        records = engine.records(np.array([source for source, _ in part], np.int64))
        for record, (_, own) in zip(records, part, strict=True):
            if record.text:
                yield from ((at, span_at(record.text, at.start, at.start + at.length)) for at in own)


def span_at(text: str, start: int, end: int) -> Span:
    """Punctuation marks are tokens too, as in the paper's example."""
    for reach in (_USUAL_REACH, _MAX_REACH):
        before = _TOKEN.findall(text, max(start - reach, 0), start)
        if len(before) > SPAN_TOKENS or start <= reach:
            break
    for reach in (_USUAL_REACH, _MAX_REACH):
        after = _TOKEN.findall(text, end, end + reach)
        if len(after) > SPAN_TOKENS or end + reach >= len(text):
            break
    return Span(before[-SPAN_TOKENS:], text[start:end], after[:SPAN_TOKENS])

"""One batch of documents, from text to results."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from msgspec.structs import replace
from threadpoolctl import ThreadpoolController

from kbpir.documents import Document, Mention
from kbpir.engines.locations import open_engine
from kbpir.engines.protocol import Engine, Store
from kbpir.engines.schema import Kind, Label
from kbpir.errors import InputError, UnusableIndexError
from kbpir.linking.batch import NIL, Answer, Batch, Scored
from kbpir.linking.detection.detector import detect_mentions
from kbpir.linking.entries import article_url, check_fields, chosen_fields
from kbpir.linking.methods import make_method
from kbpir.linking.nil_clusters import cluster_key
from kbpir.linking.ranker.model import load_model
from kbpir.linking.sections import SECTION_CHARACTERS, link_in_sections
from kbpir.options import LinkOptions
from kbpir.results import Candidate, Link, LinkedDocument

_DIGITS = 4
_thread_pools = cache(ThreadpoolController)


class Pipeline:
    def __init__(self, store: Store, version: str, engine: Engine, options: LinkOptions) -> None:
        if not 0 <= options.min_score <= 1:
            raise InputError(f"--min-score is between 0 and 1, not {options.min_score}")
        if options.top < 0 or options.noise < 0:
            raise InputError("--top and --noise can't be negative")
        check_fields(engine, options.fields)
        self._store, self._engine, self._options = store, engine, options
        self._version = version
        self._method = make_method(engine, options)

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker that is spawned, not forked, opens the index for itself."""
        return _reopened, (self._store, self._version, self._options)

    def __call__(self, documents: Sequence[Document]) -> list[LinkedDocument]:
        if self._options.detect:
            documents = [replace(document, mentions=None) for document in documents]
        # A matrix product rounds differently on several threads, and results must not depend on `jobs`.
        with _thread_pools().limit(limits=1, user_api="blas"):
            return self._link_any_length(documents)

    def _link_any_length(self, documents: Sequence[Document]) -> list[LinkedDocument]:
        short = iter(self._link([one for one in documents if len(one.text) <= SECTION_CHARACTERS]))
        return [
            next(short) if len(one.text) <= SECTION_CHARACTERS else link_in_sections(one, self._link)
            for one in documents
        ]

    def _link(self, documents: Sequence[Document]) -> list[LinkedDocument]:
        if not documents:
            return []
        batch = Batch(self._engine, [document.text for document in documents])
        given = [document.mentions for document in documents]
        found = (
            batch.shared(detect_mentions, load_model(self._options.model))
            if None in given
            else [[] for _ in given]
        )
        mentions = [detected if own is None else own for own, detected in zip(given, found, strict=True)]
        answers = self._method(batch, mentions)
        writer = _LinkWriter(self._engine, self._options, answers)
        return [
            LinkedDocument(
                document.id, document.text, writer.links(its_mentions, its_answers), document.extra
            )
            for document, its_mentions, its_answers in zip(documents, mentions, answers, strict=True)
        ]


def _reopened(
    store: Store, version: str, options: LinkOptions
) -> Callable[[Sequence[Document]], list[LinkedDocument]]:
    engine = open_engine(store)
    if store.version() == version:
        return Pipeline(store, version, engine, options)

    def refuse(_: Sequence[Document]) -> list[LinkedDocument]:
        raise UnusableIndexError(
            f"{store.location}: the index has changed since it was opened; open it again"
        )

    return refuse


class _LinkWriter:
    """Turns a batch's answers into results, fetching what it must say of their entities once."""

    def __init__(self, engine: Engine, options: LinkOptions, answers: Sequence[Sequence[Answer]]) -> None:
        self._options = options
        self._cluster_key = cache(cluster_key)
        self._lists_candidates = options.explain or options.top > 0
        winners = {answer.entity for row in answers for answer in row} - {NIL}
        listed = (
            {c.entity for row in answers for a in row for c in self._listed(a)}
            if self._lists_candidates
            else set()
        )
        numbers = sorted((winners | listed) - {NIL})
        array = np.array(numbers, np.int64)
        self._labels: dict[int, Label] = dict(zip(numbers, engine.labels(array), strict=True))
        self._kinds: dict[int, int] = dict(zip(numbers, engine.entities(array)["kind"].tolist(), strict=True))
        self._targets = {number for number, kind in self._kinds.items() if kind == Kind.TARGET}
        linked = sorted(winners & self._targets)
        self._urls = {number: article_url(engine.manifest, self._labels[number]) for number in linked}
        self._fields = chosen_fields(engine, linked, options.fields)

    def links(self, mentions: Sequence[Mention], answers: Sequence[Answer]) -> tuple[Link, ...]:
        least, links = self._options.min_score, []
        for mention, answer in zip(mentions, answers, strict=True):
            nil = answer.entity not in self._targets or answer.score < least
            candidates = tuple(map(self._candidate, self._listed(answer))) if self._lists_candidates else None
            place = mention.start, mention.end, mention.name
            if nil:
                # A link withheld by `min_score` becomes a NIL, which is as likely as that link is not.
                score = 1 - answer.score if answer.entity in self._targets else answer.score
                entity = title = url = wikidata = fields = None
            else:
                score, url, fields = answer.score, self._urls[answer.entity], self._fields.get(answer.entity)
                entity, title, _, _, wikidata = self._labels[answer.entity]
            cluster = self._cluster(mention, answer) if nil else None
            links.append(
                Link(
                    *place, entity, title, round(score, _DIGITS), cluster, url, wikidata or None,
                    mention.query, candidates, fields, mention.extra,
                )
            )  # fmt: skip
        return tuple(links)

    def _cluster(self, mention: Mention, answer: Answer) -> str:
        is_page = self._kinds.get(answer.entity) in (Kind.OUTSIDE, Kind.ABSENT)
        return self._cluster_key(
            self._labels[answer.entity].title if is_page else answer.fullest_name or mention.name
        )

    def _listed(self, answer: Answer) -> Sequence[Scored]:
        return answer.candidates[: self._options.top or None]

    def _candidate(self, scored: Scored) -> Candidate:
        label, explain = self._labels.get(scored.entity), self._options.explain
        return Candidate(
            label.id if label and scored.entity in self._targets else None,
            label.title if label else None,
            round(scored.score, _DIGITS),
            scored.routes,
            scored.evidence if explain else None,
            scored.context_words if explain else (),
        )

"""The spaCy component: `nlp.add_pipe("kbpir")` fills `ent.kb_id_`."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans, minibatch

from kbpir.linking.linker import Linker
from kbpir.results import Link, LinkedDocument

NIL = "NIL"
"""The `kb_id_` of a name that is not in the KB, as in spaCy's own entity linker."""

_LABEL = "ENTITY"
_NOT_NAMES = ["CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"]

Span.set_extension("kbpir", default=None, force=True)


@Language.factory(  # type: ignore[untyped-decorator]
    "kbpir",
    assigns=["token.ent_kb_id"],
    default_config={"index": None, "options": {}, "skip_labels": _NOT_NAMES},
)
def make_component(
    nlp: Language, name: str, index: str | None, options: dict[str, Any], skip_labels: list[str]
) -> "KbpirComponent":
    return KbpirComponent(index, options, skip_labels)


class KbpirComponent:
    """All its state is its config, which spaCy saves with the pipeline. The index stays where it is."""

    def __init__(self, index: str | None, options: dict[str, Any], skip_labels: list[str]) -> None:
        self._index, self._options, self._skip_labels = index, options, skip_labels
        self._linker = Linker.open(index, **options)
        # Loads the method, so that a wrong option fails here and not at the first document.
        self._linker.link("")

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process opens the index for itself."""
        return KbpirComponent, (self._index, self._options, self._skip_labels)

    def __call__(self, doc: Doc) -> Doc:
        (linked,) = self.pipe([doc])
        return linked

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in minibatch(stream, batch_size):
            self._linker = self._linker.refreshed()
            names = [self._names(doc) for doc in docs]
            documents = [
                {"text": doc.text, "mentions": spans and [(span.start_char, span.end_char) for span in spans]}
                for doc, spans in zip(docs, names, strict=True)
            ]
            for doc, spans, linked in zip(docs, names, self._linker.link_many(documents), strict=True):
                if spans is None:
                    _add_entities(doc, linked)
                else:
                    for span, link in zip(spans, linked, strict=True):
                        _annotate(span, link)
                yield doc

    def _names(self, doc: Doc) -> list[Span] | None:
        """None where kbpir is to find them: nothing before it has looked for entities."""
        if self._linker.options.detect or not doc.has_annotation("ENT_IOB"):
            return None
        return [entity for entity in doc.ents if entity.label_ not in self._skip_labels]


def _add_entities(doc: Doc, linked: LinkedDocument) -> None:
    """A name that ends inside a token takes the whole token. Entities that no name overlaps stay."""
    labels = {(entity.start, entity.end): entity.label_ for entity in doc.ents}
    found: dict[tuple[int, int], Link] = {}
    for link in linked:
        if tokens := doc.char_span(link.start, link.end, alignment_mode="expand"):
            found.setdefault((tokens.start, tokens.end), link)
    spans = filter_spans(Span(doc, *bounds, labels.get(bounds, _LABEL)) for bounds in found)
    taken = {token.i for span in spans for token in span}
    doc.ents = [*spans, *(old for old in doc.ents if taken.isdisjoint(range(old.start, old.end)))]
    for span in spans:
        _annotate(span, found[span.start, span.end])


def _annotate(span: Span, link: Link) -> None:
    for token in span:
        token.ent_kb_id_ = NIL if link.entity is None else link.entity
    # Plain values, so that spaCy can store the document or send it to another process.
    span._.kbpir = msgspec.to_builtins(link)

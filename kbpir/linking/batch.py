"""Documents analysed together, and what a method answers for them."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from msgspec import Struct

from kbpir.documents import Mention
from kbpir.engines.protocol import Engine
from kbpir.options import LinkOptions
from kbpir.ragged import Array
from kbpir.text.stopwords import is_stop
from kbpir.text.tokens import join_texts

NIL = -1

Setting = TypeVar("Setting")
Derived = TypeVar("Derived")


class Batch:
    """Texts joined by line breaks and tokenised once. No answer may depend on a text's neighbours."""

    def __init__(self, engine: Engine, texts: Sequence[str]) -> None:
        self.engine = engine
        self.language = engine.manifest.language
        self.texts = texts
        # Text `i` starts at character `offsets[i]` and owns tokens `bounds[i]` up to `bounds[i + 1]`.
        self.tokens, self.offsets, self.bounds = join_texts(texts)
        self._derived: dict[object, Any] = {}

    def shared(self, derive: Callable[["Batch", Setting], Derived], setting: Setting) -> Derived:
        """`derive(self, setting)`, worked out once for all the stages that ask."""
        key = derive, id(setting)
        if key not in self._derived:
            self._derived[key] = derive(self, setting)
        return self._derived[key]

    @cached_property
    def token_texts(self) -> Array:
        """The number of the text that each token is in."""
        return np.repeat(np.arange(len(self.texts)), np.diff(self.bounds))

    @cached_property
    def is_stop(self) -> Array:
        return is_stop(self.tokens.terms, self.language)

    @cached_property
    def words(self) -> Array:
        """The index's WORD for each token."""
        terms, places = np.unique(self.tokens.terms, return_inverse=True)
        return self.engine.words(terms).take(places)


class Scored(Struct, frozen=True):
    """A candidate as a method sees it; `results.Candidate` describes the fields."""

    entity: int
    score: float
    routes: tuple[str, ...] = ()
    evidence: dict[str, float] | None = None
    context_words: tuple[str, ...] = ()


class Answer(Struct, frozen=True):
    entity: int
    """The winner's number, or NIL. The linker turns a winner that is no target into NIL."""
    score: float
    """Confidence in the final answer, from 0 to 1."""
    candidates: Sequence[Scored] = ()
    """Best first. Needed only with the `top` or `explain` option."""
    fullest_name: str = ""
    """A longer name for the same thing in the document, by which a NIL is clustered."""


Mentions = Sequence[Sequence[Mention]]
"""Per text of a batch, with offsets in that text."""

Method = Callable[[Batch, Mentions], list[list[Answer]]]
MethodMaker = Callable[[Engine, LinkOptions], Method]

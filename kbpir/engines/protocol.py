"""All that linking knows of an engine, and all that indexing knows of where an index is kept.

Every call takes a batch and answers in the same order. Keys, terms and entity numbers are NumPy arrays,
which may repeat values or be empty. Arrays that come back are the caller's own. Calls are thread-safe.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from kbpir.engines.manifest import Manifest
from kbpir.engines.schema import MAX_CONTEXTS, MAX_IN_LINKS, MAX_SENSES, MAX_TERMS, Label, Record
from kbpir.ragged import Array, Ragged


class TitleQuery(NamedTuple):
    """Finds the variants that hold all of `words` and have at most `noise` words more.

    "phrase" and "token" search titles, redirects and KB names and aliases for `content_words`, the first in
    order and adjacent. "phonetic" searches every name of the repository for `metaphone_codes`, in any order.
    """

    words: tuple[str, ...]
    mode: Literal["phrase", "token", "phonetic"]
    noise: int
    targets_only: bool = False
    limit: int = 50
    """In variants, ordered by entity number and then as `Tables.variants` lists them."""


class TitleHit(NamedTuple):
    entity: int
    noise: int
    from_kb: bool


class ContextQuery(NamedTuple):
    """A boosted OR of distinct terms, over some entities: each scores Σ weight × `posting_weights`."""

    terms: Array
    weights: Array
    """Integers, from `query_weights`."""
    entities: Array


class Engine(Protocol):
    @property
    def manifest(self) -> Manifest: ...

    def names(self, keys: Array) -> Array:
        """A NAME per key; zeros for an unknown one."""

    def senses(self, keys: Array, limit: int = MAX_SENSES) -> Ragged:
        """SENSE rows per key: by links; then stated, NEARLY_WHOLE and other evidence; then by entity."""

    def spellings(self, keys: Array) -> list[list[str]]:
        """The distinct spellings filed under each key."""

    def similar_names(self, names: Sequence[str], distance: int) -> list[list[str]]:
        """For each LNRM form, at least the index's LNRM forms within `distance` (1 or 2) character edits.

        These are proposals: there may be others among them, so the caller measures each.
        """

    def words(self, terms: Array) -> Array:
        """A WORD per term; zeros for an unknown one."""

    def entities(self, numbers: Array) -> Array:
        """An ENTITY per number."""

    def labels(self, numbers: Array) -> list[Label]: ...

    def records(self, numbers: Array) -> list[Record]: ...

    def numbers(self, ids: Sequence[str]) -> list[int | None]:
        """The target that has each id."""

    def vectors(self, numbers: Array, limit: int = MAX_TERMS) -> Ragged:
        """Postings per entity, in the order that its `indexed_text` first uses the terms."""

    def in_links(self, numbers: Array, limit: int = MAX_IN_LINKS) -> Ragged:
        """IN_LINK rows per entity."""

    def link_contexts(self, numbers: Array, limit: int = MAX_CONTEXTS) -> Ragged:
        """Rows of CONTEXT_TERMS terms, padded with 0: one for each of the entity's first `in_links`."""

    def search_titles(self, queries: Sequence[TitleQuery]) -> list[list[TitleHit]]:
        """An entity comes once for each of its variants that match."""

    def search_texts(self, queries: Sequence[Array], limit: int) -> list[Array]:
        """The first entities by number whose vector holds all of a query's terms; none for no terms."""

    def score_contexts(self, queries: Sequence[ContextQuery]) -> list[Array]:
        """An integer score for each of a query's entities."""

    def close(self) -> None: ...


class Store(Protocol):
    """The place that a `--index` location names."""

    @property
    def location(self) -> str:
        """Fit to print: it holds no credentials."""

    def version(self) -> str:
        """Cheap, and different after every build or update."""

    def open(self) -> tuple[Engine, Engine | None]:
        """The base and its overlay, as one consistent pair."""

    def writing(self) -> AbstractContextManager[Path]:
        """Keeps other writers out, and gives a work folder that outlasts a failure, for resuming."""

    def publish(self, tables: Path, jobs: int) -> None:
        """Swap in the folder of `Tables`, all or nothing, inside `writing`.

        It replaces the overlay if its manifest has `changes`, and otherwise both base and overlay.
        """

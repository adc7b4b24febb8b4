"""Deterministic coreference between a document's names, in sieves of falling precision."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from kbpir.linking.batch import Batch
from kbpir.linking.papers.acronyms import is_acronym
from kbpir.linking.papers.name_chunks import Chunk
from kbpir.text.folding import lnrm, words
from kbpir.text.stopwords import content_words

_MAX_ANTECEDENTS = 100
_ALIAS = re.compile(
    r"[,(\s]*(?:(?:also|better|formerly|now) )?(?:known as|called|a\.?k\.?a\.?)\s*(?:the )?[\"“]?"
)
_APPOSITION = re.compile(r", (?:the|or) ")

Pairs = Iterator[tuple[str, str]]


def coreferent_names(batch: Batch, chunks: Sequence[Chunk]) -> dict[str, list[str]]:
    """For each chunk's name, all the names of its entity."""
    names = list(dict.fromkeys(chunk.name for chunk in chunks))
    entities = {name: [name] for name in names}
    sieves = (
        _exact(names),
        _acronym(names, batch.language),
        _apposition(batch, chunks),
        _head_word(names, batch.language),
    )
    for sieve in sieves:
        for one, other in sieve:
            smaller, larger = sorted((entities[one], entities[other]), key=len)
            if smaller is not larger:
                larger += smaller
                entities.update(dict.fromkeys(smaller, larger))
    return entities


def _exact(names: Sequence[str]) -> Pairs:
    firsts: dict[str, str] = {}
    return ((name, firsts.setdefault(lnrm(name), name)) for name in names)


def _acronym(names: Sequence[str], language: str) -> Pairs:
    """With or without the initials of stop words: both "BE" and "BOE" may be "Bank of England"."""
    spelled: dict[str, str] = {}
    for name in names:
        for parts in (content_words(name, language), words(name)):
            if len(parts) > 1 and not is_acronym(name):
                spelled.setdefault("".join(part[0] for part in parts), name)
    return ((name, spelled[lnrm(name)]) for name in names if is_acronym(name) and lnrm(name) in spelled)


def _apposition(batch: Batch, chunks: Sequence[Chunk]) -> Pairs:
    """As in "X (Y)", "X, the Y," and "X, known as Y". A bare comma is as often a list or an address."""
    tokens = batch.tokens
    for one, other in pairwise(chunks):
        gap = re.sub(r"\s+", " ", tokens.text[tokens.ends[one.stop - 1] : tokens.starts[other.first]])
        end = tokens.ends[other.stop - 1]
        after = tokens.text[end : end + 2].strip(" ")[:1]
        if (
            (gap.strip() == "(" and after == ")")
            or (_APPOSITION.fullmatch(gap) and after in (",", "."))
            or _ALIAS.fullmatch(gap)
        ):
            yield one.name, other.name


def _head_word(names: Sequence[str], language: str) -> Pairs:
    """A name joins the first longer one that has its head and all its words: "Abbott", "Bud Abbott"."""
    by_head: dict[str, dict[str, set[str]]] = defaultdict(dict)
    for name in names:
        parts = words(name)
        head = parts[parts.index("of", 1) - 1] if "of" in parts[1:] else parts[-1]
        by_head[head][name] = set(content_words(name, language))
    for group in by_head.values():
        for name, parts_of_name in group.items():
            longer = (other for other in islice(group, _MAX_ANTECEDENTS) if parts_of_name < group[other])
            yield from ((name, other) for other in islice(longer, 1))

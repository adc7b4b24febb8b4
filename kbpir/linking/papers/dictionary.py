"""The dictionary and its flavours EXCT, LNRM and FUZZ (dictionary paper, 2.2 and 2.3)."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kbpir.engines.protocol import Engine
from kbpir.engines.schema import Evidence
from kbpir.linking.batch import Scored
from kbpir.options import Flavour
from kbpir.text.folding import form_code, lnrm
from kbpir.text.tokens import name_keys

MAX_FUZZ_DISTANCE = 2
"""In bytes of UTF-8, as the paper measures it."""

# An alias is to a KB entry what a redirect is to an article.
_TITLE = int(Evidence.TITLE | Evidence.REDIRECT | Evidence.ALIAS)
_FLAGS = {"c": _TITLE | int(Evidence.UNQUALIFIED), "d": int(Evidence.DISAMBIGUATION), "t": _TITLE}
_ANY_FLAG = _FLAGS["c"] | _FLAGS["d"]


class Sense(NamedTuple):
    """A SENSE row."""

    entity: int
    form: int
    links: int
    external_links: int
    evidence: int


class Association(NamedTuple):
    """A line of the paper's tables: w is x/y, and W is u/v."""

    entity: int
    flavour: Flavour
    evidence: int
    x: int
    y: int
    u: int
    v: int

    @property
    def score(self) -> float:
        return (self.x + self.u) / (self.y + self.v or 1)

    @property
    def flags(self) -> list[str]:
        return [flag for flag, bits in _FLAGS.items() if self.evidence & bits]

    def notation(self) -> str:
        """Such as "W:936/938 c d t w:756/758"."""
        external = [f"W:{self.u}/{self.v}"] if self.u else []
        internal = [f"w:{self.x}/{self.y}"] if self.x else []
        return " ".join([*external, *self.flags, *internal])

    def scored(self, explain: bool) -> Scored:
        figures = None
        if explain:
            counts = {"w": self.x, "w total": self.y, "W": self.u, "W total": self.v}
            figures = {name: float(count) for name, count in counts.items() if count}
            figures |= dict.fromkeys(self.flags, 1.0)
        return Scored(self.entity, self.score, (self.flavour,), figures)


def senses_of(engine: Engine, names: Sequence[str]) -> list[list[Sense]]:
    """Everything that the index files under each name's LNRM form."""
    found = engine.senses(name_keys(names))
    rows, offsets = list(map(Sense._make, found.values.tolist())), found.offsets.tolist()
    return [rows[offsets[place] : offsets[place + 1]] for place in range(len(names))]


def look_up(engine: Engine, names: Iterable[str], flavour: Flavour) -> dict[str, list[Association]]:
    """Each name's associations, the highest score first. "cascade" is EXCT or, where that misses, LNRM."""
    distinct = list(dict.fromkeys(names))
    if flavour == "fuzz":
        return _fuzz(engine, distinct)
    found = {}
    for name, senses in zip(distinct, senses_of(engine, distinct), strict=True):
        form = form_code(name)
        exact = [] if flavour == "lnrm" else _merge((s for s in senses if s.form == form), "exct")
        if exact or flavour == "exct":
            found[name] = exact
        else:
            found[name] = _merge((s for s in senses if s.form != form), "lnrm")
    return found


def _fuzz(engine: Engine, names: Sequence[str]) -> dict[str, list[Association]]:
    from rapidfuzz.distance import Levenshtein

    found: dict[str, list[Association]] = {}
    forms = {name: lnrm(name) for name in names}
    for distance in range(1, MAX_FUZZ_DISTANCE + 1):
        pending = sorted({form for form in forms.values() if form and not found.get(form)})
        # An edit of a character is at least an edit of a byte, so the proposals miss no key this near.
        nearest = [
            [
                key
                for key in set(keys)
                if key and Levenshtein.distance(form.encode(), key.encode()) == distance
            ]
            for form, keys in zip(pending, engine.similar_names(pending, distance), strict=True)
        ]
        senses = iter(senses_of(engine, [key for keys in nearest for key in keys]))
        for form, keys in zip(pending, nearest, strict=True):
            found[form] = _merge([sense for _ in keys for sense in next(senses)], "fuzz")
    return {name: found.get(form, []) for name, form in forms.items()}


def _merge(senses: Iterable[Sense], flavour: Flavour) -> list[Association]:
    """A flag is set if any key sets it; a/b and c/d give (a + c)/(b + d)."""
    merged: dict[int, tuple[int, int, int]] = {}
    y = v = 0
    for entity, _, links, external_links, evidence in senses:
        if links or external_links or evidence & _ANY_FLAG:
            bits, x, u = merged.get(entity, (0, 0, 0))
            merged[entity] = (bits | evidence, x + links, u + external_links)
            y += links
            v += external_links
    found = [Association(entity, flavour, bits, x, y, u, v) for entity, (bits, x, u) in merged.items()]
    return sorted(found, key=lambda association: (-association.x - association.u, association.entity))

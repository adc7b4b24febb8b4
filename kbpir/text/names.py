"""The parts of names: qualifiers, legal suffixes, personal names."""

import re

from kbpir.text.folding import lnrm

_LEGAL_FORMS = frozenset(
    """ab ag as asa bv co company corp corporation gmbh inc incorporated kg kk limited llc llp lp
    ltd ltda nv oy oyj plc pte pty pvt sa sarl sas se spa srl""".split()
)
# These are also everyday words, so they count only as legal forms are written: "SpA", "S.p.A.".
_WORDLIKE_LEGAL_FORMS = frozenset(("As", "as", "Spa", "spa", "Se", "se", "Sa", "sa"))
_SPELLED_OUT = {"Ltd": "Limited", "Inc": "Incorporated", "Corp": "Corporation", "Co": "Company"}
_OTHER_LEGAL_FORMS = {
    one.lower(): other for pair in _SPELLED_OUT.items() for one, other in (pair, pair[::-1])
}
_GENERATIONS = frozenset(("jr", "sr", "ii", "iii", "iv", "junior", "senior"))
PARTICLES = frozenset("""al bin da de del della den der di dos du el ibn la le ten ter van von zu""".split())
HONORIFICS = frozenset(
    """admiral bishop captain chairman chancellor coach colonel dame doctor dr general gov governor judge
    justice lady lord madam mayor minister miss mr mrs ms officer pope president prof professor rep
    representative rev saint secretary sen senator sheikh sir spokesman spokeswoman st""".split()
)
_MOST_ACRONYM_WORDS = 10
_TURNED = re.compile(r"([^,]+), *([^,]+)")


def unqualified(title: str) -> str:
    """ "Mercury (planet)" gives "Mercury"."""
    return (title.rpartition(" (")[0] or title) if title.endswith(")") else title


def without_legal_form(name: str) -> str:
    """ "Acme Tools & Co., Ltd." gives "Acme Tools"."""
    parts = name.split()
    while len(parts) > 1 and lnrm(parts[-1]) in _LEGAL_FORMS and parts[-1] not in _WORDLIKE_LEGAL_FORMS:
        parts.pop()
        if len(parts) > 1 and parts[-1].lower() in ("&", "and"):
            parts.pop()
    return " ".join(parts).rstrip(",") if len(parts) <= name.count(" ") else name


def with_other_legal_form(name: str) -> str | None:
    """ "Acme Ltd" gives "Acme Limited", and the reverse."""
    head, _, last = name.rpartition(" ")
    other = _OTHER_LEGAL_FORMS.get(lnrm(last))
    return f"{head} {other}" if head and other else None


def turned_round(name: str) -> str | None:
    """ "Smith, John" gives "John Smith"."""
    match = _TURNED.fullmatch(name)
    if match is None or lnrm(match[2]) in _GENERATIONS or lnrm(match[2]) in _LEGAL_FORMS:
        return None
    return f"{match[2]} {match[1]}"


def personal_parts(name: str) -> list[str]:
    """The words of what could be a person's name, less "Jr." and the like; none for any other name."""
    parts = name.partition(",")[0].split()
    if len(parts) > 2 and lnrm(parts[-1]) in _GENERATIONS:
        parts.pop()
    is_name = 2 <= len(parts) <= 5 and all(part[0].isupper() or part in PARTICLES for part in parts[:-1])
    return parts if is_name and parts[-1][0].isalpha() and not parts[-1].islower() else []


def acronyms(name: str) -> list[str]:
    """ "Department of Energy" gives "DE" and "DoE". In lower case, long words count as capitalised."""
    parts = name.replace("-", " ").split()
    if not 2 <= len(parts) <= _MOST_ACRONYM_WORDS:
        return []
    chosen = [part[0] for part in parts if part[0].isupper() or (name.islower() and len(part) > 3)]
    every = "".join([part[0] for part in parts])
    return [every] if len(chosen) in (0, 1, len(parts)) else ["".join(chosen), every]

"""How a language inflects its names, as a wiki's own links show: "cromosomi" leads to "Cromosoma"."""

from collections import Counter
from collections.abc import Iterable
from operator import itemgetter

from rapidfuzz.distance import Prefix

from kbpir.text.folding import words

Endings = dict[str, dict[str, float]]
"""For a word's ending, what titles have in its place, and for what share of such words.

Many languages leave names alone, so the endings of capitalised ones are kept apart, marked with _NAME.
"""

_NAME = "^"
_LONGEST_ENDING, _SHORTEST_STEM, _LETTERS_OF_CONTEXT = 4, 3, 2
_LEAST_EXAMPLES, _MOST_RULES = 3, 600
_LEAST_CHANCE = 0.01
_GAIN_BY_CONTEXT = 1.5
_MOST_WORDS, _MOST_FORMS = 4, 12
# For an index with few links or none: the commonest changes to a common noun in the Latin alphabet.
_COMMON_ENDINGS: Endings = {
    said: dict.fromkeys(titled, 0.05)
    for said, titled in {
        "al": ("", "e"), "e": ("", "a"), "en": ("", "e"), "es": ("",), "i": ("a", "e", "o"), "ic": ("", "y"),
        "ical": ("ic", "y"), "s": ("",),
    }.items()
}  # fmt: skip


def learn_endings(links: Iterable[tuple[str, str]]) -> Endings:
    """From anchors and the titles that they lead to. Each distinct pair of words counts once."""
    pairs = {(_mark(anchor), *pair) for anchor, title in links for pair in _word_pairs(anchor, title)}
    seen = Counter(mark + ending for mark, said, _ in pairs for ending in _endings_of(said))
    changes: Counter[tuple[str, str, str]] = Counter()
    for mark, said, titled in pairs:
        if said != titled:
            stem = Prefix.similarity(said, titled)
            cuts = range(max(stem - _LETTERS_OF_CONTEXT, 1), min(stem + 1, len(said)))
            changes.update((mark, said[cut:], titled[cut:]) for cut in cuts)
    chances = {
        (mark, said, titled): count / (seen[mark + said] + 2)
        for (mark, said, titled), count in changes.items()
        if count >= _LEAST_EXAMPLES
    }

    def is_telling(mark: str, said: str, titled: str) -> bool:
        """A longer rule must say more than the shorter one within it."""
        shorter = chances.get((mark, said[1:], titled[1:]), 0) if said[0] == titled[:1] else 0
        return chances[mark, said, titled] > max(_LEAST_CHANCE, _GAIN_BY_CONTEXT * shorter)

    rules = sorted((rule for rule in chances if is_telling(*rule)), key=lambda it: (-changes[it], it))
    endings: Endings = {}
    for mark, said, titled in sorted(rules[:_MOST_RULES]):
        endings.setdefault(mark + said, {})[titled] = round(chances[mark, said, titled], 3)
    return endings


def plain_forms(name: str, endings: Endings) -> list[tuple[str, float]]:
    """The likeliest titles that the name is an inflection of, folded, with their chances."""
    said, forms = words(name), [("", 1.0)]
    if len(said) > _MOST_WORDS:
        return []
    for word in said:
        options = _plain_words(word, _mark(name), endings).items()
        # Words agree with each other, so a second change is not as unlikely as the first.
        forms = [
            (f"{start} {plain}", min(so_far, chance) * (1 if 1 in (so_far, chance) else 0.5))
            for start, so_far in forms
            for plain, chance in options
        ]
        forms = sorted(forms, key=itemgetter(1), reverse=True)[: _MOST_FORMS + 1]
    return [(form[1:], chance) for form, chance in forms[1:] if chance > _LEAST_CHANCE]


def _plain_words(word: str, mark: str, endings: Endings) -> dict[str, float]:
    options = {word: 1.0}
    for ending in _endings_of(word) if len(word) > _SHORTEST_STEM else ():
        for titled, chance in (endings.get(mark + ending) or _COMMON_ENDINGS.get(mark + ending, {})).items():
            if len(plain := word[: -len(ending)] + titled) >= _SHORTEST_STEM:
                options[plain] = max(options.get(plain, 0), chance)
    return options


def _mark(name: str) -> str:
    return _NAME if name[:1].isupper() else ""


def _endings_of(word: str) -> list[str]:
    return [word[-size:] for size in range(1, min(_LONGEST_ENDING + _LETTERS_OF_CONTEXT + 1, len(word)))]


def _word_pairs(anchor: str, title: str) -> list[tuple[str, str]]:
    """None, unless the anchor is the title word for word, but for endings."""
    said, titled = words(anchor), words(title)
    pairs = list(zip(said, titled, strict=True)) if len(said) == len(titled) else []
    for one, other in pairs:
        if one != other:
            stem = Prefix.similarity(one, other)
            if stem < _SHORTEST_STEM or max(len(one), len(other)) - stem > _LONGEST_ENDING:
                return []
    return [pair for pair in pairs if len(pair[0]) > _SHORTEST_STEM and (pair[0] + pair[1]).isalpha()]

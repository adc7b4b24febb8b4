"""Makes encyclopedia prose more like other writing: shorter, careless with case, and brief with names."""

import re
from collections.abc import Callable, Container, Iterator
from random import Random

from kbpir.documents import Mention
from kbpir.text.names import acronyms, personal_parts
from kbpir.training.labelled import Labelled

_SENTENCE_END = re.compile(r"(?<=[a-z0-9)\"”][.!?])(?<!Mr\.)(?<!Dr\.)(?<!St\.)(?<!Mrs\.) +(?=[\"“A-Z])|\n+")
_CAPITALISED_RUN = re.compile(r"\b[A-Z][\w-]*(?: [A-Z][\w-]*)*")
_WORD = re.compile(r"\b[a-z]{4,}")


def sentences(labelled: Labelled) -> Iterator[Labelled]:
    """No sentence ends inside a mention."""
    start, spans = 0, labelled.spans()
    for end in _SENTENCE_END.finditer(labelled.text):
        if not any(first < end.end() and end.start() < last for first, last in spans):
            yield labelled.excerpt(start, end.start())
            start = end.end()
    yield labelled.excerpt(start, len(labelled.text))


def random_excerpt(page: Labelled, size: int, random: Random) -> Labelled:
    """Whole lines, about `size` characters of them, around one of the mentions."""
    place = random.choice(page.mentions).start or 0
    start = page.text.rfind("\n", 0, max(place - random.randrange(size), 0)) + 1
    end = page.text.find("\n", max(place, start + size))
    return page.excerpt(start, len(page.text) if end < 0 else end)


def recased(labelled: Labelled, change: Callable[[str], str]) -> Labelled:
    text = change(labelled.text)
    if len(text) != len(labelled.text):
        return labelled
    mentions = [Mention(text[start:end], start, end) for start, end in labelled.spans()]
    return Labelled(text, mentions, labelled.entities, labelled.cased or labelled.text)


def headline_case(text: str) -> str:
    return _WORD.sub(lambda word: word[0].capitalize(), text)


def sentence_case(text: str) -> str:
    return text[:1] + text[1:].lower()


def patchy_case(random: Random) -> Callable[[str], str]:
    """Some names keep their capitals and some lose them, as in a hasty message."""
    return lambda text: _CAPITALISED_RUN.sub(
        lambda run: run[0].lower() if random.random() < 0.5 else run[0], text
    )


def with_implied_mentions(labelled: Labelled, known: dict[str, int], people: Container[int]) -> Labelled:
    """Adds what an encyclopedia leaves unlinked: repeats of a name, and its surname or acronym.

    `known` has names that are not linked at all, such as the page's own.
    """
    meanings: dict[str, set[int]] = {}
    for name, entity in [
        *known.items(),
        *zip((m.name for m in labelled.mentions), labelled.entities, strict=True),
    ]:
        surname = personal_parts(name)[-1:] if entity in people else []
        for short in (name, *surname, *(a for a in acronyms(name) if len(a) > 2 and a.isupper())):
            meanings.setdefault(short, set()).add(entity)
    taken = bytearray(len(labelled.text))
    for start, end in labelled.spans():
        taken[start:end] = b"\x01" * (end - start)
    mentions, entities = list(labelled.mentions), list(labelled.entities)
    for run in _CAPITALISED_RUN.finditer(labelled.text):
        if len(meant := meanings.get(run[0], ())) == 1 and taken.find(1, *run.span()) < 0:
            mentions.append(Mention(run[0], *run.span()))
            entities += meant
    return Labelled(labelled.text, mentions, entities)


def with_casual_names(labelled: Labelled, people: Container[int], share: float, random: Random) -> Labelled:
    """A share of the people go by one of their names or with a title, and a few names are mistyped."""
    pieces, mentions, entities, reached, shift = [], [], [], 0, 0
    for (start, end), entity in sorted(zip(labelled.spans(), labelled.entities, strict=True)):
        if start < reached:
            continue
        name, before = labelled.text[start:end], ""
        parts = personal_parts(name) if entity in people else []
        if parts and random.random() < share:
            name = random.choices([parts[-1], parts[0], f"{parts[0][0]}. {parts[-1]}", name], [12, 2, 1, 2])[
                0
            ]
            title = (
                random.choice(["Mr ", "Dr. ", "President ", "Professor "]) if random.random() < 0.15 else ""
            )
            before, name = ("", title + name) if random.random() < 0.3 else (title, name)
        elif len(name) > 6 and random.random() < share / 20:
            name = _mistyped(name, random)
        pieces += [labelled.text[reached:start], before, name]
        mentions.append(Mention(name, start + shift + len(before), start + shift + len(before) + len(name)))
        entities.append(entity)
        reached, shift = end, shift + len(before) + len(name) - (end - start)
    return Labelled("".join(pieces) + labelled.text[reached:], mentions, entities)


def as_results(labelled: Labelled, random: Random) -> Labelled:
    """Its names alone, between numbers, as in a table of scores."""
    text, mentions, entities = "", [], []
    columns = random.choice(
        [[" {} ", " {}\n"], [" {} {} {}\n"], [" (", ") {}.{}\n{}. "], [" beat ", " {}-{}\n"], [", "]]
    )
    for mention, entity in zip(labelled.mentions, labelled.entities, strict=True):
        if mention.name[:1].isupper():
            after = columns[len(mentions) % len(columns)].format(*random.sample(range(40), 3))
            mentions.append(Mention(mention.name, len(text), len(text) + len(mention.name)))
            entities.append(entity)
            text += mention.name + after
    return Labelled(text, mentions, entities)


def _mistyped(name: str, random: Random) -> str:
    place = random.randrange(1, len(name) - 2)
    first, second = name[place : place + 2]
    typed = random.choice([second, second + first, first * 2 + second, random.choice("aeiou") + second])
    return name[:place] + typed + name[place + 2 :]

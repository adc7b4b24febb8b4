"""Makes encyclopedia prose more like other writing: shorter, careless with case, and brief with names."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from itertools import cycle, islice
from random import Random
from string import capwords

from unidecode import unidecode

from kbpir.documents import Mention
from kbpir.linking.ranker.rewrites import respellings
from kbpir.text.names import acronyms, personal_parts
from kbpir.training.labelled import Labelled

_SENTENCE_END = re.compile(r"(?<=[a-z0-9)\"”][.!?])(?<!Mr\.)(?<!Dr\.)(?<!St\.)(?<!Mrs\.) +(?=[\"“A-Z])|\n+")
_CAPITALISED_RUN = re.compile(r"\b[A-ZÀ-ÞŁŠŽ][\w-]*(?: [A-ZÀ-ÞŁŠŽ][\w-]*)*")
_DESCRIPTION = re.compile(r"(?<=[a-z,] )(?:[A-Z][\w.-]*[^\W\d] )+$")
_TITLES = ("Mr", "Mrs.", "Dr.", "President", "Professor", "US President", "Prime Minister", "General", "Sir")
_DATELINE_ENDS = (" (AP) -- ", " - ", ", March 3 - ", " 1999-05-21\n")
_RESULT_LAYOUTS = (
    [" {} ", " {}\n"],
    [" {} {} {}\n"],
    [" (", ") {}.{}\n{}. "],
    [" beat ", " {}-{}\n"],
    [", "],
)
_SUBJECTS = ("He", "She", "It", "They", "he", "she", "it", "they", "which")
_SUBJECT = re.compile(rf"(?<=\s)(?:{'|'.join(_SUBJECTS)})(?= [a-z])")
_RESPELLED_SHARE = 0.2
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


def opening(page: Labelled, size: int) -> Labelled:
    """Whole lines, as far as the first that ends after `size` characters."""
    end = page.text.find("\n", size)
    return page.excerpt(0, len(page.text) if end < 0 else end)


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


def with_implied_mentions(
    labelled: Labelled, known: dict[str, int], people: Container[int], teams: Container[int]
) -> Labelled:
    """Adds what an encyclopedia leaves unlinked: repeats of a name, and its surname, nickname or acronym.

    `known` has names that are not linked at all, such as the page's own.
    """
    meanings: dict[str, set[int]] = {}
    for name, entity in [
        *known.items(),
        *zip((m.name for m in labelled.mentions), labelled.entities, strict=True),
    ]:
        surname = personal_parts(name)[-1:] if entity in people else []
        nicknames = name.split(maxsplit=1)[1:] + name.split()[2:] if entity in teams else []
        plurals = [nickname for nickname in nicknames if nickname.endswith(("s", "x"))]
        for short in (name, *surname, *plurals, *(a for a in acronyms(name) if len(a) > 2 and a.isupper())):
            meanings.setdefault(short, set()).add(entity)
    return with_meanings(labelled, {name: meant.pop() for name, meant in meanings.items() if len(meant) == 1})


def unmarked_names(labelled: Labelled) -> list[Mention]:
    taken = bytearray(len(labelled.text))
    for start, end in labelled.spans():
        taken[start:end] = b"\x01" * (end - start)
    runs = _CAPITALISED_RUN.finditer(labelled.text)
    return [Mention(run[0], *run.span()) for run in runs if taken.find(1, *run.span()) < 0]


def with_meanings(labelled: Labelled, meanings: dict[str, int]) -> Labelled:
    added = [mention for mention in unmarked_names(labelled) if mention.name in meanings]
    entities = [meanings[mention.name] for mention in added]
    return Labelled(labelled.text, labelled.mentions + added, labelled.entities + entities)


def renamed(labelled: Labelled, rename: Callable[[str, int], tuple[str, str, int]]) -> Labelled:
    """`rename` takes a name and its entity, and gives what goes before the new name, that, and its entity."""
    text, mentions, entities, reached = "", [], [], 0
    for (start, end), entity in sorted(zip(labelled.spans(), labelled.entities, strict=True)):
        if start >= reached:
            before, name, meant = rename(labelled.text[start:end], entity)
            text += labelled.text[reached:start] + before + name
            mentions.append(Mention(name, len(text) - len(name), len(text)))
            entities.append(meant)
            reached = end
    return Labelled(text + labelled.text[reached:], mentions, entities)


def with_casual_names(
    labelled: Labelled, people: Container[int], share: float, titled_mentions: bool, random: Random
) -> Labelled:
    """A share of the people go by one name or with a title, and a few names are respelled or mistyped."""

    def rename(name: str, entity: int) -> tuple[str, str, int]:
        name = (unidecode(name).strip() or name) if random.random() < share and name < "\u2e80" else name
        if random.random() < _RESPELLED_SHARE and (others := respellings(name.lower())):
            name = capwords(random.choice(others))
        parts = personal_parts(name) if entity in people else []
        if not parts or random.random() >= share:
            return (
                "",
                _mistyped(name, random) if len(name) > 6 and random.random() < share / 15 else name,
                entity,
            )
        (name,) = random.choices([parts[-1], parts[0], f"{parts[0][0]}. {parts[-1]}", name], [12, 2, 1, 4])
        title = random.choice(_TITLES) + " " if random.random() < (0.6 if " " in name else 0.25) else ""
        return (
            ("", title + name, entity) if titled_mentions and random.random() < 0.5 else (title, name, entity)
        )

    return renamed(labelled, rename)


def with_short_company_names(labelled: Labelled, companies: Container[int], random: Random) -> Labelled:
    """Some go by their first word alone. The others return under it, in place of a later pronoun."""
    mentions, entities, short = list(labelled.mentions), list(labelled.entities), {}
    for mention, entity in zip(labelled.mentions, labelled.entities, strict=True):
        if entity not in companies or entity in short or not 0 < mention.name.count(" ") <= 3:
            continue
        short[entity] = mention.name.split()[0], random.random() < 0.25
        for subject in islice(_SUBJECT.finditer(labelled.text, mention.end or 0), random.randint(1, 2)):
            mentions.append(Mention(subject[0], *subject.span()))
            entities.append(entity)

    def rename(name: str, entity: int) -> tuple[str, str, int]:
        word, is_always = short.get(entity, (name, False))
        return "", word if is_always or name in _SUBJECTS else name, entity

    return renamed(Labelled(labelled.text, mentions, entities), rename)


def with_appositions(labelled: Labelled, facts: Mapping[int, list[str]], random: Random) -> Labelled:
    """A few words of what they are go before these entities' first mentions, as in a news story."""
    left = dict(facts)

    def rename(name: str, entity: int) -> tuple[str, str, int]:
        words = left.pop(entity, [])
        drawn = random.sample(words, min(len(words), random.randint(1, 3)))
        return f"the {' '.join(drawn)} " if drawn else "", name, entity

    return renamed(labelled, rename)


def with_dateline(labelled: Labelled, places: Container[int], random: Random) -> Labelled:
    """One of its places, in capitals, opens it as in a wire story."""
    named = [(m.name, e) for m, e in zip(labelled.mentions, labelled.entities, strict=True) if e in places]
    if not named:
        return labelled
    name, entity = random.choice(named)
    name = name.partition(",")[0].upper()
    opening = Labelled(name + random.choice(_DATELINE_ENDS), [Mention(name, 0, len(name))], [entity])
    return opening.followed_by(labelled)


def with_descriptions(labelled: Labelled, described: Container[int]) -> Labelled:
    """Takes the capitalised words before these entities' names into the mention, as some taggers do."""
    mentions, reached = [], 0
    for mention, entity in zip(labelled.mentions, labelled.entities, strict=True):
        start, end = mention.start or 0, mention.end or 0
        before = (
            _DESCRIPTION.search(labelled.text, max(start - 40, reached), start)
            if entity in described
            else None
        )
        start, reached = before.start() if before else start, end
        mentions.append(Mention(labelled.text[start:end], start, end))
    return labelled._replace(mentions=mentions)


def as_results(named: Sequence[tuple[str, int]], random: Random) -> Labelled:
    """Names and their entities between numbers, as in a table of scores."""
    columns = cycle(random.choice(_RESULT_LAYOUTS))
    return _strung(named, (column.format(*random.sample(range(40), 3)) for column in columns))


def as_enumeration(named: Sequence[tuple[str, int]], random: Random) -> Labelled:
    return _strung(named, [*[", "] * (len(named) - 2), random.choice([" and ", ", and ", ", "]), "."])


def _strung(named: Sequence[tuple[str, int]], separators: Iterable[str]) -> Labelled:
    text, mentions = "", []
    for (name, _), after in zip(named, separators, strict=False):
        mentions.append(Mention(name, len(text), len(text) + len(name)))
        text += name + after
    return Labelled(text, mentions, [entity for _, entity in named])


def _mistyped(name: str, random: Random) -> str:
    place = random.randrange(1, len(name) - 2)
    first, second = name[place], name[place + 1]
    typed = random.choice([second, second + first, first * 2 + second, random.choice("aeiou") + second])
    return name[:place] + typed + name[place + 2 :]

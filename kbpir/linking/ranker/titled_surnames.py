"""After "Emma Seliford", "Ms Seliford" is asked for as "Seliford", with the title as its context."""

from kbpir.documents import Mention
from kbpir.engines.protocol import Engine
from kbpir.text.names import HONORIFICS
from kbpir.text.tokens import name_keys

# These begin the names of many places and companies.
_PERSONAL_TITLES = HONORIFICS - {"general", "saint", "st"}


def without_titles(engine: Engine, listed: list[tuple[int, Mention]]) -> list[tuple[int, Mention]]:
    """For mentions with the numbers of their texts. A known name, such as "Dr Pepper", is kept."""
    titled, surnames = [], set()
    for place, (text, mention) in enumerate(listed):
        first, _, rest = mention.name.partition(" ")
        if rest and " " not in rest and first.rstrip(".").lower() in _PERSONAL_TITLES:
            titled.append((place, text, rest))
        elif rest:
            surnames.add((text, rest.rpartition(" ")[2]))
    titled = [(place, text, surname) for place, text, surname in titled if (text, surname) in surnames]
    if not titled:
        return listed
    bare, known = list(listed), engine.names(name_keys([listed[place][1].name for place, _, _ in titled]))
    for (place, text, surname), senses in zip(titled, known["senses"].tolist(), strict=True):
        if not senses:
            end = listed[place][1].end
            bare[place] = text, Mention(surname, end and end - len(surname), end)
    return bare

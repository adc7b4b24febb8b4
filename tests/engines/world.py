"""A small wiki and KB with everything that an engine could get wrong."""

import random

from tests.wikis import write_dump, write_jsonl

NAMESAKES = 90
HUB_LINKS = 150
LONG_NAME = "Llanfair" * 12 + "gogogoch"
SYNTAX_NAMES = ["AND", "C++", "*", 'a:b"', "OR NOT", "x\\y/z", "_id", "a.b", "{}"]


def made_up_words(count, seed=0):
    pick = random.Random(seed)
    return list(
        dict.fromkeys("".join(pick.choices("bcdfghklmnprstvz", k=4)) + "o" for _ in range(2 * count))
    )[:count]


VOCABULARY = made_up_words(3000)

ENTRIES = [
    {
        "id": "Q1",
        "name": "Mara Quill",
        "aliases": ["Captain Quill"],
        "description": "A ferry captain of the strait.",
        "type": "person",
        "popularity": 2.5,
        "zone": "north",
        "city.name": "Saltmarsh",
        "born": "1971",
    },
    {"id": "Q2", "name": "Saltmarsh", "wikipedia": "Saltmarsh", "description": "A harbour town."},
    {"id": "Q3", "name": "Bank of the Strait", "description": "A bank that lends money. Money, money."},
    {"id": "long-" + "é" * 600, "name": LONG_NAME, "description": "word" * 20_000},
    *(
        {"id": f"S{number}", "name": name, "description": "Syntax."}
        for number, name in enumerate(SYNTAX_NAMES)
    ),
]


def pages():
    pick = random.Random(1)
    found = {
        "Saltmarsh": "{{Infobox town|river=Wend|mayor=Idris Vane}}'''Saltmarsh''' is a ferry port.",
        "Salt Marsh Town": "#REDIRECT [[Saltmarsh]]",
        "Strait Bank": "A sandbank in the strait, near [[Saltmarsh]] and [[Nowhere]].",
        "Mercury (planet)": "'''Mercury''' is the planet nearest the sun.",
        "Mercury (element)": "'''Mercury''' is a liquid metal.",
        "Mercury": "Either:\n* [[Mercury (planet)]]\n* [[Mercury (element)]]\n{{disambiguation}}",
        "東京": "東京は日本の首都。Москва и Zürich. Достопримечательности достопримечательностями.",
        "Lexicon": " ".join(VOCABULARY * 3),
        **{
            f"Ab{word}": "Short."
            for word in (a + b for a in "abcdefghijklmnopqrstuvwxyz" for b in "abcdefghijklmnopqrstuvwx")
        },
    }
    for number, surname in enumerate(made_up_words(HUB_LINKS, 2)):
        text = " ".join(pick.choices(VOCABULARY[:200], k=pick.randint(5, 60)))
        name = f"John {surname.title()}" if number < NAMESAKES else f"Isle {surname.title()}"
        found[name] = f"{text} sailed from [[Saltmarsh]] to meet [[{name}|John]] {text}"
    found["Johns"] = " ".join(f"[[{name}|John]] waved." for name in found if name.startswith("John "))
    return found


def write_world(folder, entries=ENTRIES):
    return [write_dump(folder / "wiki.xml", pages()), write_jsonl(folder / "kb.jsonl", entries)]


def write_kb(path, **names):
    """Each keyword is an id, and its value the entry's name."""
    return write_jsonl(path, [{"id": key, "name": name} for key, name in names.items()])


def answer(linker, name):
    return linker.link(f"We met {name} there.", [name], method="dictionary").mentions[0].entity

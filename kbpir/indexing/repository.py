"""The name repository of both papers: the names that each page and each KB entry gives its entity.

Anchors and disambiguation pages name other entities than their own, so they are added after redirects are
resolved, in `dictionary`.
"""

from collections.abc import Iterable, Iterator

from kbpir.engines.schema import Category, Evidence
from kbpir.indexing.guessed_names import guess_names
from kbpir.sources.records import Entry, Page
from kbpir.text.names import unqualified

Name = tuple[str, int]

# Plain integers: arithmetic on flags is slow, and this runs for every page.
_TITLE, _REDIRECT, _UNQUALIFIED = int(Evidence.TITLE), int(Evidence.REDIRECT), int(Evidence.UNQUALIFIED)
_BOLD, _INFOBOX, _ALIAS = int(Evidence.BOLD), int(Evidence.INFOBOX), int(Evidence.ALIAS)
_SHORTENED, _FROM_KB = int(Evidence.SHORTENED), int(Evidence.FROM_KB)
_NAME_FACTS = frozenset(
    """abbreviation acronym alias birthname fullname name nativename nickname officialname
    othernames""".split()
)
_LONGEST_FACT_NAME = 80


def page_names(page: Page, category: Category) -> Iterator[Name]:
    plain = unqualified(page.title)
    yield page.title, _REDIRECT if page.redirect else _TITLE
    if plain != page.title:
        yield plain, _UNQUALIFIED
    if page.redirect or page.is_disambiguation:
        return
    yield from ((name, _BOLD) for name in page.bold_names)
    yield from ((name, _INFOBOX) for name in page.infobox_names)
    yield from guess_names(plain, category, from_kb=False)


def entry_names(entry: Entry, category: Category) -> Iterable[Name]:
    plain = unqualified(entry.name)
    names = [(entry.name, _TITLE), *guess_names(plain, category, from_kb=True)]
    if plain != entry.name:
        names.append((plain, _UNQUALIFIED))
    for alias in entry.aliases:
        names.append((alias, _ALIAS))
        names += (guess for guess in guess_names(alias, category, from_kb=True) if guess[1] == _SHORTENED)
    for fact, value in entry.facts.items():
        if fact.replace("_", "").lower() in _NAME_FACTS and 0 < len(value) <= _LONGEST_FACT_NAME:
            names.append((value, _INFOBOX))
    return ((name, evidence | _FROM_KB) for name, evidence in names)

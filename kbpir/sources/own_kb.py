"""A user's own knowledge base: a table with an entry per row."""

from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from pathlib import Path

from kbpir.files.paths import content_suffix
from kbpir.files.rows import Row, as_text, column_key, strictly
from kbpir.files.streams import Reading
from kbpir.files.tables import read_table
from kbpir.sources import cells
from kbpir.sources.records import Columns, Entry, Skipped
from kbpir.text.folding import tidy

_OPTIONS = {
    "id": "--id-column",
    "name": "--name-column",
    "aliases": "--alias-column",
    "description": "--description-column",
    "type": "--type-column",
    "wikipedia": "--wikipedia-column",
    "popularity": "--popularity-column",
}
_REQUIRED = ("id", "name")
_FACTS = "facts"


def read_own_kb(path: Path, columns: Columns) -> Iterator[Entry | Skipped]:
    chosen = {role: _as_tuple(getattr(columns, role)) for role in _OPTIONS}
    chosen |= {role: chosen[role] or (role,) for role in _REQUIRED}
    wanted = {column: _OPTIONS[role] for role in chosen for column in chosen[role]}
    # Each object of a JSON Lines file may have fields of its own.
    roles_of = lru_cache(256)(partial(_roles, chosen))
    popularities = cells.Popularities()
    rows = read_table(path, content_suffix(path), wanted, Reading(columns.encoding, columns.sheet))
    for row in strictly(rows):
        if row.values:
            yield _entry(row, roles_of(tuple(row.values)), popularities)


def _as_tuple(columns: str | Iterable[str] | None) -> tuple[str, ...]:
    return (columns,) if isinstance(columns, str) else tuple(columns or ())


def _roles(chosen: dict[str, tuple[str, ...]], found: tuple[str, ...]) -> dict[str, list[str]]:
    """The columns that play each role. Those that play none are facts."""
    claimed = {column_key(column) for columns in chosen.values() for column in columns}
    roles = {}
    for role, columns in chosen.items():
        keys = [column_key(column) for column in columns] or {role} - claimed
        roles[role] = [column for key in keys for column in found if column_key(column) == key]
    roles[_FACTS] = [column for column in found if not any(column in used for used in roles.values())]
    return roles


def _entry(row: Row, roles: dict[str, list[str]], popularities: cells.Popularities) -> Entry | Skipped:
    values = row.values

    def joined(role: str, separator: str = " ") -> str:
        return separator.join([text for column in roles[role] if (text := as_text(values[column]))])

    identifier, name = cells.identifier(joined("id"), row), tidy(joined("name"))
    if not identifier or not name:
        return Skipped(row.place, "no name" if identifier else "no id")
    aliases = [tidy(alias) for column in roles["aliases"] for alias in cells.names(values[column])]
    return Entry(
        id=identifier,
        name=name,
        aliases=tuple(dict.fromkeys(filter(None, aliases))),
        description=joined("description", "\n"),
        type=joined("type"),
        wikipedia=cells.article_title(joined("wikipedia")),
        popularity=popularities.read(joined("popularity"), row),
        facts={column: text for column in roles[_FACTS] if (text := as_text(values[column]))},
        place=row.place,
    )

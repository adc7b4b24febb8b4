"""A user's own knowledge base: a table with an entry per row."""

from collections.abc import Iterator
from functools import lru_cache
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
    wanted = {
        column: option
        for role, option in _OPTIONS.items()
        for column in _chosen(columns, role) or ([role] if role in _REQUIRED else [])
    }
    popularities = cells.Popularities()
    for row in strictly(
        read_table(path, content_suffix(path), wanted, Reading(columns.encoding, columns.sheet))
    ):
        if row.values:
            yield _entry(row, _roles(tuple(row.values), columns), popularities)


def _chosen(columns: Columns, role: str) -> tuple[str, ...]:
    chosen: str | tuple[str, ...] | None = getattr(columns, role)
    return (chosen,) if isinstance(chosen, str) else tuple(chosen or ())


@lru_cache(256)
def _roles(found: tuple[str, ...], columns: Columns) -> dict[str, list[str]]:
    """The columns that play each role. Those that play none are facts."""
    claimed = {column_key(column) for role in _OPTIONS for column in _chosen(columns, role)}
    roles = {}
    for role in _OPTIONS:
        usual = [role] if role in _REQUIRED or role not in claimed else []
        keys = [column_key(column) for column in _chosen(columns, role)] or usual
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

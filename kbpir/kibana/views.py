"""What kbpir shows in Kibana."""

from kbpir.engines.elastic.layout import Layout
from kbpir.kibana.saved_objects import Panel, SavedObject, count_table, dashboard, data_view, saved_search

CLOSE_MARGIN = 0.2

_DATA_VIEWS = {
    "kb": "KB entries",
    "articles": "Wikipedia articles",
    "updates": "updated entries",
    "titles": "titles",
    "variants": "name variants",
    "phonetic": "phonetic codes",
    "names": "dictionary",
}
# Key, title, query, columns and order. Each mention has one record that won.
_SEARCHES = (
    (
        "close",
        "Close calls",
        f"won: true and margin < {CLOSE_MARGIN}",
        "name answer margin context document",
        [("margin", "asc")],
    ),
    (
        "nils",
        "NILs",
        "won: true and nil: true",
        "name title confidence candidates context document",
        [("confidence", "asc")],
    ),
    (
        "candidates",
        "Candidates of a name",
        "",
        "name rank won title score routes context_words document",
        [("mention", "asc"), ("rank", "asc")],
    ),
)
# Key, title, query, field and its heading.
_TABLES = (
    ("routes", "Which search found the winner", "won: true", "routes", "Search"),
    ("answers", "Commonest answers", "won: true", "answer", "Answer"),
    ("unknown", "Commonest NIL names", "won: true and nil: true", "name", "Name"),
)


def saved_objects(layout: Layout) -> list[SavedObject]:
    """Their ids depend on the prefix alone, so installing again replaces them."""

    def named(key: str, title: str) -> tuple[str, str]:
        return _id(layout, key), f"[{layout.prefix}] {title}"

    views = [
        data_view(_id(layout, part), layout.name(part), f"{layout.prefix}: {name}")
        for part, name in _DATA_VIEWS.items()
    ]
    matches = data_view(
        _id(layout, "matches"), layout.name("matches"), f"{layout.prefix}: matches", "@timestamp"
    )
    tables = [count_table(*named(key, title), matches, *rest) for key, title, *rest in _TABLES]
    searches = [
        saved_search(*named(key, title), matches, query, columns, order)
        for key, title, query, columns, order in _SEARCHES
    ]
    panels = [*(Panel(table, width=16) for table in tables), *map(Panel, searches)]
    board = dashboard(*named("dashboard", "Linking decisions"), matches, ("run", "name", "document"), panels)
    return [*views, matches, *tables, *searches, board]


def _id(layout: Layout, key: str) -> str:
    return f"kbpir-{layout.name(key)}"

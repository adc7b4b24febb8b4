"""Kibana's saved objects, in the form that version 8.9 exports. Later versions migrate them on import."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

SavedObject = dict[str, Any]

_CORE_VERSION = "8.8.0"
_TYPE_VERSIONS = {"index-pattern": "8.0.0", "search": "8.0.0", "visualization": "8.5.0", "dashboard": "8.9.0"}
_DATA_VIEW_REFERENCE = "kibanaSavedObjectMeta.searchSourceJSON.index"
_GRID_COLUMNS = 48


class Panel(NamedTuple):
    shown: SavedObject
    width: int = _GRID_COLUMNS
    height: int = 16


def data_view(key: str, pattern: str, name: str, time_field: str | None = None) -> SavedObject:
    hidden = [{"value": "packed.*"}, {"value": "id_hash"}]
    attributes = {"title": pattern, "name": name, "allowNoIndex": True, "sourceFilters": json.dumps(hidden)}
    return _saved(
        "index-pattern", key, attributes | ({"timeFieldName": time_field} if time_field else {}), []
    )


def saved_search(
    key: str, title: str, view: SavedObject, query: str, columns: str, sort: Sequence[tuple[str, str]]
) -> SavedObject:
    return _querying("search", key, view, query, {"title": title, "columns": columns.split(), "sort": sort})


def count_table(key: str, title: str, view: SavedObject, query: str, field: str, heading: str) -> SavedObject:
    """The commonest values of a field, with their counts."""
    terms = {"field": field, "orderBy": "1", "order": "desc", "size": 100, "customLabel": heading}
    state = {
        "title": title,
        "type": "table",
        "params": {"perPage": 10, "showTotal": False, "totalFunc": "sum", "percentageCol": ""},
        "aggs": [
            {
                "id": "1",
                "enabled": True,
                "type": "count",
                "schema": "metric",
                "params": {"customLabel": "Mentions"},
            },
            {"id": "2", "enabled": True, "type": "terms", "schema": "bucket", "params": terms},
        ],
    }
    attributes = {"title": title, "visState": json.dumps(state), "uiStateJSON": "{}", "version": 1}
    return _querying("visualization", key, view, query, attributes)


def dashboard(
    key: str, title: str, view: SavedObject, fields: Sequence[str], panels: Sequence[Panel]
) -> SavedObject:
    """Panels fill rows from the left. Each of `fields` gets a drop-down list that filters them all."""
    placed, references = [], []
    x = y = 0
    for number, (shown, width, height) in enumerate(panels, 1):
        index = str(number)
        placed.append(
            {
                "type": shown["type"],
                "gridData": {"x": x, "y": y, "w": width, "h": height, "i": index},
                "panelIndex": index,
                "embeddableConfig": {"enhancements": {}},
                "panelRefName": f"panel_{index}",
            }
        )
        references.append(_reference(f"{index}:panel_{index}", shown))
        x, y = (x + width, y) if x + width < _GRID_COLUMNS else (0, y + height)
    controls = {
        field: {
            "type": "optionsListControl",
            "order": order,
            "width": "medium",
            "grow": True,
            "explicitInput": {"id": field, "fieldName": field, "title": field, "enhancements": {}},
        }
        for order, field in enumerate(fields)
    }
    references += [_reference(f"controlGroup_{field}:optionsListDataView", view) for field in fields]
    attributes = {
        "title": title,
        "description": "",
        "panelsJSON": json.dumps(placed),
        "optionsJSON": json.dumps({"useMargins": True, "hidePanelTitles": False}),
        "controlGroupInput": {
            "controlStyle": "oneLine",
            "chainingSystem": "HIERARCHICAL",
            "panelsJSON": json.dumps(controls),
        },
        "timeRestore": True,
        "timeFrom": "now-1y",
        "timeTo": "now",
        "kibanaSavedObjectMeta": _search_source(""),
    }
    return _saved("dashboard", key, attributes, references)


def _querying(kind: str, key: str, view: SavedObject, query: str, attributes: dict[str, Any]) -> SavedObject:
    source = _search_source(query, indexRefName=_DATA_VIEW_REFERENCE)
    attributes = attributes | {"description": "", "kibanaSavedObjectMeta": source}
    return _saved(kind, key, attributes, [_reference(_DATA_VIEW_REFERENCE, view)])


def _search_source(query: str, **more: str) -> dict[str, str]:
    return {
        "searchSourceJSON": json.dumps({"query": {"query": query, "language": "kuery"}, "filter": [], **more})
    }


def _reference(name: str, target: SavedObject) -> dict[str, str]:
    return {"name": name, "type": target["type"], "id": target["id"]}


def _saved(kind: str, key: str, attributes: dict[str, Any], references: list[dict[str, str]]) -> SavedObject:
    return {
        "type": kind,
        "id": key,
        "attributes": attributes,
        "references": references,
        "coreMigrationVersion": _CORE_VERSION,
        "typeMigrationVersion": _TYPE_VERSIONS[kind],
    }

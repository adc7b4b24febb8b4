"""From a `--index` location to its store."""

import os
from pathlib import Path

from kbpir.engines.protocol import Engine, Store

DEFAULT_LOCATION = "kbpir-index"

Location = str | os.PathLike[str] | None


def store_at(location: Location, shards: int | None = None, replicas: int | None = None) -> Store:
    """None means `KBPIR_INDEX`, or else ./kbpir-index. Only a server has shards and replicas."""
    named = os.fspath(location or os.environ.get("KBPIR_INDEX") or DEFAULT_LOCATION)
    # Each engine's libraries load only when it is used.
    if named.lower().startswith(("http://", "https://")):
        from kbpir.engines.elastic.store import ElasticStore

        return ElasticStore(named, shards, replicas)
    from kbpir.engines.embedded.store import FolderStore

    return FolderStore(Path(named).expanduser())


def open_engine(store: Store) -> Engine:
    base, overlay = store.open()
    if overlay is None:
        return base
    from kbpir.engines.layered import LayeredEngine

    return LayeredEngine(base, overlay)

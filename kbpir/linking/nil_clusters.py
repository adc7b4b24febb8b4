"""Keys that group the NILs of one entity, computed from one document alone."""

from collections.abc import Sequence

from kbpir.text.folding import lnrm


def cluster_keys(nils: Sequence[tuple[str, str | None]]) -> list[str]:
    """Each NIL is its name and the outside page that won, if one did."""
    return [page or lnrm(name) or name for name, page in nils]

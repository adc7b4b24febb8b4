from collections.abc import Iterator
from typing import Annotated

import msgspec
import typer

from kbpir.cli.common import IndexOption
from kbpir.engines.manifest import Manifest


def command(
    index: IndexOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the manifest instead.")] = False,
) -> None:
    """Show an index's sources and counts, and what was skipped."""
    from kbpir import Linker

    with Linker.open(index) as linker:
        manifest = linker.engine.manifest
    if as_json:
        typer.echo(msgspec.json.encode(manifest))
    else:
        typer.echo("\n".join(_lines(linker.store.location, manifest)))


def _lines(location: str, manifest: Manifest) -> Iterator[str]:
    yield f"{location}: format {manifest.format_version}, in {manifest.language}, built {manifest.built}"
    counts = {"can be linked to": manifest.target_count} | manifest.counts
    if changes := manifest.changes:
        counts = {f"{name} when built" if name == "KB entries" else name: n for name, n in counts.items()}
        counts |= {"added or changed since": len(changes.numbers), "deleted since": len(changes.deleted)}
    sections = {
        "Sources": [f"{source.name} ({source.kind}, {source.size:,} bytes)" for source in manifest.sources],
        "Counts": [f"{count:>12,}  {name}" for name, count in counts.items()],
        "Skipped": [f"{count:>12,}  {reason}" for reason, count in manifest.skipped.items()],
        "First faulty records": manifest.faults,
        "First KB titles with no article": manifest.unmatched,
    }
    for heading, lines in sections.items():
        if lines:
            yield f"\n{heading}"
            yield from (f"  {line}" for line in lines)

"""Measure dump to text and links: speed against wikiextractor, and links against mwparserfromhell.

python scripts/extraction.py DUMP [WIKIEXTRACTOR]
"""

import argparse
import re
import resource
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from kbpir.sources.records import Page, Site
from kbpir.sources.wiki.dump import read_pages, read_site, split_dump
from kbpir.sources.wiki.titles import canonical_title, link_kind

_NOT_PROSE_TAGS = {"ref", "references", "table", "gallery", "imagemap", "includeonly"}
_LIST_MARKERS = {"*", "#", ":", ";"}


class Speed(NamedTuple):
    """CPU seconds of whole processes, start-up and output included."""

    kbpir: float
    wikiextractor: float

    @property
    def ratio(self) -> float:
        return self.wikiextractor / self.kbpir


class Agreement(NamedTuple):
    """Counts of links in the prose. Two are the same if their page and their target are."""

    both: int
    only_kbpir: int
    only_parser: int

    @property
    def share(self) -> float:
        """Of the links that either finds."""
        return self.both / sum(self)


def measure_speed(dump: Path, wikiextractor: str | Path, runs: int = 3) -> Speed:
    """The best of several runs each. Both use one worker and write JSON; neither expands templates."""
    commands: list[list[str | Path]] = [
        [sys.executable, __file__, dump, "--extract"],
        [wikiextractor, dump, "--links", "--json", "--no-templates", "--processes", "1", "-q", "-o", "-"],
    ]
    return Speed(*(min(_cpu_seconds(command) for _ in range(runs)) for command in commands))


def measure_agreement(dump: Path) -> Agreement:
    site = read_site(dump)
    pages = {page.title: page for page in _articles(dump)}
    both = only_kbpir = only_parser = 0
    for title, wikitext in _wikitexts(dump):
        if page := pages.get(title):
            ours = Counter(link.target for link in page.links if link.start >= 0)
            theirs = Counter(parser_links(wikitext, site))
            both += (ours & theirs).total()
            only_kbpir += (ours - theirs).total()
            only_parser += (theirs - ours).total()
    return Agreement(both, only_kbpir, only_parser)


def parser_links(wikitext: str, site: Site) -> Iterator[str]:
    """The articles linked outside templates, references, tables, captions, headings and lists."""
    import mwparserfromhell

    # With style tags on, one unbalanced '' makes it read whole templates and tables as text.
    code = mwparserfromhell.parse(wikitext, skip_style_tags=True)
    in_list = False
    for node in _flattened(code.nodes):
        match type(node).__name__:
            case "Text":
                in_list = in_list and "\n" not in node.value
            case "Tag":
                in_list = in_list or node.wiki_markup in _LIST_MARKERS
            case "Wikilink" if not in_list:
                target = re.sub("<!--.*?-->", "", str(node.title))
                if link_kind(target, site) == "article" and (
                    title := canonical_title(target, site.capital_titles)
                ):
                    yield title


def _flattened(nodes: Iterable[Any]) -> Iterator[Any]:
    for node in nodes:
        yield node
        if type(node).__name__ == "Tag" and str(node.tag).lower() not in _NOT_PROSE_TAGS and node.contents:
            yield from _flattened(node.contents.nodes)


def _articles(dump: Path) -> Iterator[Page]:
    site = read_site(dump)
    for chunk in split_dump(dump):
        yield from (page for page in read_pages(chunk, site) if isinstance(page, Page) and not page.redirect)


def _wikitexts(dump: Path) -> Iterator[tuple[str, str]]:
    from kbpir.files.xml import elements

    for page in elements(dump, "page"):
        yield page.findtext("{*}title"), page.findtext("{*}revision/{*}text")


def _cpu_seconds(command: list[str | Path]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with tempfile.TemporaryFile() as output:
        subprocess.run(command, stdout=output, check=True)
        if not output.tell():
            raise RuntimeError(f"{command[0]} wrote nothing")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("dump", type=Path)
    parser.add_argument("wikiextractor", nargs="?", help="its executable; without it, speed is not measured")
    parser.add_argument("--extract", action="store_true", help="only write the articles, as JSON Lines")
    options = parser.parse_args()
    if options.extract:
        sys.stdout.buffer.writelines(msgspec.json.encode(page) + b"\n" for page in _articles(options.dump))
        return
    if options.wikiextractor:
        speed = measure_speed(options.dump, options.wikiextractor)
        print(f"CPU s: kbpir {speed.kbpir:.2f}, wikiextractor {speed.wikiextractor:.2f} ({speed.ratio:.1f}x)")
    agreement = measure_agreement(options.dump)
    print(f"Prose links that agree with mwparserfromhell: {agreement.share:.2%} ({agreement})")


if __name__ == "__main__":
    main()

"""Gold documents made from others: single sentences, lower case, and the held-out pages of a dump."""

import re
from collections.abc import Container
from pathlib import Path
from typing import Any

from kbpir import Linker, Mention, build_index
from kbpir.files.streams import open_bytes
from kbpir.sources.records import Page
from kbpir.sources.wiki.dump import read_pages, read_site, split_dump
from kbpir.training import variations
from kbpir.training.labelled import Labelled

Row = dict[str, Any]

SENTENCE_MARK = "\t"
_PAGE = re.compile(r"<page>.*?</page>", re.DOTALL)


def as_sentences(rows: list[Row], lower_case: bool = False) -> list[Row]:
    """Each is a document of its own, whose id is its document's, SENTENCE_MARK and a number."""
    cut = []
    for row in rows:
        mentions = [Mention(m["name"], m["start"], m["end"]) for m in row["mentions"]]
        for number, part in enumerate(
            variations.sentences(Labelled(row["text"], mentions, list(range(len(mentions)))))
        ):
            part = variations.recased(part, str.lower) if lower_case else part
            labels = [
                row["mentions"][place] | {"name": mention.name, "start": mention.start, "end": mention.end}
                for mention, place in zip(part.mentions, part.entities, strict=True)
            ]
            cut.append({"id": f"{row['id']}{SENTENCE_MARK}{number}", "text": part.text, "mentions": labels})
    return cut


def index_without(dump: Path, folder: Path, fifths: Container[int]) -> Path:
    """Indexes a dump less some fifths of its pages, which go to "held-out.xml". Pages are dealt in turn."""
    with open_bytes(dump) as file:
        xml = file.read().decode()
    pages, header = _PAGE.findall(xml), xml[: xml.index("<page>")]
    folder.mkdir(parents=True, exist_ok=True)
    for name, is_held_out in (("kept.xml", False), ("held-out.xml", True)):
        chosen = (page for number, page in enumerate(pages) if (number % 5 in fifths) == is_held_out)
        (folder / name).write_text(header + "\n".join(chosen) + "</mediawiki>\n", encoding="utf-8")
    build_index(folder / "kept.xml", folder / "index")
    return folder / "index"


def held_out_pages(dump: Path, folder: Path, fifth: int) -> tuple[Path, list[Row]]:
    """An index of a dump less one fifth of its pages, and those pages with their links."""
    linker, redirects = (
        Linker.open(index_without(dump, folder, [fifth])),
        {p.title: p.redirect for p in _pages(dump) if p.redirect},
    )
    rows = []
    for page in _pages(folder / "held-out.xml"):
        links = [link for link in page.links if link.start >= 0]
        titles = [redirects.get(link.target, link.target) for link in links]
        mentions = [
            {
                "start": link.start,
                "end": link.end,
                "name": link.anchor,
                "entity": entry and title,
                "cluster": title,
            }
            for link, title, entry in zip(links, titles, linker.entries(titles), strict=True)
        ]
        rows.append({"id": page.title, "text": page.text, "mentions": mentions})
    return folder / "index", [row for row in rows if row["mentions"]]


def _pages(dump: Path) -> list[Page]:
    site = read_site(dump)
    return [page for chunk in split_dump(dump) for page in read_pages(chunk, site) if isinstance(page, Page)]

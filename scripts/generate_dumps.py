"""Large dumps for measuring how indexing scales. Both are plain XML, so that making them takes minutes.

python -m scripts.generate_dumps multiplied MOSAIC_FOLDER OUT_FOLDER [--times 10]
python -m scripts.generate_dumps links OUT_FOLDER [--links 100000000]
"""

import argparse
import bz2
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from kbpir.ragged import Array, ranges

_SHARED_WORDS = 0.25
_TITLE = re.compile(rb'(<title>[^<:]+|<redirect title="[^"]+)')
_PIPED_LINK = re.compile(rb"(\[\[[^\[\]|:#\n]+)\|")
_PLAIN_LINK = re.compile(rb"\[\[([^\[\]|:#\n]+)\]\]")

_LINKS_PER_PAGE, _LINKS_PER_HUB, _PAGES_PER_HUB = 80, 20_000, 1000
_TITLES_PER_LINK = 0.05
_ZIPF_EXPONENT = 0.9
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_HEADER = (
    '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/" version="0.10" xml:lang="en">\n'
    "<siteinfo><case>first-letter</case></siteinfo>\n"
)


def multiply(mosaic: Path, folder: Path, times: int) -> None:
    """The mosaic, and variants in which most capitalised words are respelled and every title is new.

    The words that a variant leaves alone give namesakes, and so longer lists of candidates.
    """
    folder.mkdir(parents=True, exist_ok=True)
    for part in sorted(mosaic.glob("*.bz2")):
        content = bz2.decompress(part.read_bytes())
        header, pages = content[: content.index(b"<page>")], content[content.index(b"<page>") :]
        for variant in range(times):
            changed = _retitled(_respelled(pages, variant), variant) if variant else pages
            (folder / f"{variant}-{part.stem}").write_bytes(header + changed)


def _respelled(pages: bytes, variant: int) -> bytes:
    text, random = np.frombuffer(pages, np.uint8).copy(), np.random.default_rng(variant)
    is_lower = (text >= ord("a")) & (text <= ord("z"))
    starts = np.flatnonzero((text[:-1] >= ord("A")) & (text[:-1] <= ord("Z")) & is_lower[1:]) + 1
    run_ends = np.flatnonzero(is_lower[:-1] & ~is_lower[1:]) + 1
    ends = run_ends[run_ends.searchsorted(starts)]
    draws = random.random((256, 256, 256), np.float32)[text[starts - 1], text[starts], text[ends - 1]]
    # Namespaces, templates and short function words keep their spelling.
    is_name = (text[ends] != ord(":")) & (text[starts - 2] != ord("{")) & (ends - starts > 2)
    chosen = is_name & (draws > _SHARED_WORDS)
    cipher = np.arange(256, dtype=np.uint8)
    for letters in (np.frombuffer(b"aeiou", np.uint8), np.frombuffer(b"bcdfghjklmnpqrstvwxyz", np.uint8)):
        cipher[letters] = random.permutation(letters)
    places = ranges(starts[chosen], (ends - starts)[chosen])
    text[places] = cipher[text[places]]
    return text.tobytes()


def _retitled(pages: bytes, variant: int) -> bytes:
    qualifier = b" (variant %d)" % variant
    pages = _PIPED_LINK.sub(rb"\1" + qualifier + b"|", _TITLE.sub(rb"\1" + qualifier, pages))
    return _PLAIN_LINK.sub(rb"[[\1" + qualifier + rb"|\1]]", pages)


def link_heavy(folder: Path, link_count: int) -> None:
    """Pages whose links follow Zipf's law, with a hub of 20,000 links in every thousand pages."""
    folder.mkdir(parents=True, exist_ok=True)
    titles = [
        f"{_word(number % 4999)} {_word(number)}" for number in range(int(link_count * _TITLES_PER_LINK))
    ]
    with (folder / "links.xml").open("w", encoding="utf-8") as file:
        file.write(_HEADER)
        for number, (targets, styles) in enumerate(_page_links(len(titles), link_count)):
            sentences = " ".join(
                map(_sentence, (titles[target] for target in targets.tolist()), styles.tolist())
            )
            file.write(
                f"<page><title>{titles[number]}</title><ns>0</ns><id>{number + 1}</id>"
                f"<revision><text>{sentences}</text></revision></page>\n"
            )
        file.write("</mediawiki>\n")


def _word(number: int) -> str:
    word = ""
    while not word or number:
        number, syllable = divmod(number, len(_SYLLABLES))
        word += _SYLLABLES[syllable]
    return word.capitalize()


def _page_links(title_count: int, link_count: int) -> Iterator[tuple[Array, Array]]:
    random, power, page = np.random.default_rng(0), 1 - _ZIPF_EXPONENT, 0
    while link_count > 0:
        size = min(_LINKS_PER_PAGE if page % _PAGES_PER_HUB else _LINKS_PER_HUB, link_count)
        ranks = (1 + random.random(size) * (title_count**power - 1)) ** (1 / power)
        yield ranks.astype(np.int64) - 1, random.integers(10, size=size)
        link_count, page = link_count - size, page + 1


def _sentence(title: str, style: int) -> str:
    """One anchor in ten is a title's first word, which a thousand titles share, and one in ten its last."""
    return f"near [[{title}|{title.split()[style]}]]." if style < 2 else f"with [[{title}]],"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kind", choices=["multiplied", "links"])
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--times", type=int, default=10)
    parser.add_argument("--links", type=int, default=100_000_000)
    arguments = parser.parse_args()
    if arguments.kind == "multiplied":
        multiply(arguments.folders[0], arguments.folders[-1], arguments.times)
    else:
        link_heavy(arguments.folders[0], arguments.links)


if __name__ == "__main__":
    main()

"""Small dumps and KBs written for tests."""

import json
import subprocess
import sys
from xml.sax.saxutils import escape, quoteattr


def dump_xml(pages, language="en"):
    """`pages` maps a title to its wikitext; "#REDIRECT [[Target]]" makes a redirect."""
    parts = [
        f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/" version="0.10" '
        f'xml:lang="{language}">\n'
        f"<siteinfo><base>https://{language}.wikipedia.org/wiki/Main_Page</base><case>first-letter</case>\n"
        '<namespaces><namespace key="0"/><namespace key="6">File</namespace>'
        '<namespace key="14">Category</namespace></namespaces></siteinfo>\n'
    ]
    for number, (title, text) in enumerate(pages.items(), 1):
        target = text.removeprefix("#REDIRECT [[").removesuffix("]]")
        redirect = f"<redirect title={quoteattr(target)}/>" if text.startswith("#REDIRECT") else ""
        parts.append(
            f"<page>\n<title>{escape(title)}</title><ns>0</ns><id>{number}</id>{redirect}"
            f"<revision><text>{escape(text)}</text></revision>\n</page>\n"
        )
    return "".join(parts) + "</mediawiki>\n"


def write_dump(path, pages, language="en"):
    path.write_text(dump_xml(pages, language), encoding="utf-8")
    return path


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def run_kbpir(*arguments, stdin=None, **options):
    command = [sys.executable, "-m", "kbpir", *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", timeout=300, **options)

"""Templates. A dump holds them unexpanded: those that show words are imitated, and the rest show nothing."""

import re
from collections.abc import Callable
from functools import lru_cache

from kbpir.sources.wiki.nesting import TEMPLATES, outermost

Arguments = dict[str, str]
"""By name; the unnamed ones are "1", "2" and so on."""
Renderer = Callable[[Arguments], str]

MAX_DEPTH = 8
MAX_SHOWN_CHARACTERS = 20_000

_NAME = re.compile(r"\{\{\s*+([^|{}]{0,100})")
_ARGUMENT = re.compile(r"\|([^|\[]*+(?:(?:\[\[[^\[\]]*+\]\]|\[)[^|\[]*+)*)")
_KEY = re.compile(r"([^=\[<]*+)=")
_RANGE_WORDS = frozenset(("to", "and", "or", "by", "x", "-", "–"))


def replace_templates(text: str, found: list[tuple[str, str]], depth: int = 0) -> str:
    """Wikitext with each template's words in its place.

    What is not shown is added to `found`, as a name and a body.
    """
    kept = []
    position = 0
    for start, end in outermost(text, TEMPLATES):
        kept.append(text[position:start])
        position = end
        name, render = _look_up(_NAME.match(text, start)[1])  # type: ignore[index]
        body = text[start + 2 : end - 2]
        if render is None or depth == MAX_DEPTH or len(body) > MAX_SHOWN_CHARACTERS:
            found.append((name, body))
            continue
        if "{{" in body:
            body = replace_templates(body, found, depth + 1)
        arguments = split_arguments(body)
        shown = render(arguments)
        # The template around this one must not take what it shows for a named argument.
        kept.append(shown.replace("=", "&#61;") if depth and "<" not in shown else shown)
        if "[" in body:
            found += [("", value) for value in arguments.values() if "[[" in value and value not in shown]
    kept.append(text[position:])
    return "".join(kept)


def split_arguments(body: str) -> Arguments:
    """For a template that holds no other template, and no link within a link."""
    arguments = {}
    unnamed = 0
    for argument in _ARGUMENT.findall(body):
        if key := _KEY.match(argument):
            arguments[key[1].strip()] = argument[key.end() :].strip()
        else:
            unnamed += 1
            arguments[str(unnamed)] = argument.strip()
    return arguments


@lru_cache(maxsize=1 << 14)
def _look_up(written: str) -> tuple[str, Renderer | None]:
    name = " ".join(written.replace("_", " ").lower().split()).removeprefix("template:")
    if name.startswith("formatnum:"):
        return name, _always(name.removeprefix("formatnum:"))
    return name, _RENDERERS.get(name, _first if name.startswith("lang-") else None)


def _unnamed(arguments: Arguments) -> list[str]:
    return [value for key, value in arguments.items() if value and key.isdigit()]


def _always(text: str) -> Renderer:
    return lambda _: text


def _first(arguments: Arguments) -> str:
    return arguments.get("1") or arguments.get("text", "")


def _second(arguments: Arguments) -> str:
    return arguments.get("2") or arguments.get("text", "")


def _last(arguments: Arguments) -> str:
    return "".join(_unnamed(arguments)[-1:])


def _listed(arguments: Arguments) -> str:
    return "<br>".join(_unnamed(arguments))


def _with_translations(arguments: Arguments) -> str:
    names = _unnamed(arguments)[:3]
    return f"{names[0]} ({', '.join(names[1:])})" if len(names) > 1 else "".join(names)


def _chinese(arguments: Arguments) -> str:
    return ", ".join(filter(None, map(arguments.get, ("1", "c", "s", "t", "p"))))


def _korean(arguments: Arguments) -> str:
    return ", ".join(filter(None, map(arguments.get, ("1", "hangul", "hanja", "rr"))))


def _quantity(arguments: Arguments) -> str:
    parts = _unnamed(arguments)
    return " ".join(parts[:4] if parts[1:2] and parts[1] in _RANGE_WORDS else parts[:2])


def _date(arguments: Arguments) -> str:
    return "-".join(_unnamed(arguments)[:3])


def _link(arguments: Arguments) -> str:
    title = arguments.get("1", "")
    return _linked(title, arguments.get("lt") or title)


def _linked(title: str, label: str) -> str:
    return f"[[{title}|{label}]]" if title and "[" not in title + label else label


def _person(arguments: Arguments) -> str:
    name = " ".join(_unnamed(arguments)[:2])
    if "nolink" in arguments:
        return name
    qualifier = f" ({arguments['dab']})" if arguments.get("dab") else ""
    return _linked(arguments.get("3") or name + qualifier, name)


def _ship(prefix: str) -> Renderer:
    def render(arguments: Arguments) -> str:
        parts = [prefix or arguments.pop("1", ""), *_unnamed(arguments)[:2]]
        name = " ".join(parts[:2])
        has_number = len(parts) == 3 and arguments.get("2" if prefix else "3")
        return _linked(f"{name} ({parts[2]})" if has_number else name, name)

    return render


_NAMES_BY_RENDERER: dict[Renderer, str] = {
    _first: "nowrap, nobr, small, smaller, big, large, larger, em, strong, sic, abbr, tooltip, smallcaps, "
    "nobold, noitalic, center, flag, flagu, flagcountry, marriage, val, iast, nastaliq, polytonic, quote, "
    "sc, blockquote, cquote, quotation, plainlist, plain list, flatlist, flat list",
    _second: "lang, langx, langue, rtl-lang, native name, script, color, colour",
    _last: "transl, transliteration, tlit, resize, sort",
    _listed: "ubl, ubil, unbulleted list, hlist, bulleted list, collapsible list",
    _with_translations: "nihongo, nihongo2, nihongo3, japonais",
    _chinese: "zh, lang-zh",
    _korean: "korean",
    _quantity: "convert, cvt, unité",
    _date: "birth date, birth date and age, death date, death date and age, start date, start date and age, "
    "end date, film date, date, as of, circa",
    _link: "ill, interlanguage link, interlanguage link multi",
    _person: "sortname",
    _ship(""): "ship",
    **{_ship(prefix.upper()): prefix for prefix in ("uss", "hms", "hmas", "sms", "rms", "ss", "mv")},
    _always(" "): "nbsp, spaces, space, thinsp",
    _always(" – "): "snd, spnd, spaced ndash, spaced en dash, dash",
    _always("–"): "ndash, en dash",
    _always("—"): "mdash, em dash",
    _always("<br>"): "·, dot, middot, •, br, break",
    _always("&#39;"): "', `",
    _always("&#39;s"): "'s",
}
_RENDERERS = {name: render for render, names in _NAMES_BY_RENDERER.items() for name in names.split(", ")}

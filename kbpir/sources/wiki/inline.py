"""Markup within a line: bold and italics, HTML tags and external links."""

import re

_BOLD = re.compile(r"'''(?:'')?(?!')")
_BOLD_AFTER_WORD = re.compile(r"(?<=[^\s'])'''(?!')")
_BREAKING_TAG = re.compile(r"</?(?:br|p|div|li|dd|dt|hr|td|th|blockquote|poem|center)\b[^<>]*+>", re.I)
_TAG = re.compile(r"</?[A-Za-z][A-Za-z0-9]*+(?:\s*+/?>|\s[^<>=]*+=[^<>]*+>)")
_EXTERNAL_LINK = re.compile(
    r"\[(?:https?:|ftp:|)//[^\s\[\]]*+ *+([^\[\]\n]*+(?:\[\[[^\[\]]*+\]\][^\[\]\n]*+)*)\]"
)
_SWITCH = re.compile(r"__[^\W_a-z]{3,30}+(?:_[A-Z]{1,30}+){0,3}__")
# What templates for pronunciations and dates leave behind: "Paris ( ; ) is".
_EMPTY_START = re.compile(r"\([ ,;]++")
_EMPTY_END = re.compile(r"\)(?<=[ ,;(]\))")


def strip_inline(text: str) -> str:
    if "<" in text:
        text = _TAG.sub("", _BREAKING_TAG.sub(" ", text))
    if "''" in text:
        text = _strip_quotes(text)
    if "/" in text:
        text = _EXTERNAL_LINK.sub(r"\1", text)
    if "_" in text:
        text = _SWITCH.sub("", text)
    if "&" in text:
        text = text.replace("&nbsp;", " ")
    if "{" in text or "}" in text:
        text = text.replace("{{", "").replace("}}", "")
    return text


def bold_spans(paragraph: str) -> list[str]:
    return _BOLD.split(_keep_apostrophe(paragraph))[1:-1:2]


def _strip_quotes(text: str) -> str:
    if "'''" in text:
        text = "\n".join([_keep_apostrophe(line) if "'''" in line else line for line in text.split("\n")])
        text = text.replace("'''''", "").replace("'''", "")
    return text.replace("''", "")


def _keep_apostrophe(line: str) -> str:
    """Where bold and italics are both left open, as in ''Titanic'''s, one quote is an apostrophe."""
    if line.count("'''") % 2 and line.replace("'''", "").count("''") % 2:
        return _BOLD_AFTER_WORD.sub("&#39;''", line, count=1)
    return line


def drop_empty_brackets(text: str) -> str:
    if "(" not in text:
        return text
    *before_ends, last = _EMPTY_END.split(_EMPTY_START.sub("(", text))
    kept = []
    for part in before_ends:
        part = part.rstrip(" ,;")
        kept.append(part[:-2] if part.endswith(" (") else part + ")")
    return "".join(kept) + last

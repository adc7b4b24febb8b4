"""Metaphone codes, for names spelled by ear."""

from functools import lru_cache

from kbpir.text.stopwords import content_words


@lru_cache(maxsize=1 << 18)
def _code(word: str) -> str:
    # Imported here: the default method never asks for a code.
    from metaphone import doublemetaphone
    from unidecode import unidecode

    # Han characters have readings, not spellings: transliterating them would merge unrelated names.
    if word[0] >= "\u2e80":
        return ""
    return doublemetaphone(unidecode(word))[0].replace(" ", "")


def metaphone_codes(name: str, language: str) -> list[str]:
    """One code per content word. A word without one (1984, 東京) stands for itself, beside others that have.

    A name with no code at all gives an empty list, which matches nothing.
    """
    found = content_words(name, language)
    codes = [_code(word) for word in found]
    return [code or word for code, word in zip(codes, found, strict=True)] if any(codes) else []

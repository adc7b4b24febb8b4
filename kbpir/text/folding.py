"""What counts as the same letter, and as the same name."""

import unicodedata
import zlib

# Accents, Hebrew and Arabic vowel points, and invisible joiners. Other scripts' marks spell the word.
_IGNORED = ((0xAD, 0xAD), (0x300, 0x36F), (0x591, 0x5BD), (0x64B, 0x652), (0x1AB0, 0x1AFF), (0x1DC0, 0x1DFF),
            (0x200C, 0x200D), (0x20D0, 0x20FF), (0xFE00, 0xFE0F), (0xFE20, 0xFE2F))  # fmt: skip
# Scripts written without spaces: Thai and Lao, Myanmar, Khmer, kana, Han. Each letter is a token.
_UNSPACED = ((0xE00, 0xEFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3040, 0x30FF), (0x3400, 0x9FFF),
             (0xF900, 0xFAFF), (0xFF66, 0xFF9D), (0x20000, 0x323AF))  # fmt: skip
_APOSTROPHE_LETTERS = "ʻʼ"


def _within(character: str, blocks: tuple[tuple[int, int], ...]) -> bool:
    return any(low <= ord(character) <= high for low, high in blocks)


def is_unspaced(character: str) -> bool:
    return character.isalpha() and _within(character, _UNSPACED)


def fold_character(character: str) -> str | None:
    """The plain lower-case letters that a character stands for: "" for an accent, None between words."""
    if _within(character, _IGNORED):
        return ""
    if unicodedata.category(character)[0] not in "LMN" or character in _APOSTROPHE_LETTERS:
        return None
    parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    return "".join(p for p in parts if unicodedata.category(p)[0] in "LMN" and not _within(p, _IGNORED))


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        folded = fold_character(chr(code))
        self[code] = " " if folded is None else f" {folded} " if is_unspaced(chr(code)) else folded
        return self[code]


_FOLDING = _Folding()


def words(text: str) -> list[str]:
    """The folded tokens of a short text. `Tokens` finds the same ones in long texts, with offsets."""
    return text.translate(_FOLDING).split()


def lnrm(name: str) -> str:
    """The dictionary paper's lower-cased normalised form: "Hank Williams" gives "hankwilliams"."""
    return name.translate(_FOLDING).replace(" ", "")


def tidy(name: str) -> str:
    """A name as the index spells it: composed accents and single spaces."""
    return unicodedata.normalize("NFC", " ".join(name.split()))


def form_code(name: str) -> int:
    """Tells apart the exact spellings that share a name key. A curly apostrophe is a matter of type."""
    spelled = name if name.isalnum() and name.isascii() else tidy(name).replace("’", "'")
    return zlib.crc32(spelled.encode(errors="surrogatepass"))

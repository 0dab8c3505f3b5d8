"""Repairs the characters that PDFium returns for fonts without a Unicode mapping.

Each character is replaced by exactly one, because PDFium addresses characters by index.
"""

import re

_SPECIAL_CHARACTER_PATTERN = re.compile("[\ud800-\udfff\uf721-\uf77a\uf7e0-\uf7ff][\udc00-\udfff]?")

# TeX's bitmap fonts name glyph 97 "a97", which is also the name of a dingbat. These are the
# dingbats named "a16" to "a126", with a space where there is none.
_DINGBATS = (
    "✏✑✒✓✔✕✖✗✘✙✚✛✜✢✣✤✥✦✧★✩✪✫✬✭✮✯✰✱✲✳✴✵✶✷✸✹✺✻✼✽✾✿❀❁❂❃❄❅❆❇❈❉❊❋●"
    "❍■❏❑▲▼◆❖ ◗❘❙❚❯❱❲❳❨❩❬❭❪❫❴❵❛❜❝❞❡❢❣❤✐❥❦❧♠♥♦♣    ✉✈✇①②③④⑤⑥⑦"
)
_DINGBAT_TRANSLATION_TABLE = {
    ord(character): chr(code) for code, character in enumerate(_DINGBATS, 16) if character != " "
}
_DINGBAT_E = "❡"

# Where TeX's T1 and OT1 encodings keep quotation marks, dashes and ligatures.
_TEX_TRANSLATION_TABLE = str.maketrans(
    "\x10\x11\x15\x16\x1b\x1c\x1d\x1e\x1f\x0b\x0c\x0e", "“”–—ﬀﬁﬂﬃﬄﬀﬁﬃ"
)
_TEX_CODE_PATTERN = r"[\x0b\x0c\x0e\x10\x15\x1b-\x1e]"
_TEX_ENCODING_PATTERN = re.compile(
    _TEX_CODE_PATTERN + r"(?:(?<=\x15)\d|(?<=\x10)[A-Z][a-z]|[a-z]{2})"
)
# Windows-1251 text that is read as Latin-1. No Latin-script word has five such letters in a row.
_CYRILLIC_WORD_PATTERN = re.compile("[À-ß][à-ÿ]{4}")
_CYRILLIC_TRANSLATION_TABLE = {
    code: bytes([code]).decode("cp1251") for code in (0xA8, 0xB8, 0xB9, *range(0xC0, 0x100))
}

_USUAL_BYTES = bytes(range(32, 127)).translate(None, b"^`~") + b"\r\n"
_REPAIRABLE_PATTERN = re.compile(
    "|".join(
        (
            _SPECIAL_CHARACTER_PATTERN.pattern,
            _DINGBAT_E,
            _CYRILLIC_WORD_PATTERN.pattern,
            _TEX_CODE_PATTERN,
        )
    )
)


def select_unusual_characters(text: str) -> str:
    """Return `text` without line breaks and without the printable ASCII that is never an accent.

    The result is usually short, so searching it is a fast precondition of searching `text`.
    """
    encoded_text = text.encode("utf-8", "surrogatepass")
    return encoded_text.translate(None, _USUAL_BYTES).decode("utf-8", "surrogatepass")


def repair_encoding(text: str) -> str:
    """Return the page `text` with known glyph codes replaced by their characters."""
    if not _REPAIRABLE_PATTERN.search(select_unusual_characters(text)):
        return text
    text = _SPECIAL_CHARACTER_PATTERN.sub(_replace_special_character, text)
    if text.count(_DINGBAT_E) > max(len(text) // 100, 2):
        text = text.translate(_DINGBAT_TRANSLATION_TABLE)
    if len(_CYRILLIC_WORD_PATTERN.findall(text)) > 2:
        text = text.translate(_CYRILLIC_TRANSLATION_TABLE)
    return text.translate(_TEX_TRANSLATION_TABLE) if _TEX_ENCODING_PATTERN.search(text) else text


def _replace_special_character(match: re.Match[str]) -> str:
    """Decode Adobe small capitals and figures, or a surrogate pair, keeping the length."""
    if match[0] > "\uf700":
        return chr(ord(match[0][0]) - 0xF700).ljust(len(match[0]))
    character = match[0].encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return character.ljust(len(match[0]), "\u200b")

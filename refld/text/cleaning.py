"""Normalises the raw text of a reference to one line."""

import re
import unicodedata
from collections.abc import Sequence

from refld.text.accents import attach_accents
from refld.text.dehyphenation import DocumentVocabulary, join_hyphenated_words
from refld.text.patterns import compile_lazily
from refld.text.scripts import fold_compatibility_forms, has_non_european_script
from refld.text.url_repair import repair_urls

# Adobe fonts encode old-style figures and small capitals at ASCII code plus this offset.
_SMALL_CAPITALS_OFFSET = 0xF700
_REPLACEMENTS = {
    **dict.fromkeys(map(chr, [*range(0x20), *range(0x7F, 0xA0)]), ""),
    **dict.fromkeys("\u200b\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\ufeff\uffff", ""),
    **dict.fromkeys("\n\r\v\f\x85\u2028\u2029", "\n"),
    **dict.fromkeys("\t\x1c\x1d\x1e\x1f\xa0\u2002\u2003\u2007\u2009\u200a\u202f", " "),
    **dict.fromkeys("\u2010\u2011\uf02d", "-"),
    **dict.fromkeys("\x02\ufffe", "-\n"),  # PDFium's marks for a hyphen at a line end
    # Windows' quotation marks and dashes, read as Latin-1.
    **{chr(code): bytes([code]).decode("cp1252") for code in range(0x91, 0x98)},
    **{ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆĲĳ"},
    **{
        chr(_SMALL_CAPITALS_OFFSET + code): chr(code)
        for code in b"0123456789abcdefghijklmnopqrstuvwxyz"
    },
}
_REPLACEABLE_CHARACTER_PATTERN = compile_lazily(
    "[" + "".join(sorted(_REPLACEMENTS.keys() - {"\n"})) + "\ud800-\udfff]"
)
# The commonest letters and punctuation marks, which need no repair.
_PLAIN_TEXT_PATTERN = compile_lazily("[\n -_a-~§«°»À-ÂÄ-İĴ-žЁА-яё–—‘’“”„]*+")

# UTF-8 that was read as Windows-1252. "Ã" before a quotation mark or a space is Portuguese.
_MOJIBAKE_PATTERN = compile_lazily("Ã[¡-ª¬-º¼-¿‰–œŸ]|â€[“”˜™œ\x9d]")
_DASH_LINE_BREAK_PATTERN = compile_lazily(r"\n(?:(?<=\w[–—−/]\n)(?=\w)|(?=[-–]\d)(?<=\d\n))")
# Colours, as `grep --color` writes them.
_ANSI_ESCAPE_PATTERN = compile_lazily(r"\x1b\[[\d;]{0,40}[mK]")
_CJK_LINE_BREAK_PATTERN = compile_lazily(
    r"(?<=[\u3001-\u9fff\uff01-\uff5e])\n(?=[\u3001-\u9fff\uff01-\uff5e])"
)
_PMID_LINE_BREAK_PATTERN = compile_lazily(r"(?<=PMID: )(\d{1,7})\n(\d{1,7})\b")
_MAX_PMID_DIGITS = 8


def clean_text(text: str) -> str:
    """Return `text`, which has "\\n" at line ends, as one NFC line. Clean text is unchanged."""
    return _join_lines(_normalise_characters(text), None)


def clean_texts(texts: Sequence[str]) -> list[str]:
    """Clean `texts`, the references of one paper.

    Their spelling of a word decides whether its line-end hyphen is kept.
    """
    normalised_texts = [_normalise_characters(text) for text in texts]
    vocabulary = DocumentVocabulary(normalised_texts)
    return [_join_lines(text, vocabulary) for text in normalised_texts]


def _normalise_characters(text: str) -> str:
    """Return `text` as printable NFC with single spaces and no blank lines."""
    if not _PLAIN_TEXT_PATTERN.fullmatch(text):
        text = _collapse_whitespace(_replace_characters(text))
        return unicodedata.normalize("NFC", attach_accents(text)).strip()
    return (_collapse_whitespace(text) if "  " in text.replace("\n", " ") else text).strip()


def _replace_characters(text: str) -> str:
    """Return `text` without mojibake, soft hyphens, compatibility forms and control characters."""
    if "Ã" in text or "â€" in text:
        text = _MOJIBAKE_PATTERN.sub(_repair_mojibake, text)
    if "\xad" in text or "¬" in text:
        text = _remove_soft_hyphens(text)
    if has_non_european_script(text):
        text = fold_compatibility_forms(text)
    if "\x1b" in text:
        text = _ANSI_ESCAPE_PATTERN.sub("", text)
    return _REPLACEABLE_CHARACTER_PATTERN.sub(
        lambda character: _REPLACEMENTS.get(character[0], "\ufffd"), text
    )


def _collapse_whitespace(text: str) -> str:
    return "\n".join([" ".join(words) for line in text.split("\n") if (words := line.split())])


def _repair_mojibake(match: re.Match[str]) -> str:
    # Windows-1252 has no character for the last byte of a closing quotation mark.
    return "”" if match[0].endswith("\x9d") else match[0].encode("cp1252").decode()


def _remove_soft_hyphens(text: str) -> str:
    text = re.sub("-\xad\u2010?", "-", text)
    # Some fonts print every hyphen as a soft one, so one at a line end may be real.
    text = re.sub(
        r"(?<=\w)[\xad¬](?= ?[\r\n])|(?<=\d)\xad(?=\d)|(?<=[a-z])\xad(?=[A-Z])", "-", text
    )
    return re.sub(r"\xad(?: (?=[a-z]))?", "", text)


def _join_lines(text: str, vocabulary: DocumentVocabulary | None) -> str:
    text = join_hyphenated_words(repair_urls(text), vocabulary)
    if "\n" not in text:
        return text
    if has_non_european_script(text):
        text = _CJK_LINE_BREAK_PATTERN.sub("", text)
    if "PMID" in text:
        text = _PMID_LINE_BREAK_PATTERN.sub(_join_pmid, text)
    return _DASH_LINE_BREAK_PATTERN.sub("", text).replace("\n", " ")


def _join_pmid(match: re.Match[str]) -> str:
    digits = match[1] + match[2]
    return digits if len(digits) <= _MAX_PMID_DIGITS else match[0]

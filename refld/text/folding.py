"""Case and accent folding for string comparison."""

import codecs
from functools import lru_cache

from anyascii import anyascii

from refld.text.patterns import compile_lazily

_ERROR_HANDLER_NAME = "refld.transliterate"
_WORD_PATTERN = compile_lazily(r"[a-z0-9]+")
NON_LETTER_BYTES = bytes(code for code in range(128) if not chr(code).isalpha())
_NON_ALPHANUMERIC_BYTES = bytes(code for code in range(128) if not chr(code).isalnum())
_LOWER_CASE_TABLE = bytes(range(256)).lower()
_convert_to_ascii = lru_cache(maxsize=1 << 12)(anyascii)


def _transliterate_error(error: UnicodeError) -> tuple[str, int]:
    """Replace a run of non-ASCII characters. The encoder skips the others faster than a pattern."""
    assert isinstance(error, UnicodeEncodeError)
    run = error.object[error.start : (end := error.end)]
    return _convert_to_ascii(run) if len(run) == 1 else "".join(map(_convert_to_ascii, run)), end


codecs.register_error(_ERROR_HANDLER_NAME, _transliterate_error)


def fold_text(text: str) -> str:
    """Transliterate `text` to lower-case ASCII: "Łukasz" becomes "lukasz"."""
    return (text if text.isascii() else text.encode("ascii", _ERROR_HANDLER_NAME).decode()).lower()


def fold_case(text: str) -> str:
    """Return `text` in lower case, with "i" for the Turkish "İ" and "ı". Offsets are unchanged.

    A search in the result is several times faster than one with `re.IGNORECASE`.
    """
    return text.replace("İ", "i").replace("ı", "i").lower()


def extract_words(text: str) -> list[str]:
    """Return the alphanumeric runs of the folded `text`."""
    return _WORD_PATTERN.findall(fold_text(text))


def fold_to_alphanumeric(text: str) -> str:
    """Return the folded `text` with only its letters and digits."""
    if text.isascii() and text.isalnum():  # most names
        return text.lower()
    ascii_text = text.encode("ascii", _ERROR_HANDLER_NAME)
    return ascii_text.translate(_LOWER_CASE_TABLE, _NON_ALPHANUMERIC_BYTES).decode()

"""Matches text against the multilingual term lists in `access_terms.toml`."""

import re
import unicodedata
from functools import cache
from importlib.resources import files
from typing import Any

from refld.text.folding import fold_text

# CJK text is not transliterated: it has no word boundaries and too many homophones.
_NON_CJK = r"[^\u3040-\u9fff\uac00-\ud7af]+"
_SEPARATOR = r"[ _'\-]?"


def normalize_text(text: str) -> str:
    """Return `text` in lower-case ASCII, except for CJK, with camelCase split into words."""
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", unicodedata.normalize("NFKC", text))
    # Transliteration turns the Cyrillic soft sign into an apostrophe, which would end a word.
    text = re.sub("[ьъЬЪ]", "", text.replace("\n", "; ").replace("—", " - "))
    return " ".join(re.sub(_NON_CJK, lambda match: fold_text(match[0]), text).split())


@cache
def _load_vocabulary() -> dict[str, Any]:
    import tomllib

    return tomllib.loads((files("refld.inputs") / "access_terms.toml").read_text("utf-8"))


def _build_pattern(term_list: str) -> str:
    alternatives = []
    for term in sorted(
        (normalize_text(raw_term.strip()) for raw_term in term_list.split(",")), key=len
    ):
        pattern = _SEPARATOR.join(map(re.escape, re.split("[ _]", term)))
        pattern = pattern.replace(rf"{_SEPARATOR}\~{_SEPARATOR}", r"(?:[ \-][a-z]+){0,3}?[ \-]")
        pattern = pattern.replace(r"\*", "[a-z]*")
        alternatives.append((term.isascii(), pattern))
    alternatives.reverse()  # the longest term matches first
    words = "|".join(pattern for is_ascii, pattern in alternatives if is_ascii)
    cjk_terms = [pattern for is_ascii, pattern in alternatives if not is_ascii]
    return f"(?:{'|'.join([f'(?<![a-z])(?:{words})(?![a-z])', *cjk_terms])})"


@cache
def compile_terms(template: str) -> re.Pattern[str]:
    """Compile the regular expression `template`, in which `<name>` matches any term of a list."""
    term_lists = _load_vocabulary()["terms"]
    return re.compile(
        re.sub(r"<(\w+)>", lambda name: _build_pattern(term_lists[name[1]]), template)
    )


def contains_term(text: str, *list_names: str) -> bool:
    """Return whether the normalized `text` contains a term of any list in `list_names`."""
    return any(compile_terms(f"<{name}>").search(text) for name in list_names)


def equals_term(text: str, *list_names: str) -> bool:
    """Return whether the normalized `text` is a single term of any list in `list_names`."""
    text = text.replace("/", " ").strip(" .!()[]")
    return any(compile_terms(f"<{name}>").fullmatch(text) for name in list_names)


@cache
def get_month_patterns() -> list[re.Pattern[str]]:
    """Return the patterns of the month names, from January to December."""
    return [re.compile(_build_pattern(names)) for names in _load_vocabulary()["months"]]

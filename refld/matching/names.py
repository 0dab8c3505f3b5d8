"""Parses and compares person names."""

import re
from functools import lru_cache

from refld.records.works import AgentName
from refld.text.folding import fold_text, fold_to_alphanumeric

_LETTERS_PATTERN = re.compile(r"[^\W\d_]+")
_MAX_JOINED_INITIALS = 3
_NAME_SUFFIXES = frozenset({"jr", "sr", "ii", "iii", "iv"})


@lru_cache(maxsize=1 << 14)
def split_given_names(given: str) -> tuple[str, ...]:
    """Split `given` into folded names and initials: "JR" and "J.-R." return ("j", "r")."""
    parts: list[str] = []
    for part in _LETTERS_PATTERN.findall(given):
        is_joined_initials = part.isupper() and len(part) <= _MAX_JOINED_INITIALS
        parts += map(fold_text, part) if is_joined_initials else [fold_text(part)]
    return tuple(filter(None, parts))


def are_given_names_compatible(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    """Return whether `first` and `second` agree by name or initial. Middle names are optional."""
    return "".join(first) == "".join(second) or all(
        first_name == second_name or first_name == second_name[0] or second_name == first_name[0]
        for first_name, second_name in zip(first, second, strict=False)
    )


def build_family_name_key(name: AgentName) -> str:
    """Return the folded last word of `name.family`: sources disagree on where it begins."""
    if name.family:
        return fold_to_alphanumeric(name.family.rpartition(" ")[2])
    return fold_to_alphanumeric(name.name or name.given or "")


@lru_cache(maxsize=1 << 14)
def _is_name_word(word: str) -> bool:
    return not word[0].isdigit() and fold_to_alphanumeric(word) not in _NAME_SUFFIXES


def parse_catalogue_name(label: str) -> AgentName:
    """Parse a `label` such as "Jo Roe", "Roe, Jo" or "Jo Roe 0002" into a person name."""
    parts = [list(filter(_is_name_word, part.split())) for part in label.split(",")]
    parts = [part for part in parts if part] or [[label]]
    family, given = (parts[0], parts[1]) if len(parts) > 1 else (parts[0][-1:], parts[0][:-1])
    return AgentName(given=" ".join(given) or None, family=" ".join(family))

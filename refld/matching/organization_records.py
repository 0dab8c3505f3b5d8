"""A registry's record of an organisation, and the terms under which it is indexed."""

import re
from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct

from refld.matching.similarity import FUNCTION_WORDS
from refld.text.folding import extract_words

STEM_LENGTH = 4  # "Univ." and "Acad." are the usual abbreviations
_INNER_AMPERSAND_PATTERN = re.compile(r"(?<=[A-Za-z])&(?=[A-Za-z]\b)")
_FUNCTION_WORDS = FUNCTION_WORDS | {"da", "do", "degli", "dell", "los", "las", "et", "voor", "im"}


class OrganizationRecord(Struct, frozen=True, gc=False, array_like=True):
    """The first of `names` is the one to display."""

    uri: str
    names: tuple[str, ...]
    acronyms: tuple[str, ...] = ()
    cities: tuple[str, ...] = ()
    country: str = ""
    types: tuple[str, ...] = ()
    parent_uris: tuple[str, ...] = ()
    is_active: bool = True


def extract_name_words(text: str) -> list[str]:
    """Return the folded words of `text`, without function words. "AT&T" is one word."""
    words = extract_words(_INNER_AMPERSAND_PATTERN.sub("", text) if "&" in text else text)
    return [word for word in words if word not in _FUNCTION_WORDS]


def build_name_terms(words: Sequence[str]) -> list[str]:
    """Return the index terms of `words`: each word, and the stems of neighbours in either order."""
    stems = [word[:STEM_LENGTH] for word in words]
    return [*words, *(f"{a} {b}" if a < b else f"{b} {a}" for a, b in pairwise(stems))]


def build_whole_name_term(words: Sequence[str]) -> str:
    """Return the term that only the names with the stems of all `words` have."""
    return "=" + " ".join(sorted(word[:STEM_LENGTH] for word in words))


def remove_country_suffix(name: str) -> str:
    """Return "IBM" for "IBM (Canada)", which is how ROR tells a company's branches apart."""
    return name.rpartition(" (")[0] or name if name.endswith(")") else name


def build_organization_terms(record: OrganizationRecord) -> list[str]:
    """Return the index terms of `record`. Those of its cities start with "@"."""
    terms = [build_whole_name_term(extract_words(acronym)) for acronym in record.acronyms]
    for name in record.names:
        words = extract_name_words(remove_country_suffix(name))
        terms += (*build_name_terms(words), build_whole_name_term(words))
    return terms + [f"@{word}" for word in extract_words(" ".join(record.cities))]

"""The fast path for lists in which every name has one of the commonest forms."""

from functools import lru_cache

from refld.extraction.normalisation.name_words import classify_name_word, score_given_name
from refld.extraction.normalisation.person import format_name_word
from refld.records.works import AgentName
from refld.text.patterns import compile_lazily

_WORD_PATTERN = r"[A-ZÀ-Þ][a-zß-ÿ]++(?:-[A-ZÀ-Þ][a-zß-ÿ]++)?+"
_INITIALS_PATTERN = r"[A-Z]\.(?:[ -]?[A-Z]\.(?![A-Za-z]{2}))*+"
_SEPARATOR_PATTERN = r"(?:,? (?:and|&|und) |[,;] | ?/ ?|\.?$)"
_PERSON_PATTERN = compile_lazily(
    rf"(?:({_WORD_PATTERN})(?:, ({_INITIALS_PATTERN}|{_WORD_PATTERN}(?![,.]))"
    rf"| ({_INITIALS_PATTERN}|[A-Z]{{1,2}}))"
    rf"|({_INITIALS_PATTERN}|{_WORD_PATTERN}) ({_WORD_PATTERN})){_SEPARATOR_PATTERN}"
)


def parse_simple_names(text: str) -> tuple[AgentName, ...] | None:
    """Return the names in `text`, or None unless all have the same simple format.

    The formats are "Roe, J.", "Roe, Anna", "Roe JK", "J. Roe" and "Anna Roe".
    """
    names: list[AgentName] = []
    offset, name_format = 0, None
    while offset < len(text):
        match = _PERSON_PATTERN.match(text, offset)
        if match is None or (offset and match.lastindex != name_format):
            return None
        offset, name_format = match.end(), match.lastindex
        family, given = match[1] or match[5], match[2] or match[3] or match[4]
        if classify_name_word(family) != "W" or not (given := _normalise_given_name(given)):
            return None
        if match[5] and offset == len(text) and len(names) == 1 and score_given_name(family) > 0:
            return None  # "Lucía Paz, José Manuel" may be one inverted name
        names.append(AgentName(given, family))
    return tuple(names)


@lru_cache(maxsize=1 << 12)
def _normalise_given_name(raw_text: str) -> str | None:
    """Return `raw_text` formatted if it is initials or an unambiguous given name, else None."""
    if raw_text.isupper():
        return " ".join([format_name_word(word, "I", True) for word in raw_text.split()])
    return (
        raw_text if classify_name_word(raw_text) == "W" and score_given_name(raw_text) > 0 else None
    )

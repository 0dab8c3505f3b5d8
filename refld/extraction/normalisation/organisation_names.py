"""Recognises the organisations in a list of names."""

from refld.extraction.normalisation.name_segments import (
    MAX_NAME_WORD_COUNT,
    OUTER_PUNCTUATION,
    NameListSegment,
    is_followed_by_initials,
)
from refld.extraction.normalisation.name_words import (
    is_common_phrase,
    is_common_word,
    is_family_name,
    is_given_name,
    is_organisation_noun,
    score_given_name,
)
from refld.extraction.normalisation.person import (
    NameFragment,
)
from refld.records.works import AgentName
from refld.text.patterns import build_word_set

_ABSTRACT_NOUN_SUFFIXES = tuple(
    build_word_set("ció ción ção tion zione ment mento miento dad dade tat té tà ría ria ório orio")
)
_ORGANISATION_NAME_SEPARATORS = frozenset({"and", "&", "und", "-", "–", "—"})


def is_acronym(fragment: NameFragment) -> bool:
    """Return whether `fragment` is one acronym, not a family name in capitals."""
    if len(fragment.shape) > 1:
        return False
    word = fragment.words[0].rstrip(".")
    if len(word) < 2 or "." in word:
        return False
    uppercase_count = sum(map(str.isupper, word))
    if word.isupper():
        return len(word) < 8 and "-" not in word and not (len(word) > 3 and is_family_name(word))
    return uppercase_count > 2 and "-" not in word


def is_organisation(fragment: NameFragment) -> bool:
    """Return whether `fragment` is, or starts, the name of an organisation."""
    shape = fragment.shape
    if "O" in shape:
        # "Council JR" is a person.
        return shape not in ("OI", "OII") and not (
            shape == "IO" and is_family_name(fragment.words[1])
        )
    if len(shape) == 1 or shape.strip("Wp") or "I" in shape:
        return False
    first_word = fragment.words[0]
    # "Diputació de Girona", "Consorci del Port de Mar"
    if shape[1] == "p" and (first_word.endswith(_ABSTRACT_NOUN_SUFFIXES) or "pWp" in shape):
        return not (is_given_name(first_word) or is_family_name(first_word))
    if (
        len(shape) > 2
        and is_common_word(first_word)
        and not any(map(is_given_name, fragment.words))
    ):
        return not is_family_name(fragment.words[-1])  # "Amigos de la Tierra"
    return (
        not is_given_name(fragment.words[0])
        if shape.count("W") >= MAX_NAME_WORD_COUNT
        else is_common_phrase(fragment.words)
    )


def find_organisation_end(segments: list[NameListSegment], index: int) -> int:
    """Return the end index of the organisation at `index`, or `index` if there is none.

    Its name may contain "and" and commas.
    """
    fragment = segments[index].fragment
    if is_followed_by_initials(segments, index) and len(fragment.shape) < 3:
        return index
    if not is_organisation(fragment):
        # "Food and Agriculture Organization", "NTC – National Tide Council"
        if (
            len(fragment.shape) > 1
            or index + 1 == len(segments)
            or segments[index + 1].separator not in _ORGANISATION_NAME_SEPARATORS
        ):
            return index
        if not is_organisation(segments[index + 1].fragment) or is_family_name(fragment.words[0]):
            return index
        index += 1
    has_head_noun = any(map(is_organisation_noun, segments[index].fragment.words))
    index += 1
    while (
        index < len(segments)
        and segments[index].separator not in (";", "/")
        and not _is_person(segments, index)
    ):
        is_head_noun = any(map(is_organisation_noun, segments[index].fragment.words))
        if has_head_noun and is_head_noun and len(segments[index].fragment.shape) > 1:
            break
        has_head_noun |= is_head_noun
        index += 1
    return index


def build_organisation_name(raw_text: str) -> AgentName:
    """Return the organisation `raw_text`, without outer punctuation."""
    name = raw_text.strip(OUTER_PUNCTUATION)
    return AgentName(name=name if "." in name.rpartition(" ")[2][:-1] else name.rstrip("."))


def _is_person(segments: list[NameListSegment], index: int) -> bool:
    fragment = segments[index].fragment
    if "O" in fragment.shape:
        return False
    if "I" in fragment.shape or (
        len(fragment.shape) > 1 and score_given_name(fragment.words[0]) > 0
    ):
        return True
    if index + 1 == len(segments) or segments[index + 1].separator != ",":
        return False
    given = segments[index + 1].fragment
    return given.shape[0] == "I" or score_given_name(given.words[0]) > 0

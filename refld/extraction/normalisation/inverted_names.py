"""Decides whether a comma separates two people, or a family name from given names."""

from refld.extraction.normalisation.name_segments import NameListSegment, is_followed_by_initials
from refld.extraction.normalisation.name_words import (
    is_family_name,
    is_given_name,
    score_given_name,
)
from refld.extraction.normalisation.organisation_names import is_organisation


def is_inverted_name(segments: list[NameListSegment], index: int) -> bool:
    """Return whether `segments[index]` and the next are one person's family and given names."""
    family, given = segments[index].fragment, segments[index + 1].fragment
    if segments[index + 1].separator != "," or ("I" in family.shape and len(family.words[0]) == 1):
        return False
    if not given.shape.strip("Ip") or (given.shape == "A" and family.shape != "A"):
        return "I" not in family.shape[1:] and (len(family.shape) == 1 or family.shape[0] != "I")
    if "I" in family.shape or is_organisation(given):
        return False
    if ("C" in given.shape and "W" in given.shape) or ("C" in family.shape and "W" in family.shape):
        return len(given.shape) == 1 and given.shape != "C"  # else "ROE Anna, POE Peter"
    if is_separator_missing(segments, index + 1):
        return given.shape[0] == "I" or (
            is_followed_by_initials(segments, index + 1) and score_given_name(given.words[0]) > 0
        )
    is_last = index + 2 == len(segments) or segments[index + 2].separator != ","
    if len(family.shape.lstrip("p")) <= 1:
        if given.shape[0] == "I":  # "Fitzgerald, F. Scott"
            return is_last or is_given_name(given.words[-1])
        return given.shape != "WI" or given.words[1].endswith(".") or is_given_name(given.words[0])
    if len(given.shape.rstrip("Ip")) == 1:
        return "I" not in given.shape or is_given_name(given.words[0])
    if "W" not in family.shape and "C" not in given.shape and given.shape[0] != "I":
        return True
    # "Ana Roe, Luis Paz", "Roe Ana, Paz Luis" or "Ordóñez Paz, María José"?
    evidence = score_given_name(given.words[-1]) - score_given_name(family.words[0])
    if (
        given.shape[0] == "I"
        or score_given_name(given.words[0]) < 0
        or score_given_name(family.words[-1]) > 0
    ):
        return False
    are_given_names = is_given_name(given.words[0]) and not is_family_name(given.words[-1])
    if (
        is_last
        and are_given_names
        and (is_given_name(given.words[-1]) or score_given_name(family.words[0]) < 0)
    ):
        return True
    if is_last and _has_strong_separator(segments, index):
        return evidence >= 0
    return evidence > 0 and is_given_name(given.words[0]) and is_given_name(given.words[-1])


def is_separator_missing(segments: list[NameListSegment], index: int) -> bool:
    """Return whether `segments[index]` spans two names: "Roe, J. Poe, K. Doe, L."."""
    if is_followed_by_initials(segments, index):
        return True
    is_continuation = (
        index + 1 < len(segments)
        and segments[index + 1].separator == ","
        and segments[index + 1].fragment.shape[0] == "I"
    )
    return (
        is_continuation
        and is_followed_by_initials(segments, len(segments) - 2)
        and segments[-2].fragment.shape[0] == "I"
    )


def is_family_name_list(segments: list[NameListSegment]) -> bool:
    """Return whether `segments` are family names only: "Roe, Poe and Doe"."""
    if len(segments) < 3 or any(
        segment.fragment.shape.lstrip("p") not in ("W", "C") for segment in segments
    ):
        return False
    evidence = sum(score_given_name(segment.fragment.words[-1]) for segment in segments[1::2])
    is_unpaired = len(segments) % 2 or any(segment.separator != "," for segment in segments[1::2])
    return evidence <= 0 if is_unpaired else evidence < -1


def _has_strong_separator(segments: list[NameListSegment], index: int) -> bool:
    """Return whether a semicolon or a slash delimits the pair of segments at `index`."""
    return any(segment.separator in (";", "/") for segment in segments[index : index + 3])

"""Parses a list of people and organisations into names."""

import re
from collections.abc import Iterable, Sequence

from refld.extraction.normalisation.inverted_names import (
    is_family_name_list,
    is_inverted_name,
    is_separator_missing,
)
from refld.extraction.normalisation.name_segments import (
    OUTER_PUNCTUATION,
    NameListSegment,
    split_segments,
)
from refld.extraction.normalisation.name_words import (
    is_common_phrase,
    is_given_name,
    score_given_name,
)
from refld.extraction.normalisation.names_fast_path import parse_simple_names
from refld.extraction.normalisation.organisation_names import (
    build_organisation_name,
    find_organisation_end,
    is_acronym,
)
from refld.extraction.normalisation.person import (
    NameFragment,
    build_inverted_name,
    parse_full_name,
    score_family_first_order,
)
from refld.records.works import AgentName
from refld.text import citation_patterns
from refld.text.patterns import compile_lazily
from refld.text.scripts import (
    fold_digits_and_punctuation,
    has_non_european_script,
    is_right_to_left,
)

_ET_AL_PATTERN = compile_lazily(
    r"(?:\b(?:[Ee][Tt]\.? ?(?:al(?:ii|ia)?|AL|coll)\b|u\. ?a\b\.?(?! ?[A-Z]\.)|(?:and|&) others"
    r"|(?:und|u\.) andere|y (?:otros|cols)|e (?:outros|cols|altri)|et autres|m\. ?fl\b|i in\."
    r"|и др\b|та ін\b|ve diğ\w*|dkk\b|vd\.)"
    r"|(?<=[ ,])(?:等|他|ほか|외)(?!\w))\.?"
)

_ROLE_WORD_PATTERN = (
    r"(?:eds?|éds?|editors?|editor[ea]s|éditeurs?|hrsg|hgg?|hrg|herausgeber\w*|dirs?|coords?|orgs?"
    r"|comps?|red|bearb|trans|transl|translators?|trad|übers|a\.? c(?:ura|\.) di|cur|ред)"
)

_ROLE_PHRASE_PATTERN = compile_lazily(
    rf"(?i:[(\[]\s?{_ROLE_WORD_PATTERN}\b[^()\[\]]{{0,12}}[)\]]?)"
    rf"|(?<![\w-])(?:{_ROLE_WORD_PATTERN}|Eds|Hrsg|Hg|Editors?)\b\.?"
    r"(?: (?:by|von|v\.|par|por))?(?![-'’])"
    r"|^(?:[Ii]n:? (?=[^a-z])|[Bb]y |(?:[Ee]dited |[Tt]ranslated |and ){1,3}by "
    r"|sous la dir\w*\.? de )"
)

_CAPITALISED_KEYWORD_PATTERN = compile_lazily(r"E[dt]|H[rg]|In:? |By |等|他|ほか|외")
# "Ram- bow", but not "Forst- und Jagdverein" or "Roe- de Poe".
_SPLIT_NAME_PATTERN = compile_lazily(
    r"(?<=[a-zß-ÿ])- (?!(?:und|oder|and|v[ao]n|de[lr]?|d[aiu]|l[ae]|u)\b)(?=[a-zß-ÿ])"
)
_LEADING_BACK_REFERENCE_PATTERN = compile_lazily(
    rf"\W*(?:{citation_patterns.SAME_AUTHOR_PATTERN}|{citation_patterns.SAME_WORK_PATTERN}"
    r"|(?:Ders|Dies|Id|Ead)$)"
)
_TRAILING_BACK_REFERENCE_PATTERN = compile_lazily(
    rf"[,;] (?:{citation_patterns.EARLIER_WORK_PATTERN}|{citation_patterns.SAME_WORK_PATTERN}).*"
)


def split_names(text: str) -> tuple[AgentName, ...]:
    """Return the people and organisations in `text`, without "et al." and role keywords."""
    return split_name_lists([text])[text]


def split_name_lists(texts: Iterable[str]) -> dict[str, tuple[AgentName, ...]]:
    """Return the result of `split_names` for each of `texts`. Each step runs on the whole batch."""
    names_by_text, other_texts = {}, []
    for text in dict.fromkeys(texts):
        if has_non_european_script(text):
            names_by_text[text] = _parse_multiscript_names(fold_digits_and_punctuation(text))
        elif names := parse_simple_names(text):
            names_by_text[text] = names
        else:
            other_texts.append(text)
    names_by_text.update(zip(other_texts, _parse_general_lists(other_texts), strict=True))
    return names_by_text


def _parse_multiscript_names(text: str) -> tuple[AgentName, ...]:
    from refld.extraction.normalisation.cjk_names import parse_cjk_names
    from refld.extraction.normalisation.right_to_left_names import parse_right_to_left_names

    if any(map(is_right_to_left, text)):
        return parse_right_to_left_names(text)
    return parse_cjk_names(text, lambda part: _parse_general_lists([part])[0])


def _parse_general_lists(texts: Sequence[str]) -> list[tuple[AgentName, ...]]:
    texts = [_remove_keywords(text) for text in texts]
    segment_lists = [split_segments(text) for text in texts]
    return list(map(_parse_segments, texts, segment_lists, strict=True))


def _remove_keywords(text: str) -> str:
    """Return `text` without back references, "et al.", roles and outer punctuation."""
    if back_reference := _LEADING_BACK_REFERENCE_PATTERN.match(text):
        text = f" {text[back_reference.end() :]}"
    text = _TRAILING_BACK_REFERENCE_PATTERN.sub(" ", text)
    if "- " in text:
        text = _SPLIT_NAME_PATTERN.sub("", text)
    # Few keywords are capitalised, and a test for those is faster than the two patterns.
    if (
        not text.istitle()
        or "(" in text
        or "[" in text
        or _CAPITALISED_KEYWORD_PATTERN.search(text)
    ):
        text = _ROLE_PHRASE_PATTERN.sub(" ", _ET_AL_PATTERN.sub(" ", text))
    return text.strip(OUTER_PUNCTUATION)


def _parse_segments(text: str, segments: list[NameListSegment]) -> tuple[AgentName, ...]:
    if len(segments) == 1 and (
        is_acronym(segments[0].fragment)
        or (segments[0].fragment.shape == "W" and is_common_phrase(segments[0].fragment.words))
    ):
        return (AgentName(name=text.rstrip(".")),)
    if is_family_name_list(segments):
        return tuple(parse_full_name(segment.fragment) for segment in segments)
    family_first_score = sum(
        score_family_first_order(*segment.fragment.words)
        for segment in segments
        if segment.fragment.shape in ("WW", "CC")
    )
    names: list[AgentName] = []
    index = 0
    while index < len(segments):
        if (end := find_organisation_end(segments, index)) > index:
            names.append(
                build_organisation_name(text[segments[index].start : segments[end - 1].end])
            )
            index = end
        else:
            index = _parse_person(segments, index, names, family_first_score)
    return tuple(names)


def _parse_person(
    segments: list[NameListSegment], index: int, names: list[AgentName], family_first_score: int
) -> int:
    """Append the person at `segments[index]` to `names`; return the next segment's index."""
    fragment = segments[index].fragment
    shape = fragment.shape
    if index + 1 < len(segments) and is_inverted_name(segments, index):
        given = segments[index + 1].fragment
        split_index = len(given.shape) - len(given.shape.lstrip("I"))
        if 0 < split_index < len(given.shape.rstrip("p")) and is_separator_missing(
            segments, index + 1
        ):
            names.append(build_inverted_name(fragment, given[:split_index]))  # "Roe, J. Poe, K."
            segments[index + 1].fragment = given[split_index:]
            return index + 1
        names.append(build_inverted_name(fragment, given))
        return index + 2
    is_continuation = bool(names and names[-1].family) and segments[index].separator == ","
    if is_continuation and not shape.strip("I"):  # "Roe, J., K."
        last, extra_initials = names[-1], build_inverted_name(fragment, fragment).given
        names[-1] = AgentName(
            f"{last.given or ''} {extra_initials}".lstrip(), last.family, last.suffix
        )
    elif is_continuation and not shape.strip("p"):  # "Roe, J., van der"
        last = names[-1]
        names[-1] = AgentName(
            last.given, " ".join([*fragment.words, last.family or ""]), last.suffix
        )
    elif len(shape) > 3 and (
        repetition := re.fullmatch(r"(?:p*[WC]I+){2,}|(?:I+p*[WC]){2,}", shape)
    ):
        name_pattern = "I+p*[WC]" if repetition[0][0] == "I" else "p*[WC]I+"  # "Roe J. Poe K."
        names += [
            parse_full_name(fragment[slice(*match.span())])
            for match in re.finditer(name_pattern, shape)
        ]
    elif len(shape) > (3 if len(segments) > 1 else 5) and _has_alternating_names(fragment):
        names += [parse_full_name(fragment[start : start + 2]) for start in range(0, len(shape), 2)]
    elif is_acronym(fragment) and not _has_uppercase_neighbour(segments, index):
        names.append(AgentName(name=fragment.words[0].rstrip(".")))
    else:
        names.append(parse_full_name(fragment, family_first_score))
    return index + 1


def _has_uppercase_neighbour(segments: list[NameListSegment], index: int) -> bool:
    """Return whether a surname near `index` is upper case too, which rules out an acronym."""
    neighbours = segments[max(index - 2, 0) : index] + segments[index + 1 : index + 3]
    return any(
        "C" in segment.fragment.shape and not is_acronym(segment.fragment) for segment in neighbours
    )


def _has_alternating_names(fragment: NameFragment) -> bool:
    """Return whether `fragment` lists people without commas: "Anna Roe Peter Poe"."""
    if fragment.shape.strip("W") or len(fragment.shape) % 2:
        return False
    return all(map(is_given_name, fragment.words[::2])) and all(
        score_given_name(word) <= 0 for word in fragment.words[1::2]
    )

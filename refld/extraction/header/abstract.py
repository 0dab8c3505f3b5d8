"""Assembles the abstract and the keywords from the labelled segments of a page."""

import re
from collections.abc import Sequence

from refld.extraction.header.addresses import remove_addresses
from refld.extraction.header.language import detect_language
from refld.extraction.header.segments import Segment, normalise_width
from refld.extraction.header.vocabulary import match_cue
from refld.text.cleaning import clean_text
from refld.text.scripts import is_cjk

_COPYRIGHT_PATTERN = re.compile(
    r"(?<=\.) (?:Copyright )?(?:©|\(c\)|[DÓr]) ?(?:19|20)\d\d .{0,150}$"
)
_KEYWORD_SEPARATORS = ("[·•∙⋅|■]", "[;؛]", "[,、،]", r" [–—/-] |\t", r"(?<=[\w)]{3})\.\s")
_MAX_KEYWORD_LENGTH = 100
_MIN_LANGUAGE_WORD_COUNT = 4
_MAX_RUNNING_HEADER_COUNT = 3
_SENTENCE_ENDS = tuple(".?!。)”")


def select_field(segments: Sequence[Segment], label: str, language: str | None) -> list[Segment]:
    """Return the `segments` of the field `label`: in `language`, if it is printed in several."""
    versions: list[list[Segment]] = []
    is_open = False
    for segment in segments:
        if segment.label != label or segment.cue in ("notice", "classification"):
            is_open = False
        elif not versions or segment.cue == label:
            versions.append([segment])
            is_open = True
        elif not _join_segments(versions[-1]):
            # The text of a heading is below it, whatever the reading order puts between them.
            if segment.lines[0].bottom > versions[-1][-1].lines[0].top:
                versions[-1].append(segment)
                is_open = True
        elif _is_translation(segment, versions[-1]):
            versions.append([segment])
            is_open = True
        elif is_open or (label == "abstract" and _resumes_text(segment, versions[-1][-1])):
            versions[-1].append(segment)
            is_open = True
    if len(versions) < 2:
        return versions[0] if versions else []
    return max(
        versions,
        key=lambda version: (
            bool(_join_segments(version)),
            detect_language(_join_segments(version)) in (language, None),
            version[0].cue == label,
        ),
    )


def _is_translation(segment: Segment, version: Sequence[Segment]) -> bool:
    """Return whether the paragraph `segment` has another language than `version`."""
    if len(segment.lines) < 3 or len(version) == len(version[0].lines) == 1:
        return False
    texts = segment.text, _join_segments(version)
    languages = {detect_language(text, _MIN_LANGUAGE_WORD_COUNT) for text in texts}
    return len(languages - {None}) == 2


def _resumes_text(segment: Segment, previous_segment: Segment) -> bool:
    """Return whether `segment` continues `previous_segment` after a side column or a footnote."""
    return segment.lines[0].font_size == previous_segment.lines[-1].font_size and (
        segment.cue == "background" or not previous_segment.text.endswith(_SENTENCE_ENDS)
    )


def find_continuation(abstract: Sequence[Segment], next_page: Sequence[Segment]) -> list[Segment]:
    """Return the segments at the top of `next_page` that finish `abstract`."""
    font_size, continuation = abstract[-1].lines[-1].font_size, list[Segment]()
    is_unfinished = not abstract[-1].text.endswith(_SENTENCE_ENDS)
    for index, segment in enumerate(next_page):
        is_match = (
            segment.cue in (None, "background")
            and abs(segment.lines[0].font_size - font_size) < 0.3
            and (
                segment.label == "abstract"
                or (
                    is_unfinished
                    and not continuation
                    and segment.label == "body"
                    and segment.is_prose
                )
            )
        )
        if is_match:
            continuation.append(segment)
        elif continuation or segment.cue or index >= _MAX_RUNNING_HEADER_COUNT:
            break
    return continuation


def _join_segments(segments: Sequence[Segment]) -> str:
    """Return the lines of `segments` without the heading."""
    text = "\n".join([segment.text for segment in segments])
    match = match_cue(normalise_width(text[:50]))
    return text[match.end() :] if match and match.lastgroup == segments[0].label else text


def format_abstract(segments: Sequence[Segment]) -> str:
    """Return the text of the abstract `segments`, without a heading or a copyright notice."""
    return remove_addresses(_COPYRIGHT_PATTERN.sub("", clean_text(_join_segments(segments))))


def split_keywords(segments: Sequence[Segment]) -> tuple[str, ...]:
    """Return the distinct phrases of the keyword `segments`."""
    text = remove_addresses(normalise_width(_join_segments(segments))).strip(" .。\n")
    separator = next((each for each in _KEYWORD_SEPARATORS if re.search(each, text)), None)
    if separator == _KEYWORD_SEPARATORS[2] and len(re.findall(_KEYWORD_SEPARATORS[4], text)) >= max(
        text.count(","), 2
    ):
        separator = _KEYWORD_SEPARATORS[4]
    rows = text.split("\n")
    # In a column with one phrase on each line, few lines have a separator.
    if len(rows) > 2 and separator and 2 * len(re.findall(separator, text)) < len(rows) - 1:
        separator = None
    if separator is None and len(rows) == 1 and text and is_cjk(text[0]):
        separator = " "
    elif separator is None:
        separator = r"\n(?![a-z(])" if text[:1].isupper() else r"(?<!-)\n"
    elif separator == "[;؛]" and text.count(",") > 2 * text.count(";"):
        separator = "[;,]"
    phrases = (
        clean_text(phrase).strip(" .,;:").removeprefix("and ")
        for phrase in re.split(rf"(?:{separator})(?![^()]{{0,40}}\))", text)
    )
    return tuple(
        dict.fromkeys(
            phrase
            for phrase in phrases
            if len(phrase) <= _MAX_KEYWORD_LENGTH and any(map(str.isalpha, phrase))
        )
    )

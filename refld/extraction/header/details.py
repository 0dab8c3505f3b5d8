"""Collects the abstract, the keywords and the language of a paper from its labelled pages."""

from refld.extraction.header.abstract import (
    find_continuation,
    format_abstract,
    select_field,
    split_keywords,
)
from refld.extraction.header.doubts import MIN_PROBABILITY, describe_doubt
from refld.extraction.header.language import detect_language
from refld.extraction.header.pages import FrontMatter, HeaderPage, join_prose
from refld.extraction.header.segments import Segment
from refld.records.papers import PaperDetails

_MIN_UNHEADED_PROBABILITY = 0.6
_MIN_LANGUAGE_WORD_COUNT = 4
_MIN_ABSTRACT_LENGTH = 40
_MAX_HEADING_LENGTH = 25
_MIN_NOTE_MARK_COUNT = 2  # One may be an abstract's note on funding.


def extract_details(
    front_matter: FrontMatter, title_page: HeaderPage, warnings: list[str]
) -> PaperDetails:
    """Return the abstract, the keywords and the language, and append doubts to `warnings`."""
    for header_page in front_matter.iter_abstract_pages(title_page):
        if header_page.get_segments("abstract"):
            break
    segments = header_page.segments
    language = detect_language(
        join_prose(segments) or " ".join(each.text for each in title_page.title),
        _MIN_LANGUAGE_WORD_COUNT,
    )
    abstract_segments = select_field(segments, "abstract", language)
    if abstract_segments and _is_other_text(abstract_segments, segments):
        abstract_segments = []
    keyword_segments = select_field(segments, "keywords", language)
    if (
        abstract_segments
        and not keyword_segments
        and header_page.index + 1 < front_matter.page_count
        and not any(each.is_prose or each.cue for each in header_page.get_segments("body"))
        and (
            not abstract_segments[-1].text.endswith(".")
            or "keywords" in front_matter.find_cues(header_page.index + 1)
        )
    ):
        next_segments = front_matter.label_page(header_page.index + 1).segments
        abstract_segments += find_continuation(abstract_segments, next_segments)
        keyword_segments = select_field(next_segments, "keywords", language)
    abstract = format_abstract(abstract_segments)
    if len(abstract) < _MIN_ABSTRACT_LENGTH:
        abstract = ""
    elif _is_doubtful(abstract_segments):
        warnings.append(describe_doubt("abstract", abstract))
        abstract = ""
    keywords = split_keywords(keyword_segments)
    if keywords and _is_doubtful(keyword_segments):
        warnings.append(describe_doubt("list of keywords", ", ".join(keywords)))
        keywords = ()
    return PaperDetails(abstract or None, keywords, language=language)


def _is_other_text(abstract_segments: list[Segment], segments: list[Segment]) -> bool:
    """Return whether `abstract_segments` are the body or the terms of use among `segments`.

    That is so if they have no heading of their own, and follow another or refer to notes.
    """
    # "Methods" or "Results" shows a structured abstract, which may start with "Introduction".
    if any(segment.cue == "abstract" for segment in segments) or any(
        segment.cue == "background" for segment in abstract_segments
    ):
        return False
    first_segment = abstract_segments[0]
    index = segments.index(first_segment)
    heading = first_segment if first_segment.cue or not index else segments[index - 1]
    if len(heading.text) <= _MAX_HEADING_LENGTH and (
        heading.cue == "introduction" or (heading.cue == "notice" and heading.text.endswith(":"))
    ):
        return True
    note_mark_count = sum(
        line.text.endswith((".", ",", "”"), 0, start) and line.text[start:end].isdigit()
        for segment in abstract_segments
        for line in segment.lines
        for start, end in line.superscript_ranges
    )
    return note_mark_count >= _MIN_NOTE_MARK_COUNT


def _is_doubtful(segments: list[Segment]) -> bool:
    """Return whether the field in `segments` is unlikely. Without a heading, it needs more."""
    min_probability = MIN_PROBABILITY if segments[0].cue else _MIN_UNHEADED_PROBABILITY
    return max(segment.probability for segment in segments) < min_probability

"""Assembles the title from the labelled segments of a page."""

import re
from collections.abc import Sequence
from itertools import pairwise

from refld.extraction.header.addresses import remove_addresses
from refld.extraction.header.language import detect_language, detect_script, select_languages
from refld.extraction.header.models import TITLE_LABELS
from refld.extraction.header.segments import Segment
from refld.extraction.layout.blocks import strip_trailing_marker
from refld.text.cleaning import clean_text
from refld.text.folding import fold_to_alphanumeric

_TRAILING_MARKER_PATTERN = re.compile(r"(?: ?\[(?:v|version )\d.*|[ *∗⁎†‡§¶☆★⋆✩•\ue000-\uf8ff]+)$")
_TITLE_LABEL_PATTERN = re.compile(r"^(?:Title|TITLE|Titel|Titre|Título) ?: ?")
_CITING_SENTENCE_PATTERN = re.compile(r" \[\d{1,3}\]\.")
_MIN_TRANSLATION_PROBABILITY = 0.5
_MIN_CONFIDENT_PROBABILITY = 0.9


def select_title(segments: Sequence[Segment], body_text: str) -> list[Segment]:
    """Return the segments of the title, or [] if there is none.

    Of a title and its translations, the one in the language of `body_text` is chosen.
    """
    titles: list[list[Segment]] = []
    previous_label = ""
    for upper, lower in pairwise(segments):
        if _starts_title(upper, lower):
            upper.label, upper.probability, lower.label = "title", lower.probability, "subtitle"
    for segment in segments:
        if segment.label in TITLE_LABELS and _CITING_SENTENCE_PATTERN.search(segment.text):
            segment.label = "other"
        if previous_label in TITLE_LABELS and _continues_title(segment, titles[-1][-1]):
            segment.label = "title+"
        if segment.label == "title+" and previous_label in TITLE_LABELS:
            titles[-1].append(segment)
        elif segment.label in TITLE_LABELS:
            is_adjacent = previous_label in TITLE_LABELS
            if is_adjacent and _is_subtitle(segment, titles[-1]):
                titles[-1].append(segment)
            else:
                titles.append([segment])
        previous_label = segment.label
    if len(titles) < 2:
        # A page that starts with one line and a byline has that line as its title.
        is_bare = [segment.label for segment in segments[:2]] == ["masthead", "author"]
        return titles[0] if titles else list(segments[:is_bare])
    body_script, body_language = detect_script(body_text), detect_language(body_text, 3)

    def rank_title(title: list[Segment]) -> tuple[bool, ...]:
        text = " ".join(segment.text for segment in title)
        return (
            title[0].probability >= _MIN_TRANSLATION_PROBABILITY,
            bool(body_text) and detect_script(text) == body_script,
            not body_language or detect_language(text) in (body_language, None),
            title[0].probability >= _MIN_CONFIDENT_PROBABILITY and title[0].label != "subtitle",
        )

    return max(titles, key=rank_title)


def _starts_title(upper: Segment, lower: Segment) -> bool:
    """Return whether `upper` is a doubtful masthead that is set like the title `lower` below it."""
    upper_line, line = upper.lines[-1], lower.lines[0]
    return (
        (upper.label, lower.label) == ("masthead", "title")
        and upper.probability < _MIN_CONFIDENT_PROBABILITY
        and upper_line.font_size >= line.font_size
        and 0 < line.top - upper_line.top < 2 * upper_line.font_size
    )


def _continues_title(segment: Segment, title_end: Segment) -> bool:
    """Return whether `segment` is the next line of `title_end`, although labelled otherwise."""
    if segment.label in ("title", "translation"):
        return segment.text[0].islower()
    return (
        segment.label in ("other", "masthead")
        and segment.probability < _MIN_CONFIDENT_PROBABILITY
        and _is_wrapped(title_end, segment)
    )


def _is_subtitle(segment: Segment, title: Sequence[Segment]) -> bool:
    """Return whether `segment`, directly below `title`, is a subtitle instead of a translation."""
    title_text = " ".join(each.text for each in title)
    if detect_script(title_text) != detect_script(segment.text):
        return False
    languages, title_languages = (
        select_languages(text.lower().split()) for text in (segment.text, title_text)
    )
    if languages and title_languages and languages.isdisjoint(title_languages):
        return False
    return segment.label == "subtitle" or (len(languages) == 1 and languages == title_languages)


def _is_wrapped(upper: Segment, lower: Segment) -> bool:
    """Return whether `lower` follows a longer line of the same style at the usual spacing."""
    upper_line, line = upper.lines[-1], lower.lines[0]
    return (
        (upper_line.font_size, upper_line.is_bold) == (line.font_size, line.is_bold)
        and 0 < line.top - upper_line.top < 1.3 * line.font_size
        and len(upper_line.text) > len(line.text)
    )


def format_title(segments: Sequence[Segment], embedded_title: str | None) -> str:
    """Return the text of the title `segments`, with a colon before the subtitle.

    `embedded_title` replaces a title in capitals that has the same letters.
    """
    parts: list[list[Segment]] = []
    for segment in segments:
        if not parts or (segment.label != "title+" and not _is_wrapped(parts[-1][-1], segment)):
            parts.append([])
        parts[-1].append(segment)
    title = ""
    for part in parts:
        *lines, last_line = [line for segment in part for line in segment.lines]
        text = clean_text(
            "\n".join([*(line.text for line in lines), strip_trailing_marker(last_line)])
        )
        separator = "" if not title else " " if title[-1] in ":.?!–—-" else ": "
        title += separator + _TRAILING_MARKER_PATTERN.sub("", text)
    title = _TITLE_LABEL_PATTERN.sub("", title)
    if (
        embedded_title
        and (title.isupper() or title[:1].islower())
        and fold_to_alphanumeric(embedded_title) == fold_to_alphanumeric(title)
    ):
        title = " ".join(embedded_title.split())
    return remove_addresses(title)

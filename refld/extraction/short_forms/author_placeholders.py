"""Replaces author placeholders (a dash, "Ders.", "Idem") with the previous authors."""

import re

from msgspec.structs import replace

from refld.records.references import Reference
from refld.records.works import AgentName, Work
from refld.text import citation_patterns
from refld.text.folding import extract_words
from refld.text.patterns import compile_lazily

_NAME_LABELS = ("author", "editor", "organization")
_AUTHOR_PLACEHOLDER_PATTERN = compile_lazily(
    rf"\s*(?:(?P<dash>{citation_patterns.AUTHOR_DASH_PATTERN})|{citation_patterns.SAME_AUTHOR_PATTERN})"
)
_NAME_SEPARATOR_PATTERN = compile_lazily(r"[\s.]*(?:[,;/&]|(?:and|und|et|y|e|with|mit|u\.)\s)")
_ADDITIONAL_DASH_PATTERN = compile_lazily(
    rf"[\s,;/&]+(?:(?:and|und|et|y|e) )?{citation_patterns.AUTHOR_DASH_PATTERN}"
)
_EDITOR_PLACEHOLDER_PATTERN = compile_lazily(
    r"[NnSs](?=[: ])(?:(?<=\b(?i:in|en))|(?<=\b(?i:dans))):? "  # `re` skips to the first set
    rf"{citation_patterns.SAME_AUTHOR_PATTERN} ?[(,]? ?(?i:h|ed|dir|a c)"
)


def match_author_placeholder(reference: Reference) -> re.Match[str] | None:
    """Match the author placeholder that starts `reference`. A dash before a name is a bullet."""
    placeholder = _AUTHOR_PLACEHOLDER_PATTERN.match(reference.text)
    if placeholder is None or not placeholder["dash"]:
        return placeholder
    if len(placeholder["dash"]) > 1 or _NAME_SEPARATOR_PATTERN.match(
        reference.text, placeholder.end()
    ):
        return placeholder
    precedes_name = any(
        span.label in _NAME_LABELS and span.start <= placeholder.end() + 1 < span.end
        for span in reference.spans
    )
    return None if precedes_name else placeholder


def replace_author_placeholder(
    reference: Reference, placeholder: re.Match[str], previous_work: Work
) -> Reference:
    """Return `reference` with `placeholder` replaced by the people of `previous_work`."""
    work = reference.work
    people = previous_work.authors or previous_work.editors
    if not people and previous_work.organization:
        people = (AgentName(name=previous_work.organization),)
    dash_count, end = 1, placeholder.end()
    while dash_match := _ADDITIONAL_DASH_PATTERN.match(reference.text, end):
        dash_count, end = dash_count + 1, dash_match.end()
    additional_authors = work.authors if _NAME_SEPARATOR_PATTERN.match(reference.text, end) else ()
    # Keep only names that occur in the text; the others come from an earlier resolution.
    author_words = set(extract_words(reference.text[end : _find_author_span_end(reference)]))
    additional_authors = tuple(
        name
        for name in additional_authors
        if author_words.issuperset(extract_words(name.sort_name))
    )
    # With one dash per author, the remaining previous authors are excluded.
    if dash_count > 1:
        people = people[:dash_count]
    people += tuple(name for name in additional_authors if name not in people)
    if previous_work.editors and not previous_work.authors and _has_editor_role(reference, end):
        return replace(reference, work=replace(work, authors=(), editors=people))
    et_al = work.et_al or (previous_work.et_al and not additional_authors)
    return replace(reference, work=replace(work, authors=people, et_al=et_al))


def replace_editor_placeholder(reference: Reference) -> Reference:
    """Return `reference` with its authors as editors if it contains "in: ders. (Hg.)"."""
    work = reference.work
    if work.authors and work.container and _EDITOR_PLACEHOLDER_PATTERN.search(reference.text):
        return replace(reference, work=replace(work, editors=work.authors))
    return reference


def _find_author_span_end(reference: Reference) -> int:
    return next((span.end for span in reversed(reference.spans) if span.label == "author"), 0)


def _has_editor_role(reference: Reference, start: int) -> bool:
    role = reference.text[start : start + 12].lstrip(" .,([").lower()
    return role.startswith(("ed.", "eds", "éd", "hg", "hrsg", "dir", "org", "coord", "a cura"))

"""Classifies short-form citations and extracts the text that identifies their work."""

import re
from typing import NamedTuple

from refld.extraction.short_forms.cases import is_case_short_form
from refld.records.references import Reference
from refld.records.works import LEGAL_TYPES
from refld.text import citation_patterns
from refld.text.folding import extract_words
from refld.text.patterns import compile_lazily

_MAX_SHORT_FORM_LENGTH = 400  # in characters; a later back reference is part of a comment
_MAX_NAME_WORD_COUNT = 6
_SIGNAL_PATTERN = r"[\W\d]{0,8}(?i:(?:see(?: also)?|cfr?|vgl|voir|siehe|v[ée]ase)\W{1,3})?"
_IBID_PATTERN = compile_lazily(
    rf"{_SIGNAL_PATTERN}(?:{citation_patterns.SAME_WORK_PATTERN}|(?i:loc\.? ?cit|a\. ?a\. ?O)\b"
    rf"|(?i:id\.|[ií]dem\b)(?=\W*(?:$|{citation_patterns.LOCATOR_PATTERN}|\d{{1,3}}\b"
    r"|(?<=\()[a-z]|(?<=\()\w+, (?:C\.)?J\.|art\.|at \*)))"
)
_BACK_REFERENCE_PATTERN = compile_lazily(
    r"(?=\b[^\W\d]|[(\[])"  # a lookahead that fails fast
    rf"(?:{citation_patterns.EARLIER_NOTE_PATTERN}|{citation_patterns.EARLIER_WORK_PATTERN}|\b(?P<ibid>{citation_patterns.SAME_WORK_PATTERN}))"
)
_NOTE_REFERENCE_PATTERN = compile_lazily(citation_patterns.EARLIER_NOTE_PATTERN)
_LOCATOR_PATTERN = compile_lazily(
    r"(?<![a-z](?![§¶]))"  # a lookbehind that fails fast
    rf"(?:{citation_patterns.LOCATOR_PATTERN}|\bpassim\b|(?<=\d\d\d\d)[a-z]?\)?[:,] ?\d"
    r"|(?<=[,”\"’».?!]) \d{1,3}(?!\d)[-–\d, fn.]{0,30}$)"
)
_YEAR_PATTERN = compile_lazily(citation_patterns.CITATION_YEAR_PATTERN)
_NAME_AND_YEAR_PATTERN = compile_lazily(
    r"(?:(?:[^\W\da-z](?:[^\W\d]|['’.-])*+|von|van|de|der|und|and|et|al\.?|y|e|u\.|a\.|&"
    r"|\(\w{2,4}\.\))[ /]{0,3}+)"
    r"{1,9}?,? ?\(?\d{4}[a-z]?\)?\W*"
)
_CONTAINER_PREFIX_PATTERN = compile_lazily(r"[,.”\"’»] (?:[Ii]n|dans|en)\b:? ")
_ARTICLE_NUMBERING_PATTERN = compile_lazily(
    r"\d\W{1,3}\w?\d+(?:[-–]\d+)? \(\d{4}\)|\d \(\d{4}\),? \w?\d"
)


class ParsedShortForm(NamedTuple):
    """The parts of a citation whose work is described by another reference."""

    identifying_text: str  # the names, year and title words
    has_back_reference: bool = (
        False  # "op. cit." or similar; if false, this may be the work's only citation
    )
    is_ibid: bool = False  # "ibid."
    note_number: str | None = None  # the number of the note referred to
    is_container_reference: bool = False  # the back reference is to the containing book or journal


def parse_short_form(reference: Reference) -> ParsedShortForm:
    """Parse `reference` on the assumption that it is a short form."""
    text = reference.text[:_MAX_SHORT_FORM_LENGTH]
    if ibid := _IBID_PATTERN.match(text):
        # With a date, "ibid." means another article in the same journal or newspaper.
        has_year = bool(_YEAR_PATTERN.search(_truncate_at_locator(text[ibid.end() :])))
        has_numbering = bool(_ARTICLE_NUMBERING_PATTERN.search(text))
        if not (note := _NOTE_REFERENCE_PATTERN.search(text)):
            return ParsedShortForm("", not has_numbering, is_ibid=not (has_year or has_numbering))
        return ParsedShortForm("", has_back_reference=True, note_number=note["note"])
    if is_case_short_form(reference):
        return ParsedShortForm(reference.work.title or "", has_back_reference=True)
    has_cue = citation_patterns.may_have_back_reference(text)
    back_reference = _BACK_REFERENCE_PATTERN.search(text) if has_cue else None
    if back_reference is None or (
        back_reference["ibid"] and _ARTICLE_NUMBERING_PATTERN.search(text)
    ):
        return ParsedShortForm("" if back_reference else _truncate_at_locator(text))
    identifying_text = _truncate_at_locator(text[: back_reference.start()].rstrip(" ,"))
    note = _NOTE_REFERENCE_PATTERN.search(text, back_reference.start())
    number = note["note"] if note else None
    title = next((span for span in reference.spans if span.label == "title"), None)
    if title and title.end <= back_reference.start():
        if container_prefix := _CONTAINER_PREFIX_PATTERN.search(
            text, title.end - 1, back_reference.end()
        ):
            return ParsedShortForm(text[: container_prefix.start()], is_container_reference=True)
        if back_reference["ibid"]:
            return ParsedShortForm(identifying_text, is_container_reference=True)
    return ParsedShortForm(identifying_text, has_back_reference=True, note_number=number)


def is_short_form(reference: Reference) -> bool:
    """Return whether `reference` only refers to a work that is described elsewhere."""
    return not is_full_reference(reference) and is_back_reference_only(
        reference, parse_short_form(reference)
    )


def is_full_reference(reference: Reference) -> bool:
    """Return whether the fields of `reference` alone rule out a short form (the usual case)."""
    work = reference.work
    if not (work.year and (work.authors or work.editors)):
        return False
    source = work.container or work.publisher or work.location or work.doi or work.url
    return bool((work.title and source) or (work.container and work.volume))


def is_back_reference_only(reference: Reference, short_form: ParsedShortForm) -> bool:
    """Return whether `reference` has too few fields to be a work if `short_form` is unresolved."""
    work = reference.work
    if short_form.has_back_reference:
        is_described = (
            work.title and work.year and (work.publisher or work.location or work.container)
        )
        return not (is_described and _YEAR_PATTERN.search(short_form.identifying_text))
    if work.type in LEGAL_TYPES:
        return False
    if short_form.is_container_reference or work.url or work.doi or work.arxiv:
        return False
    has_locator = len(short_form.identifying_text) < len(reference.text) <= _MAX_SHORT_FORM_LENGTH
    # Outside a note a false positive would lose a listed work, so require "Roe 2004, p. 4".
    if not (
        reference.in_note or (has_locator and _is_author_year_page(reference.text, short_form))
    ):
        return False
    # Limit the name count, so that a title mislabelled as names does not lose its work.
    if len(extract_words(short_form.identifying_text)) > _MAX_NAME_WORD_COUNT or re.search(
        r"\d", _YEAR_PATTERN.sub("", short_form.identifying_text)
    ):
        return False
    if work.authors and not (work.title or work.container or work.genre or work.publisher):
        return True
    return not work.volume and bool(_NAME_AND_YEAR_PATTERN.fullmatch(short_form.identifying_text))


def _is_author_year_page(text: str, short_form: ParsedShortForm) -> bool:
    locator_text = text[len(short_form.identifying_text) :]
    return (
        bool(_NAME_AND_YEAR_PATTERN.fullmatch(short_form.identifying_text))
        and max(map(len, extract_words(locator_text)), default=0) < 6
    )


def _truncate_at_locator(text: str) -> str:
    """Return `text` up to the page or section that it cites."""
    locator = _LOCATOR_PATTERN.search(text)
    if locator is None:
        return text
    has_year_suffix = (
        text[locator.start()].islower() and text[locator.start() - 1 : locator.start()].isdigit()
    )
    return text[: locator.start() + has_year_suffix]

"""Extracts and formats the sentence that contains a citation."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from refld.extraction.citation_labels import classify_citation
from refld.extraction.contexts.citation import InTextCitation
from refld.records.documents import Passage
from refld.records.references import Mention
from refld.text.cleaning import clean_text
from refld.text.prose import iter_sentence_boundaries

MAX_SENTENCE_LENGTH = 600
_SUPERSCRIPT_TRANSLATION_TABLE = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")


def build_mentions(passage: Passage, citations: Sequence[InTextCitation]) -> Iterator[Mention]:
    """Yield a mention for each of `citations`, which must be sorted by offset in `passage`."""
    text = passage.text
    citation_starts = [citation.start for citation in citations]
    boundaries = [0, *iter_sentence_boundaries(text), len(text)]
    for citation in citations:
        sentence_start = boundaries[
            bisect_right(boundaries, citation.start, hi=len(boundaries) - 1) - 1
        ]
        sentence_end = boundaries[bisect_left(boundaries, citation.end, hi=len(boundaries) - 1)]
        start, end = _truncate_sentence(text, sentence_start, sentence_end, citation)
        sentence = _render_sentence(passage, start, end, citation_starts)
        marker = citation.start - start, citation.end - start
        yield Mention(
            _clean_marker(text[citation.start : citation.end][:MAX_SENTENCE_LENGTH]),
            "… " * (start > sentence_start) + clean_text(sentence) + " …" * (end < sentence_end),
            passage.section,
            passage.get_page_number(citation.start),
            classify_citation(text[start:end], marker, passage.section),
        )


def _clean_marker(text: str) -> str:
    """Return `text` without outer separators and unpaired brackets, as in "(Roe 2004;"."""
    text = clean_text(text).strip(",; ")
    for opening_bracket, closing_bracket in ("()", "[]"):
        if closing_bracket not in text:
            text = text.removeprefix(opening_bracket)
        if opening_bracket not in text:
            text = text.removesuffix(closing_bracket)
    return text


def _truncate_sentence(
    text: str, start: int, end: int, citation: InTextCitation
) -> tuple[int, int]:
    """Return the bounds of at most `MAX_SENTENCE_LENGTH` characters around `citation`.

    The bounds are at word boundaries, with about two thirds of the context before `citation`.
    """
    if end - start <= MAX_SENTENCE_LENGTH:
        return start, end
    context_length = max(MAX_SENTENCE_LENGTH - (citation.end - citation.start), 0)
    cut_offset = max(
        start, min(citation.start - context_length * 2 // 3, end - MAX_SENTENCE_LENGTH)
    )
    if cut_offset > start:
        start = text.find(" ", cut_offset, citation.start) + 1 or cut_offset
    cut_offset = start + MAX_SENTENCE_LENGTH
    if cut_offset < end:
        space_offset = text.rfind(" ", citation.end, cut_offset)
        end = space_offset if space_offset > 0 else cut_offset
    return start, end


def _render_sentence(passage: Passage, start: int, end: int, citation_starts: list[int]) -> str:
    """Return the text from `start` to `end` with superscripts formatted.

    Citations are bracketed and exponents become Unicode superscripts: "10⁵ cells[12]".
    """
    parts = []
    index = bisect_left(passage.superscript_ranges, (start, 0))
    while index < len(passage.superscript_ranges) and passage.superscript_ranges[index][1] <= end:
        range_start, range_end = passage.superscript_ranges[index]
        superscript = passage.text[range_start:range_end]
        if bisect_left(citation_starts, range_end) == bisect_left(citation_starts, range_start):
            superscript = superscript.translate(_SUPERSCRIPT_TRANSLATION_TABLE)
        elif " " not in superscript.replace(", ", "").strip():
            is_bracketed = {"[", "("} & set(passage.text[max(range_start - 1, 0) : range_start + 1])
            superscript = superscript if is_bracketed else f"[{superscript.strip()}]"
            superscript += " " * passage.text[range_end : range_end + 1].isalpha()
        parts += [passage.text[start:range_start], superscript]
        start, index = range_end, index + 1
    return "".join(parts) + passage.text[start:end]

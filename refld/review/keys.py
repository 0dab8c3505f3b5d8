"""Keys that identify a reference even if a later release cleans its text differently."""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate

from refld.records.references import Span
from refld.records.works import Work
from refld.review.decision_types import RelabelDecision
from refld.review.text_overlap import find_overlap
from refld.text.folding import fold_to_alphanumeric

_NUMBER_PATTERN = re.compile(r"\d+")


def build_reference_key(text: str) -> str:
    """Return a key for `text` that ignores case, accents, whitespace and punctuation."""
    # Without a title, two articles may differ only in "12, 345" and "123, 45".
    return " ".join([fold_to_alphanumeric(text), *_NUMBER_PATTERN.findall(text)])


def format_checksum_alias(checksum: str) -> str:
    """Return the alias by `checksum` of a citing paper, which has no reference text of its own."""
    return f"The paper with SHA-256 {checksum}"


def format_metadata_alias(work: Work) -> str:
    """Return the alias of a citing paper by the metadata in `work`.

    It remains valid when the file changes, but is not unique: two editorials may share it.
    """
    first_author = work.authors[0].family or work.authors[0].name if work.authors else None
    return ". ".join(str(part) for part in (first_author, work.title, work.year, work.doi) if part)


def remap_spans(decision: RelabelDecision, text: str) -> tuple[Span, ...]:
    """Map the spans of `decision` onto `text`, as far as that overlaps with `decision.text`."""
    if text == decision.text:
        return tuple(Span(*span) for span in decision.spans)
    old_offsets, new_offsets = _compute_folded_offsets(decision.text), _compute_folded_offsets(text)
    if not (overlap := find_overlap(decision.text, text)):
        return ()
    spans: list[Span] = []
    for start, end, label in decision.spans:
        previous_end = spans[-1].end if spans else 0
        folded_start, folded_end = (overlap.map_offset(old_offsets[i]) for i in (start, end))
        new_start = max(bisect_right(new_offsets, folded_start) - 1, previous_end)
        new_end = min(bisect_left(new_offsets, folded_end), len(text))
        if new_start >= new_end:
            continue
        # A field may end in punctuation of its own, as initials and questions do.
        tail = decision.text[bisect_left(old_offsets, old_offsets[end]) : end]
        spans.append(Span(new_start, new_end + len(tail) * text.startswith(tail, new_end), label))
    return tuple(spans)


def split_text(text: str, folded_offset: int, preceding_text: str) -> tuple[str, str]:
    """Split `text` after `folded_offset` letters and digits.

    The first part keeps the punctuation that `preceding_text`, a variant of it, ends in.
    """
    offsets, old_offsets = _compute_folded_offsets(text), _compute_folded_offsets(preceding_text)
    end = bisect_left(offsets, folded_offset)
    tail = preceding_text[bisect_left(old_offsets, old_offsets[-1]) :]
    end += len(tail) * text.startswith(tail, end)
    return text[:end].strip(), text[end:].strip()


def _compute_folded_offsets(text: str) -> list[int]:
    return list(accumulate((len(fold_to_alphanumeric(character)) for character in text), initial=0))

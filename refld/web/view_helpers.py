"""Template helpers: pagination, span highlighting and the histogram of years."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from msgspec import Struct

from refld.records.references import Mention, Span
from refld.review.decision_types import RelabelDecision

PAGE_SIZE = 25
# What a citing paper does with a work, by the local name of each CiTO property.
CITATION_TYPE_LABELS = {
    "obtainsBackgroundFrom": "as background",
    "usesMethodIn": "for its method",
    "discusses": "to compare results",
    "agreesWith": "with agreement",
    "disagreesWith": "with criticism",
}
_MAX_BAR_COUNT = 60
# Chinese and Japanese have no spaces, so each character is a separate token.
_TOKEN_PATTERN = re.compile(r"(?:[^\W\d_\u2e80-\u9fff]|[\u0300-\u036f\u0900-\u0e4e])+|\d+|\S")


class HistogramBar(Struct, frozen=True):
    """One bar of the histogram. `left`, `width` and `height` are percentages."""

    year_range: str
    count: int
    left: float
    width: float
    height: float
    tick_label: str


class ResultPage[T]:
    """Page `number` of `items`, which are the first of `item_count`. `number` is clamped."""

    def __init__(
        self, items: Sequence[T], number: int, page_size: int = PAGE_SIZE, item_count: int = 0
    ) -> None:
        self.item_count = item_count or len(items)
        self.page_count = max(1, -(-self.item_count // page_size))
        self.number = min(max(number, 1), self.page_count)
        self.items = items[(self.number - 1) * page_size : self.number * page_size]


def get_decision_spans(decision: RelabelDecision) -> list[Span]:
    """Return `decision.spans` as `Span` objects."""
    return [Span(*span) for span in decision.spans]


def split_segments(text: str, spans: Sequence[Span]) -> Iterator[tuple[str, str | None]]:
    """Split `text` at the boundaries of `spans`, and yield each segment with its label or None."""
    offset = 0
    for span in spans:
        yield text[offset : span.start], None
        yield text[span.start : span.end], span.label
        offset = span.end
    yield text[offset:], None


def split_tokens(text: str, spans: Sequence[Span]) -> Iterator[tuple[int, int, str | None]]:
    """Return the start, end and label of each word, punctuation mark and space in `text`."""
    boundaries = {
        0,
        len(text),
        *(boundary for match in _TOKEN_PATTERN.finditer(text) for boundary in match.span()),
    }
    boundaries.update(boundary for span in spans for boundary in (span.start, span.end))
    label_by_offset = {
        offset: span.label for span in spans for offset in range(span.start, span.end)
    }
    return ((start, end, label_by_offset.get(start)) for start, end in pairwise(sorted(boundaries)))


def partition_sentence(mention: Mention) -> tuple[str, str, str]:
    """Return the text before the marker of `mention`, the marker, and the text after it.

    A bare number is a superscript, so one that is attached to a word or to punctuation is preferred
    to one that stands alone, and part of a longer number is the last resort.
    """
    sentence, marker = mention.sentence, re.escape(mention.marker)
    patterns = [marker] if mention.marker else []
    if mention.marker[:1].isdecimal():
        whole_number = rf"(?<!\d)(?<!\d[.,]){marker}(?![.,]?\d)"
        patterns[:0] = (
            rf"(?<=[.,;:!?)\[\]”’\"]){whole_number}",
            rf"(?<=[^\W\d]){whole_number}(?!\w)",
            rf"(?<=\d[.,]){marker}$",
            whole_number,
        )
    for pattern in patterns:
        if matches := list(re.finditer(pattern, sentence)):
            match = matches[-1 if mention.marker[0].isdecimal() else 0]
            return sentence[: match.start()], match[0], sentence[match.end() :]
    return sentence, "", ""


def build_year_histogram(counts_by_year: Counter[int]) -> list[HistogramBar]:
    """Bin `counts_by_year` into bars.

    The first bar also includes the oldest 2% of the citations.
    """
    years = sorted(counts_by_year)
    if not years:
        return []
    cumulative_counts = zip(years, accumulate(counts_by_year[year] for year in years), strict=True)
    cutoff_year = next(
        year for year, count in cumulative_counts if count * 50 > counts_by_year.total()
    )
    bin_size = next(
        (size for size in (1, 2, 5, 10, 20) if years[-1] - cutoff_year < size * _MAX_BAR_COUNT), 200
    )
    bin_starts = range(
        min(cutoff_year // bin_size, years[-1] // bin_size - 11) * bin_size, years[-1] + 1, bin_size
    )
    bin_counts: Counter[int] = Counter()
    for year in years:
        bin_counts[max(year // bin_size * bin_size, bin_starts[0])] += counts_by_year[year]
    tick_interval = bin_size * (10 if len(bin_starts) > 30 else 5)
    width, max_count = 100 / len(bin_starts), max(bin_counts.values())

    def format_year_range(start_year: int) -> str:
        if start_year == bin_starts[0] > years[0]:
            return f"up to {start_year + bin_size - 1}"
        return f"{start_year}–{start_year + bin_size - 1}" if bin_size > 1 else str(start_year)

    def format_tick_label(index: int, start_year: int) -> str:
        overlaps_first_label = bin_starts[0] > years[0] and index * width < 12
        return "" if start_year % tick_interval or overlaps_first_label else str(start_year)

    return [
        HistogramBar(
            format_year_range(start_year),
            bin_counts[start_year],
            index * width,
            width,
            100 * bin_counts[start_year] / max_count,
            f"≤{start_year + bin_size - 1}"
            if start_year == bin_starts[0] > years[0]
            else format_tick_label(index, start_year),
        )
        for index, start_year in enumerate(bin_starts)
    ]

"""Selects the text of each field from the spans of a reference."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from refld.extraction.normalisation.calendars import find_non_gregorian_year
from refld.extraction.normalisation.shelf_marks import find_shelf_mark
from refld.records.references import CONTAINER_LABELS, NUMBER_LABELS, Span
from refld.text.patterns import compile_lazily
from refld.text.scripts import fold_digits_and_punctuation, has_non_european_script

_TITLE_LABELS = frozenset({"title", "series", *CONTAINER_LABELS})
_CONTAINER_PREFIXES = (
    "In: ",
    "in: ",
    "In ",
    "in ",
    "(eds) ",
    "(eds.) ",
    "(Eds.), ",
    "(Hrsg.): ",
    "(Hg.): ",
)
# Reference managers export these as a part of the value: "In In Proceedings of".
_REDUNDANT_PREFIXES = {
    "conference": "In ",
    "workshop": "In ",
    "booktitle": "in ",
    "publisher": "Publisher: ",
}
_NUMBER_PAIR_PATTERN = compile_lazily(r"(\d{1,3})[-–](\d{1,3})")
_PAGE_UNIT_PATTERN = compile_lazily(r" ?(?:pp?|pages|págs?|S|Seiten|с)\b(?!\.? ?\d)")


class FieldedReference(Struct, frozen=True, gc=False):
    """A reference with the text of its fields."""

    raw_text: str
    text: str  # with ASCII digits and punctuation, and a blank for a shelf mark; same offsets
    spans: Sequence[Span]
    fields: dict[str, str]  # the first value of each label
    doi_start: int
    converted_year: int | None  # if the date uses another calendar


def select_fields(raw_text: str, spans: Sequence[Span]) -> FieldedReference:
    """Return the fields that `spans` label in `raw_text`, without counts and shelf marks."""
    text, converted_year = raw_text, None
    spans = _relabel_author_before_year(text, spans)
    offsets = _find_field_offsets(text, spans)
    if "volume" in offsets and "issue" in offsets:
        _merge_double_number(text, offsets)
    fields = {label: text[start:end] for label, (start, end) in offsets.items()}
    for label in _REDUNDANT_PREFIXES.keys() & fields.keys():
        fields[label] = fields[label].removeprefix(_REDUNDANT_PREFIXES[label])
    if has_non_european_script(text):
        text = fold_digits_and_punctuation(text)
        fields |= {label: text[slice(*offsets[label])] for label in NUMBER_LABELS & offsets.keys()}
        converted_year = find_non_gregorian_year(text, spans)
    if not ("author" in fields and "journal" in fields) and "publisher" not in fields:
        text = _mask_shelf_mark(text, offsets, fields)
    if "pages" in fields and _is_page_count(text, *offsets["pages"], is_thesis="tech" in fields):
        del fields["pages"]
    doi_start = offsets["doi"][0] if "doi" in offsets else 0
    return FieldedReference(raw_text, text, spans, fields, doi_start, converted_year)


def _relabel_author_before_year(text: str, spans: Sequence[Span]) -> Sequence[Span]:
    """Return `spans` with the text before the year in "Tide Watch (2004). Tides" as the author."""
    labels = [span.label for span in spans[:4]]
    if labels[:3] == ["title", "date", "title"]:
        return [replace(spans[0], label="author"), *spans[1:]]
    if (
        labels == ["author", "title", "date", "title"]
        and text[spans[0].end : spans[1].start] == " "
        and text[spans[0].end - 1].islower()
    ):
        return [replace(spans[0], end=spans[1].end), *spans[2:]]
    return spans


def _merge_double_number(text: str, offsets: dict[str, tuple[int, int]]) -> None:
    """Make "21-22" one volume in `offsets`, or one issue if a slash follows: "21-22/2004"."""
    start, end = offsets["volume"][0], offsets["issue"][1]
    match = _NUMBER_PAIR_PATTERN.fullmatch(text, start, end)
    if match and int(match[1]) + 1 == int(match[2]):
        del offsets["volume"], offsets["issue"]
        offsets["issue" if text.startswith("/", end) else "volume"] = start, end


def _mask_shelf_mark(text: str, offsets: dict[str, tuple[int, int]], fields: dict[str, str]) -> str:
    """Return `text` with its shelf mark blanked, and remove the numbers in it from `fields`."""
    if (shelf_mark := find_shelf_mark(text)) is None:
        return text
    start, end = shelf_mark
    for label in NUMBER_LABELS & offsets.keys():
        if offsets[label][0] < end and start < offsets[label][1]:
            del fields[label]
    return text[:start] + " " * (end - start) + text[end:]


def _is_page_count(text: str, start: int, end: int, *, is_thesis: bool) -> bool:
    """Return whether the number `text[start:end]` is a count: "248 p.", or a thesis's "187 f."."""
    if not text[start:end].isdigit():
        return False
    if is_thesis and text.startswith(" f.", end):
        return not text.endswith(("S. ", "p. "), 0, start)
    return _PAGE_UNIT_PATTERN.match(text, end) is not None


def _find_field_offsets(text: str, spans: Sequence[Span]) -> dict[str, tuple[int, int]]:
    """Return the offsets of the first occurrence of each label in `spans`.

    Consecutive spans of one title are merged. A book that contains the work becomes `booktitle`,
    whether it was labelled as a second title or as a series.
    """
    offsets: dict[str, tuple[int, int]] = {}
    open_label = None
    for span in spans:
        label, start = span.label, span.start
        if label not in offsets:
            offsets[label] = start - 1 if start and text[start - 1] in "¿¡" else start, span.end
            open_label = label
        elif label == open_label and (open_label in _TITLE_LABELS or open_label == "tech"):
            offsets[open_label] = offsets[open_label][0], span.end
        else:
            if label == "title" and (
                offsets.get("editor", (0, 0)) > offsets["title"]
                or text.startswith((", in: ", ". In: "), offsets["title"][1])
            ):
                offsets.setdefault("booktitle", (start, span.end))
            open_label = None
    if offsets.keys().isdisjoint(CONTAINER_LABELS):
        if "series" in offsets and text.endswith(_CONTAINER_PREFIXES, 0, offsets["series"][0]):
            offsets["booktitle"] = offsets.pop("series")
    elif "title" not in offsets and "booktitle" in offsets and "pages" not in offsets:
        offsets["title"] = offsets.pop("booktitle")
    return offsets

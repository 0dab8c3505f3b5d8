"""Shortens a reference with thousands of authors to a length that can be labelled."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from refld.records.references import Span, TaggedReference
from refld.text.patterns import compile_lazily

_HEAD_LENGTH = 200
_TAIL_LENGTH = 400  # before the first word that is certainly no name
_MAX_FIELDS_LENGTH = 2_000  # of the fields before or after the names
_MAX_MEAN_NAME_LENGTH = 40
_MAX_NUMBER_COUNT = 20  # in the omitted names: "Study Group 2"
_SEPARATOR_PATTERN = compile_lazily(r"[,;]\s|\sand\s")
_YEAR_OR_TITLE_PATTERN = compile_lazily(r"\d{4}|[:“\"]|(?:\s[a-z]{2,}){3}")
_NUMBER_PATTERN = compile_lazily(r"\d+")


class Elision(Struct, frozen=True):
    """The range `text[start:end]`, which holds only names."""

    text: str
    start: int
    end: int

    @property
    def shortened_text(self) -> str:
        """The text without the omitted range."""
        return self.text[: self.start] + self.text[self.end :]

    def restore_text(self, tagged: TaggedReference) -> TaggedReference:
        """Return `tagged`, the result for `shortened_text`, with the omitted names as authors."""
        length = self.end - self.start
        spans = [
            replace(
                span,
                start=span.start + length * (span.start >= self.start),
                end=span.end + length * (span.end > self.start),
            )
            for span in tagged.spans
        ]
        return TaggedReference(self.text, tuple(self._label_names(spans)), tagged.confidence)

    def _label_names(self, spans: Sequence[Span]) -> list[Span]:
        """Return `spans` with one author or editor span across the omitted range."""
        before = [span for span in spans if span.end <= self.start]
        after = [span for span in spans if span.start >= self.end]
        names = Span(self.start, self.end, "author")
        if len(before) + len(after) < len(spans):
            names = spans[len(before)]
        return [
            *before,
            names if names.label == "editor" else replace(names, label="author"),
            *after,
        ]


def find_elision(text: str) -> Elision | None:
    """Return the middle of the list of names that fills the cleaned `text`, or None."""
    tail_start = max(len(text) - _MAX_FIELDS_LENGTH, _MAX_FIELDS_LENGTH)
    fields = _YEAR_OR_TITLE_PATTERN.search(text, tail_start)
    names_end = (fields.start() if fields else tail_start) - _TAIL_LENGTH
    first = _SEPARATOR_PATTERN.search(text, _HEAD_LENGTH)
    last = _SEPARATOR_PATTERN.search(text, names_end)
    if not (first and last and first.end() < _MAX_FIELDS_LENGTH < last.end()):
        return None
    names = text[first.end() : last.end()]
    if len(names) > _MAX_MEAN_NAME_LENGTH * len(_SEPARATOR_PATTERN.findall(names)):
        return None
    if len(_NUMBER_PATTERN.findall(names)) > _MAX_NUMBER_COUNT:
        return None
    return Elision(text, first.end(), last.end())

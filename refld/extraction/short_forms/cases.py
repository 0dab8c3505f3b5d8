"""Resolves the short forms of cases: "Marbury, 5 U.S. at 177", "BGH aaO"."""

from msgspec.structs import replace

from refld.records.references import Reference
from refld.records.works import LEGAL_TYPES, Work
from refld.text.folding import extract_words, fold_to_alphanumeric
from refld.text.patterns import compile_lazily

_PINPOINT_PATTERN = compile_lazily(r" at \*?(\d{1,8})")
_PAGE_LABELS = ("pages", "volume", "issue")


def is_case_short_form(reference: Reference) -> bool:
    """Return whether `reference` has a reporter and a pinpoint page, but no first page."""
    work = reference.work
    return (
        work.type == "legal-case"
        and bool(work.container and not work.first_page and not work.year)
        and _PINPOINT_PATTERN.search(reference.text) is not None
    )


class CaseIndex:
    """The cases that a paper has cited in full, by reporter and volume."""

    def __init__(self) -> None:
        self._cases_by_volume: dict[tuple[str, str | None], dict[int, tuple[int, Work]]] = {}

    def add_case(self, index: int, work: Work) -> None:
        if work.container and work.first_page and work.first_page[:9].isdecimal():
            cases = self._cases_by_volume.setdefault(_build_volume_key(work), {})
            cases.setdefault(int(work.first_page[:9]), (index, work))

    def find_case(self, reference: Reference) -> int | None:
        """Return the index of the last case in the volume that starts at or before the pinpoint.

        Its name, if the note prints one, must have a word of that in `reference`. Without
        a name, it must be the only such case.
        """
        pinpoint = _PINPOINT_PATTERN.search(reference.text)
        name_words = set(extract_words(reference.work.title or ""))
        cases = self._cases_by_volume.get(_build_volume_key(reference.work), {})
        matches = [
            (first_page, index)
            for first_page, (index, work) in cases.items()
            if pinpoint and first_page <= int(pinpoint[1])
            if not (name_words and work.title)
            or name_words & set(extract_words(work.title or "")) - {"v"}
        ]
        return max(matches)[1] if matches and (name_words or len(matches) == 1) else None


def is_same_court(identifying_text: str, work: Work) -> bool:
    """Return whether `identifying_text` is the court of the case `work`, or starts its reporter."""
    name = fold_to_alphanumeric(identifying_text)
    return bool(name) and (
        name == fold_to_alphanumeric(work.court or "")
        or (
            fold_to_alphanumeric(work.container or "").removeprefix(name) in ("", "e", "z", "st")
            and bool(work.container)
        )
    )


def relabel_legal_short_form(reference: Reference, antecedent: Work) -> Reference:
    """Return `reference`, a short form of the case or act `antecedent`, without people or pages."""
    if reference.work.type in LEGAL_TYPES:
        return reference
    spans = tuple(
        replace(span, label="title") if span.label == "author" else span
        for span in reference.spans
        if span.label not in _PAGE_LABELS and span.label != "journal"
    )
    title = next((span for span in spans if span.label == "title"), None)
    work = Work(
        type=antecedent.type, title=reference.text[title.start : title.end] if title else None
    )
    return replace(reference, work=work, spans=spans)


def _build_volume_key(work: Work) -> tuple[str, str | None]:
    return fold_to_alphanumeric(work.container or ""), work.volume

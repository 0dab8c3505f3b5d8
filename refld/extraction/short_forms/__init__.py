"""Resolves references that refer to earlier ones in the same paper."""

from collections.abc import Sequence

from msgspec.structs import replace

from refld.extraction.short_forms.author_placeholders import (
    match_author_placeholder,
    replace_author_placeholder,
    replace_editor_placeholder,
)
from refld.extraction.short_forms.cases import (
    CaseIndex,
    is_case_short_form,
    is_same_court,
    relabel_legal_short_form,
)
from refld.extraction.short_forms.cited_work_index import MAX_CANDIDATE_COUNT, CitedWorkIndex
from refld.extraction.short_forms.parsing import (
    ParsedShortForm,
    is_back_reference_only,
    is_full_reference,
    is_short_form,
    parse_short_form,
)
from refld.records.references import Reference
from refld.records.works import LEGAL_TYPES, Work

__all__ = ["is_short_form", "resolve_short_forms"]


def resolve_short_forms(references: Sequence[Reference]) -> list[Reference]:
    """Return one paper's `references` with author placeholders and short forms resolved."""
    resolver = _ShortFormResolver()
    for reference in references:
        resolver.add_reference(reference)
    return resolver.references


class _ShortFormResolver:
    """Resolves each reference against the preceding ones. An ambiguous one stays unresolved."""

    def __init__(self) -> None:
        self.references: list[Reference] = []
        self._work_index = CitedWorkIndex()
        self._case_index = CaseIndex()
        self._first_citation_indexes: list[
            int
        ] = []  # per indexed reference, the first citation of its work
        # The reference indexes of each note. If numbering restarts, the latest note takes
        # precedence.
        self._indexes_by_note: dict[tuple[bool, str | None], list[int]] = {}
        self._current_note_indexes: list[int] = []
        self._previous_note_indexes: list[int] = []

    def add_reference(self, reference: Reference) -> None:
        """Resolve `reference` and append it to `references`."""
        index = len(self.references)
        is_adjacent = self._update_current_note(reference)
        short_form = None if is_full_reference(reference) else parse_short_form(reference)
        if not (short_form and short_form.is_ibid) and (
            placeholder := match_author_placeholder(reference)
        ):
            previous_work = self._get_previous_work() if is_adjacent else Work()
            reference = replace_author_placeholder(reference, placeholder, previous_work)
            if short_form:
                names = " ".join(name.sort_name for name in previous_work.authors)
                remainder = short_form.identifying_text[placeholder.end() :]
                short_form = short_form._replace(
                    identifying_text=f"{names or 'unknown'} {remainder}"
                )
        target = self._find_antecedent(reference, short_form, is_adjacent) if short_form else None
        if target is not None or (short_form and is_back_reference_only(reference, short_form)):
            reference = replace(reference, short_form=True, refers_to=target)
            if target is not None and self.references[target].work.type in LEGAL_TYPES:
                reference = relabel_legal_short_form(reference, self.references[target].work)
        else:
            reference = replace_editor_placeholder(reference)
        self.references.append(reference)
        self._current_note_indexes.append(index)

    def _index_pending_references(self) -> None:
        """Index the full citations added so far. This is lazy, as most papers never need it."""
        for index in range(len(self._first_citation_indexes), len(self.references)):
            reference = self.references[index]
            self._first_citation_indexes.append(
                index if reference.short_form else self._work_index.add_reference(index, reference)
            )
            if reference.work.type == "legal-case" and not reference.short_form:
                self._case_index.add_case(self._first_citation_indexes[index], reference.work)

    def _get_first_citation_index(self, index: int) -> int | None:
        """Return the index of the first full citation of the work cited at `index`, if known."""
        reference = self.references[index]
        return reference.refers_to if reference.short_form else self._first_citation_indexes[index]

    def _update_current_note(self, reference: Reference) -> bool:
        """Advance to the note of `reference`. Return whether no note is missing just before it."""
        previous = self.references[-1] if self.references else None
        if (
            previous is None
            or not reference.marker
            or _get_note_key(previous) != _get_note_key(reference)
        ):
            self._previous_note_indexes, self._current_note_indexes = self._current_note_indexes, []
            self._indexes_by_note[reference.in_note, reference.marker] = self._current_note_indexes
        if previous is None or reference.after_gap or previous.in_note != reference.in_note:
            return False
        numbers = [
            int(marker)
            for marker in (previous.marker, reference.marker)
            if marker and _is_short_integer(marker)
        ]
        return len(numbers) < 2 or numbers[1] - numbers[0] in (0, 1) or numbers[1] == 1

    def _get_previous_work(self) -> Work:
        target = self.references[-1].refers_to
        return self.references[-1 if target is None else target].work

    def _find_antecedent(
        self, reference: Reference, short_form: ParsedShortForm, is_adjacent: bool
    ) -> int | None:
        work = reference.work
        if not (short_form.has_back_reference or reference.in_note):
            return None
        self._index_pending_references()
        if is_case_short_form(reference):
            return self._case_index.find_case(reference)
        if work.type in LEGAL_TYPES and not short_form.has_back_reference:
            return None
        if short_form.is_ibid:
            return self._resolve_ibid(reference) if is_adjacent else None
        if short_form.note_number:
            return self._find_antecedent_in_note(
                short_form.identifying_text,
                self._indexes_by_note.get((reference.in_note, short_form.note_number), []),
            )
        if is_adjacent and short_form.has_back_reference:
            # "BGH aaO" is that court's decision in the preceding citation.
            previous_work = self._get_previous_work()
            if previous_work.type == "legal-case" and is_same_court(
                short_form.identifying_text, previous_work
            ):
                return self._get_first_citation_index(len(self.references) - 1)
        is_described = (work.title and work.year) or (work.container and work.volume)
        if (
            is_described
            and not short_form.has_back_reference
            and not is_back_reference_only(reference, short_form)
        ):
            return None
        return self._work_index.find_work(
            short_form.identifying_text, has_back_reference=short_form.has_back_reference
        )

    def _find_antecedent_in_note(
        self, identifying_text: str, note_indexes: list[int]
    ) -> int | None:
        """Return the index of the work in `note_indexes` that `identifying_text` matches."""
        if len(note_indexes) > MAX_CANDIDATE_COUNT:
            return None
        if not any(map(str.isalnum, identifying_text)):
            return self._find_single_work(note_indexes)
        full_citation_indexes = [
            index for index in note_indexes if not self.references[index].short_form
        ]
        for indexes in (full_citation_indexes, note_indexes):
            candidate_indexes = [
                work for work in map(self._get_first_citation_index, indexes) if work is not None
            ]
            if (
                work_index := self._work_index.find_work(
                    identifying_text, has_back_reference=True, candidate_indexes=candidate_indexes
                )
            ) is not None:
                return work_index
        # Note numbers may be stale. A name with a title overrides the number; a name alone does
        # not.
        work_index = self._work_index.find_work(identifying_text, has_back_reference=True)
        return (
            work_index
            if work_index is not None
            and self._work_index.has_title_words(identifying_text, work_index)
            else None
        )

    def _resolve_ibid(self, reference: Reference) -> int | None:
        previous_index = self._get_first_citation_index(len(self.references) - 1)
        if (
            previous_index is None
            or self._current_note_indexes
            or self._find_single_work(self._previous_note_indexes) is not None
        ):
            return previous_index
        # After a note with several works, only the page number disambiguates.
        return (
            previous_index
            if _is_in_page_range(reference.work.first_page, self.references[previous_index].work)
            else None
        )

    def _find_single_work(self, note_indexes: list[int]) -> int | None:
        works = set(map(self._get_first_citation_index, note_indexes))
        return works.pop() if len(works) == 1 else None


def _get_note_key(reference: Reference) -> tuple[bool, str | None, int | None]:
    return reference.in_note, reference.marker, reference.page


def _is_short_integer(text: str) -> bool:
    return text.isdecimal() and len(text) < 9


def _is_in_page_range(page: str | None, work: Work) -> bool:
    pages = [
        int(number)
        for number in (work.first_page, page, work.last_page)
        if number and _is_short_integer(number)
    ]
    return len(pages) == 3 and pages == sorted(pages)

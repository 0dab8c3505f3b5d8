"""Runs the stages for one document or one batch of strings: read, segment, tag, normalise."""

from collections.abc import Sequence
from functools import partial
from itertools import compress
from pathlib import Path

from msgspec.structs import replace

from refld.extraction.legal import build_relabelled_work, parse_legal_citation
from refld.extraction.normalisation import build_works
from refld.extraction.short_forms import is_short_form, resolve_short_forms
from refld.extraction.tagging import ReferenceTagger
from refld.limits import MAX_AUTHOR_LIST_CHARACTERS, MAX_REFERENCE_LENGTH, TOO_LONG_PROBLEM, Limits
from refld.records.documents import Document, SegmentationResult
from refld.records.papers import Paper
from refld.records.references import RawReference, Reference, TaggedReference
from refld.records.works import Work
from refld.text.author_details import copy_author_details, parse_byline
from refld.text.author_lists import find_elision
from refld.text.cleaning import clean_text, clean_texts


class ExtractionPipeline:
    """Runs the extraction stages with one loaded `tagger`."""

    build_work = staticmethod(build_relabelled_work)
    resolve_short_forms = staticmethod(resolve_short_forms)

    def __init__(self, tagger: ReferenceTagger) -> None:
        self.tagger = tagger

    @classmethod
    def load_model(cls, model: Path | None = None) -> ExtractionPipeline:
        """Return a pipeline for the `refld train` output `model`; None loads the bundled model."""
        return cls(ReferenceTagger.load_model(model))

    def tag_references(self, texts: Sequence[str]) -> list[TaggedReference]:
        """Clean and tag each of `texts` independently, and return the tagged references."""
        return self._tag_cleaned_texts([clean_text(text) for text in texts])

    def _tag_cleaned_texts(
        self, texts: Sequence[str], *, one_list: bool = False
    ) -> list[TaggedReference]:
        """Tag cleaned `texts`. The tagger receives only both ends of a very long author list."""
        elisions = {
            index: elision
            for index, text in enumerate(texts)
            if len(text) > MAX_REFERENCE_LENGTH and (elision := find_elision(text))
        }
        shortened_texts = list(texts)
        for index, elision in elisions.items():
            shortened_texts[index] = elision.shortened_text
        tagged_references = self.tagger.tag_references(shortened_texts, one_list=one_list)
        for index, elision in elisions.items():
            tagged_references[index] = elision.restore_text(tagged_references[index])
        return tagged_references

    def parse_references(self, texts: Sequence[str]) -> list[Reference]:
        """Return one reference for each of `texts`, parsed independently."""
        acceptance_flags = [not _is_text_too_long(text) for text in texts]
        tagged_references = self.tag_references(list(compress(texts, acceptance_flags)))
        references = iter(_mark_short_forms(_build_references(tagged_references)))
        return [
            next(references) if is_accepted else _make_unparsed_reference(text)
            for text, is_accepted in zip(texts, acceptance_flags, strict=True)
        ]

    def read_paper(
        self, content: bytes, suffix: str, limits: Limits, *, contexts: bool, ocr: bool
    ) -> Paper:
        """Return the paper or volume in `content`, whose extension is `suffix`; `file` is empty.

        `limits` bounds the input, `contexts` enables mentions, and `ocr` enables OCR. Raises
        `UnreadableDocumentError` or `NotAPaperError`.
        """
        # Imported here so that parsing strings does not load the PDF library.
        from refld.extraction.volumes import extract_paper_or_volume
        from refld.readers import read_document

        document = read_document(content, suffix, limits, ocr=ocr)
        return extract_paper_or_volume(document, partial(self.extract_paper, contexts=contexts))

    def extract_paper(self, document: Document, *, contexts: bool = False) -> Paper:
        """Return the references and metadata of `document`, with mentions if `contexts` is true."""
        from refld.extraction.header import extract_header_metadata
        from refld.extraction.normalisation.names import split_names

        if document.byline:
            document = replace(document, work=parse_byline(document, split_names))
        segmentation = self._segment_document(document)
        references = self._parse_entries(segmentation.entries)
        if contexts and references:
            references = self._attach_mentions(document, segmentation, references)
        header = extract_header_metadata(document, segmentation, self.tag_references, split_names)
        details = document.details.fill_missing_fields(header.details)
        if contexts and not (details.language or "en").startswith("en"):
            references = list(map(_remove_citation_labels, references))
        return Paper(
            file="",
            status="ok" if references else "no-references",
            warnings=(
                *document.warnings,
                *segmentation.warnings,
                *header.warnings,
                *_build_unparsed_warnings(references),
            ),
            format=document.format,
            work=copy_author_details(
                document.work.fill_missing_fields(header.work), header.work.authors
            ),
            references=tuple(references),
            details=details,
        )

    def _segment_document(self, document: Document) -> SegmentationResult:
        from refld.extraction.bibliography import find_reference_lists
        from refld.extraction.bibliography.coverage import iter_coverage_warnings
        from refld.extraction.footnotes import find_note_references

        structured_entries = document.entries
        list_segmentation = (
            find_reference_lists(document) if document.pages else SegmentationResult()
        )
        list_segmentation = (
            replace(list_segmentation, entries=structured_entries + list_segmentation.entries)
            if structured_entries
            else list_segmentation
        )
        note_segmentation = find_note_references(document, list_segmentation, self.tag_references)
        segmentation = SegmentationResult(
            list_segmentation.entries + note_segmentation.entries,
            list_segmentation.used_lines | note_segmentation.used_lines,
            list_segmentation.warnings + note_segmentation.warnings,
            list_segmentation.unlisted_runs,
        )
        warnings = iter_coverage_warnings(document.pages, segmentation)
        return replace(segmentation, warnings=(*segmentation.warnings, *warnings))

    def _parse_entries(self, entries: Sequence[RawReference]) -> list[Reference]:
        oversized_indexes = {
            index for index, entry in enumerate(entries) if _is_entry_too_long(entry)
        }
        accepted = [entry for index, entry in enumerate(entries) if index not in oversized_indexes]
        untagged_texts = clean_texts([entry.text for entry in accepted if entry.work is None])
        parsed = iter(_build_references(self._tag_cleaned_texts(untagged_texts, one_list=True)))
        marked_up = [TaggedReference(entry.text, entry.spans) for entry in accepted if entry.work]
        fallback_works = iter(build_works(marked_up))
        references = []
        for index, entry in enumerate(entries):
            if index in oversized_indexes:
                unparsed_reference = _make_unparsed_reference(entry.text)
                references.append(replace(unparsed_reference, marker=entry.marker, page=entry.page))
                continue
            if entry.work is None:
                reference = next(parsed)
            else:
                work = entry.work.fill_missing_fields(next(fallback_works))
                reference = Reference(entry.text, entry.spans, work, 1.0)
            references.append(
                replace(
                    reference,
                    marker=entry.marker,
                    page=entry.page,
                    in_note=entry.is_in_note,
                    after_gap=entry.is_after_gap,
                )
            )
        return resolve_short_forms(references)

    @staticmethod
    def _attach_mentions(
        document: Document, segmentation: SegmentationResult, references: list[Reference]
    ) -> list[Reference]:
        from refld.extraction.contexts import find_mentions
        from refld.extraction.contexts.body import extract_body_passages

        passages = document.passages or extract_body_passages(document, segmentation)
        mentions = find_mentions(passages, segmentation.entries, references)
        return [
            replace(reference, mentions=reference_mentions)
            for reference, reference_mentions in zip(references, mentions, strict=True)
        ]


def _build_references(tagged_references: Sequence[TaggedReference]) -> list[Reference]:
    """Return `tagged_references` with their works. A legal form overrides the tagger's spans."""
    citations = [parse_legal_citation(tagged.text, tagged.spans) for tagged in tagged_references]
    works = build_works(tagged_references)
    return [
        Reference(tagged.text, citation.spans, citation.work, tagged.confidence)
        if citation
        else Reference(tagged.text, tagged.spans, work, tagged.confidence)
        for tagged, citation, work in zip(tagged_references, citations, works, strict=True)
    ]


def _mark_short_forms(references: Sequence[Reference]) -> list[Reference]:
    return [
        replace(reference, short_form=True) if is_short_form(reference) else reference
        for reference in references
    ]


def _remove_citation_labels(reference: Reference) -> Reference:
    """Return `reference` with unlabelled mentions: a short sentence does not show its language."""
    mentions = tuple(replace(mention, labels=None) for mention in reference.mentions)
    return replace(reference, mentions=mentions)


def _is_text_too_long(text: str) -> bool:
    """Return whether `text` is too long to tag, even with most of its authors elided."""
    if len(text) <= MAX_REFERENCE_LENGTH:
        return False
    return len(text) > MAX_AUTHOR_LIST_CHARACTERS or find_elision(clean_text(text)) is None


def _is_entry_too_long(entry: RawReference) -> bool:
    """Return whether `entry` is too long. Tagged names count only towards the larger limit."""
    if entry.work is None:
        return _is_text_too_long(entry.text)
    return len(entry.text) > MAX_AUTHOR_LIST_CHARACTERS or any(
        span.end - span.start > MAX_REFERENCE_LENGTH and span.label not in ("author", "editor")
        for span in entry.spans
    )


def _make_unparsed_reference(text: str) -> Reference:
    return Reference(clean_text(text[:200]) + "…", (), Work(), 0.0, problem=TOO_LONG_PROBLEM)


def _build_unparsed_warnings(references: Sequence[Reference]) -> list[str]:
    """Return a warning for each of `references` that was not parsed."""
    return [
        f"the entry that starts {reference.text[:60]!r} is {reference.problem}"
        for reference in references
        if reference.problem
    ]

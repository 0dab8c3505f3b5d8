"""Fixtures that run the extraction pipeline on documents with notes."""

import pytest

from refld.extraction.pipeline import ExtractionPipeline
from refld.limits import Limits
from refld.records.documents import Document, Footnote
from refld.records.references import RawReference


@pytest.fixture(scope="session")
def pipeline():
    return ExtractionPipeline.load_model()


@pytest.fixture(scope="session")
def paper_reader(pipeline):
    """A function that returns the `Paper` for PDF bytes or a string."""

    def read_paper(content):
        content, suffix = (
            (content.encode(), ".txt") if isinstance(content, str) else (content, ".pdf")
        )
        return pipeline.read_paper(content, suffix, Limits(), contexts=False, ocr=False)

    return read_paper


@pytest.fixture(scope="session")
def reference_extractor(pipeline):
    """A function that returns the references for note `texts` (from 1) and `list_entries`."""

    def extract_references(*texts, list_entries=()):
        notes = tuple(Footnote(text, str(number)) for number, text in enumerate(texts, 1))
        document = Document("docx", entries=tuple(map(RawReference, list_entries)), notes=notes)
        return pipeline.extract_paper(document).references

    return extract_references

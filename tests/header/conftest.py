import pytest

from refld.extraction.header import extract_header_metadata
from refld.extraction.normalisation.names import split_names
from refld.extraction.pipeline import ExtractionPipeline
from refld.extraction.tagging import ReferenceTagger
from refld.records.documents import SegmentationResult


@pytest.fixture(scope="session")
def extract_header():
    tag_references = ExtractionPipeline(ReferenceTagger.load_model()).tag_references
    return lambda document: extract_header_metadata(
        document, SegmentationResult(), tag_references, split_names
    )


@pytest.fixture(scope="session")
def header_extractor(extract_header):
    return lambda document: extract_header(document).work

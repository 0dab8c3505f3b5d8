"""Fixtures that run reference list detection on PDF bytes or plain text."""

import pytest

from refld.extraction.bibliography import find_reference_lists
from refld.limits import Limits
from refld.readers.pdf import read_pdf
from refld.readers.plain_text import read_plain_text


@pytest.fixture
def list_finder():
    """A function that returns the `SegmentationResult` for PDF bytes or a string."""

    def find_lists(source):
        if isinstance(source, str):
            return find_reference_lists(read_plain_text(source.encode()))
        return find_reference_lists(read_pdf(source, Limits()))

    return find_lists


@pytest.fixture
def entry_extractor(list_finder):
    """A function that returns the entry texts, without line breaks, for PDF bytes or a string."""
    return lambda source: [entry.text.replace("\n", " ") for entry in list_finder(source).entries]

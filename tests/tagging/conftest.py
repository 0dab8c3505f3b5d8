import pytest

from refld.extraction.tagging import ReferenceTagger


@pytest.fixture(scope="session")
def tagger():
    return ReferenceTagger.load_model()

"""The mock repositories of the harvest tests."""

import pytest
from support.oai_server import ALL_PUBLIC, add_landing_page, serve_repository

repository = pytest.fixture(serve_repository, name="repository")


other_repository = pytest.fixture(serve_repository, name="other_repository")


@pytest.fixture
def harvest_cache(repository):
    """The state after a harvest of three public files, each linked by a landing page."""
    for number in range(3):
        add_landing_page(repository, number)
    stored = {}
    assert repository.harvest_statuses(harvest_cache=stored) == ALL_PUBLIC
    return stored

"""Fixtures for all test directories."""

from pathlib import Path

import pytest

SHARED_DIRECTORY = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """Return the external directory of evaluation data and scorers; skip if it is missing."""
    if not (SHARED_DIRECTORY / "data").is_dir():
        pytest.skip("the evaluation data directory ../shared/data is missing")
    return SHARED_DIRECTORY

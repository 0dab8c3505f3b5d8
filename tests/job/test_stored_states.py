"""Tests that the state of each released schema version loads without data loss."""

import shutil
from pathlib import Path

import pytest

from refld import Settings, convert_to_file
from refld.storage.database import SCHEMA_VERSION


@pytest.mark.parametrize("version", range(1, SCHEMA_VERSION + 1))
def test_stored_state_keeps_results_and_uris_for_unreadable_papers(tmp_path, version):
    stored_directory = Path(__file__).parent / "stored" / str(version)
    shutil.copytree(stored_directory, tmp_path / ".refld")
    (tmp_path / "papers").mkdir()
    for name in ("00.txt", "01.txt"):
        (tmp_path / "papers" / name).write_bytes(bytes(range(256)) * 9)
    output = tmp_path / "out.nt"
    report = convert_to_file([tmp_path / "papers"], output, Settings(contexts=True))
    assert (report.statuses, report.references) == ({"stale": 2}, 10)
    subjects = {line.split()[0] for line in output.read_text(encoding="utf-8").splitlines()}
    expected_paths = (stored_directory / "subjects.txt").read_text().split()
    assert subjects >= {f"<https://example.org/{path}>" for path in expected_paths}

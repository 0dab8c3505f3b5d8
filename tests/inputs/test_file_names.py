import pytest

from refld.inputs.discovery import InputCollector
from refld.inputs.file_names import escape_undecodable_bytes, normalise_file_name
from refld.settings import Settings
from refld.util.hashing import compute_digest


@pytest.mark.parametrize("name", ["caf\udce9.pdf", b"caf\xe9.pdf"])
def test_escape_undecodable_bytes_accepts_str_and_bytes(name):
    assert escape_undecodable_bytes(name) == r"caf\xe9.pdf"


def test_normalise_file_name_composes_and_escapes():
    assert normalise_file_name("cafe\u0301\udcff.pdf") == "caf\u00e9\\xff.pdf"


def test_paths_digest_does_not_normalise_unicode(tmp_path):
    directory = tmp_path.resolve() / "cafe\u0301"
    directory.mkdir()
    expected = compute_digest(compute_digest(str(directory)))
    assert InputCollector([directory], Settings()).paths_digest == expected

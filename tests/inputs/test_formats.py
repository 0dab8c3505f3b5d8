import subprocess
import sys
from inspect import signature
from pkgutil import resolve_name

import pytest

from refld.inputs.file_types import PAPER_SUFFIXES, detect_paper_suffix
from refld.readers.format_priority import FORMAT_PRIORITY
from refld.readers.formats import FORMATS_BY_SUFFIX, INPUT_FORMATS


@pytest.mark.parametrize("input_format", INPUT_FORMATS, ids=lambda row: row.suffixes[0])
def test_registry_matches_reader_signature(input_format):
    parameters = signature(resolve_name(f"refld.readers.{input_format.reader}")).parameters
    assert ("limits" in parameters) == input_format.takes_limits
    assert ("ocr" in parameters) == input_format.takes_ocr
    assert all(FORMATS_BY_SUFFIX[suffix] is input_format for suffix in input_format.suffixes)


def test_registry_imports_no_reader():
    program = (
        "import sys, refld.readers.formats;"
        "print(*sorted(name for name in sys.modules if name.startswith('refld.readers.')))"
    )
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert output.split() == ["refld.readers.formats"]


def test_format_priority_has_documented_order():
    assert " ".join(FORMAT_PRIORITY) == "jats latex html docx odt pdf tei s2orc text list"


def test_paper_suffixes_have_full_text_preference_order():
    expected = ".pdf .nxml .docx .odt .html .htm .xhtml .xml .tei .tex .txt"
    assert " ".join(PAPER_SUFFIXES) == expected


@pytest.mark.parametrize(
    ("name", "media_type", "expected"),
    [
        ("a.PDF", "text/html", ".pdf"),
        ("download", "Application/PDF; charset=binary", ".pdf"),
        ("download", "application/xhtml+xml", ".html"),
        ("download", "text/xml", ".xml"),
        ("table.csv", "text/plain", None),
        ("a.bbl", None, None),
        ("a.refs", None, None),
    ],
)
def test_detect_paper_suffix_uses_name_then_media_type(name, media_type, expected):
    assert detect_paper_suffix(name, media_type) == expected

"""Tests of the sources that the library accepts: paths, bytes and streams."""

import io
import zipfile
from pathlib import Path

import pytest
from support.cli import make_text_paper, read_json_lines

import refld

EXAMPLES = Path(__file__).parents[2] / "examples"
PDF_FILE = next((EXAMPLES / "papers").glob("*.pdf"))
SECRET = "confidential text"
STRINGS = "Roe, J. (2004). Tides. Coastal Notes, 7, 4-8.\nPoe, A. (2005). Moss. Walls, 1, 2-3.\n"


def list_reference_texts(source):
    dataset, _ = refld.convert(source)
    return [
        reference.text for citing in dataset.iter_papers() for reference in citing.paper.references
    ]


@pytest.mark.parametrize(
    "file", sorted((EXAMPLES / "papers").iterdir()), ids=lambda file: file.name
)
def test_convert_reads_bytes_and_streams_like_paths(file):
    expected_texts = list_reference_texts(file)
    assert expected_texts
    assert list_reference_texts(file.read_bytes()) == expected_texts
    with file.open("rb") as stream:
        assert list_reference_texts(stream) == expected_texts


def test_convert_reads_mixed_sources():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("a.txt", make_text_paper(1))
    sources = [buffer.getvalue(), io.StringIO(make_text_paper(2)), PDF_FILE]
    assert len(list_reference_texts(sources)) == 10 + len(list_reference_texts(PDF_FILE))


def test_convert_to_file_keeps_uri_of_single_source(tmp_path):
    uris = []
    for source in (str(PDF_FILE), PDF_FILE.read_bytes(), PDF_FILE.read_bytes()):
        assert refld.convert_to_file(source, tmp_path / "out.jsonl").exit_status == 0
        uris += (paper["uri"] for paper in read_json_lines(tmp_path / "out.jsonl"))
    assert uris == [uris[0]] * 3


@pytest.mark.parametrize("source", [STRINGS.encode("utf-16"), io.StringIO(STRINGS)])
def test_parse_reads_bytes_and_streams(source):
    assert [reference.work.year for reference in refld.parse(source)] == [2004, 2005]


@pytest.mark.parametrize(
    "call",
    [
        lambda: refld.convert(f"{SECRET}\nmore"),
        lambda: refld.convert([[SECRET.encode()]]),
        lambda: refld.convert(io.TextIOWrapper(io.BytesIO(SECRET.encode() + b"\xff"), "utf-8")),
        lambda: refld.parse([SECRET.encode()]),
        lambda: refld.parse(b"%PDF-" + SECRET.encode()),
    ],
)
def test_library_error_omits_content(call):
    with pytest.raises(refld.RefldError) as error_info:
        call()
    assert SECRET not in repr(error_info.value)


def test_settings_accept_one_link_source(tmp_path):
    catalogue = EXAMPLES / "catalogue.ttl"
    (tmp_path / "refld.toml").write_text(f"link = '{catalogue}'")
    assert refld.Settings(link=catalogue).link == (str(catalogue),)
    assert refld.Settings.load(tmp_path / "refld.toml").link == (str(catalogue),)


def test_package_lists_its_api():
    assert {"convert", "parse", "Settings"} <= set(dir(refld))

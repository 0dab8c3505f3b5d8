import gzip
import io
import json
import tarfile
import zipfile
from compression import zstd

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refld.errors import RefldError, UnreadableDocumentError
from refld.linking import json_stream
from refld.linking.dump_files import iter_dump_streams, list_dump_files, report_read_errors
from refld.linking.json_formats import open_json_records
from refld.linking.json_stream import iter_json_records

TEXTS = st.text('a"\\{}[],\né', max_size=8)
RECORDS = st.lists(st.dictionaries(TEXTS, TEXTS | st.lists(TEXTS), min_size=1), max_size=12)
LAYOUTS = [
    json.dumps,
    lambda records: json.dumps({"status": "ok", "message": {"items": records, "n": [1]}}, indent=1),
    lambda records: "".join(json.dumps({"results": [record]}) + "\n" for record in records),
    lambda records: "".join(json.dumps(record) + "\r\n\r\n" for record in records),
    lambda records: "".join(json.dumps(record, indent=2) for record in records),
]


def split_records(content):
    return list(iter_json_records(io.BytesIO(content)))


def read_streams(path):
    with report_read_errors(path):
        return [(name, stream.read()) for name, stream in iter_dump_streams(path)]


@settings(derandomize=True, deadline=None)
@given(RECORDS, st.sampled_from(LAYOUTS), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_iter_json_records_splits_each_layout_across_chunks(records, layout, encoding):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_stream, "_CHUNK_BYTES", 128)
        assert list(map(json.loads, split_records(layout(records).encode(encoding)))) == records


def test_iter_json_records_yields_malformed_records():
    assert split_records(b'[{"a": }, null, {"b": 1}]') == [b'{"a": }', b"null", b'{"b": 1}']
    assert split_records(b'{"a": "\n{"b": 1}') == [b'{"a": "', b'{"b": 1}']


def test_iter_json_records_rejects_truncated_array():
    with pytest.raises(UnreadableDocumentError, match="truncated"):
        split_records(b'[{"a": 1}, {"b"')


def test_iter_json_records_rejects_oversized_record(monkeypatch):
    monkeypatch.setattr(json_stream, "_CHUNK_BYTES", 64)
    monkeypatch.setattr(json_stream, "MAX_RECORD_BYTES", 100)
    with pytest.raises(UnreadableDocumentError, match="exceeds"):
        split_records(b"x" * 1_000)


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        ({"DOI": "10.5555/a", "title": ["Tides"]}, "Crossref"),
        ({"id": "https://openalex.org/W1", "title": "Tides"}, "OpenAlex"),
        ({"id": "a", "title": "Tides", "DOI": "10.5555/a"}, "CSL-JSON"),
        ({"@context": {}, "title": "Tides", "DOI": "10.5555/a"}, "JSON-LD"),
        ({"name": "Tides"}, None),
    ],
)
def test_open_json_records_detects_format_after_malformed_record(record, expected):
    format_name, records = open_json_records(io.BytesIO(b"{oops\n" + json.dumps(record).encode()))
    assert (format_name, len(list(records))) == (expected, 2)


def test_iter_dump_streams_opens_archives_and_compressed_members(tmp_path):
    member = tmp_path / "a.json.gz"
    member.write_bytes(gzip.compress(b"[]"))
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(member, member.name)
        archive.writestr("a.csv", "id")
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as archive:
        archive.add(member, member.name)
    for name in ("a.json.gz", "a.zip", "a.tar.gz"):
        assert read_streams(tmp_path / name) == [("a.json.gz", b"[]")]
    (tmp_path / "b.zst").write_bytes(zstd.compress(b"[]"))
    assert read_streams(tmp_path / "b.zst") == [("b.zst", b"[]")]


def test_report_read_errors_names_truncated_file(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"[]" * 100)[:-9])
    with pytest.raises(RefldError, match=r"a\.gz: cannot be read"):
        read_streams(tmp_path / "a.gz")


def test_list_dump_files_expands_directory_and_glob_pattern(tmp_path):
    (tmp_path / "day=1").mkdir()
    paths = [tmp_path / name for name in ("a.ttl", "day=1/part_000.gz", "manifest", ".b.json")]
    for path in paths:
        path.touch()
    assert list_dump_files(str(tmp_path)) == paths[:2]
    assert list_dump_files(f"{tmp_path}/**/*.gz") == paths[1:2]
    assert list_dump_files(f"{tmp_path}/missing") == []

import gzip
import io
import random
import tarfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.exports import (
    PDF,
    CollectedDocuments,
    make_dublin_core,
    make_tar,
    make_zip,
    write_files,
)

from refld.limits import BYTES_PER_MEGABYTE, Limits

ARCHIVE_BUILDERS = {
    "x.zip": make_zip,
    "x.tar": lambda files: make_tar(files, ""),
    "x.tgz": make_tar,
    "x.tar.bz2": lambda files: make_tar(files, "bz2"),
    "x.tar.xz": lambda files: make_tar(files, "xz"),
}


def collect_archive(directory, name, files, **limits):
    return CollectedDocuments(
        write_files(directory, {name: ARCHIVE_BUILDERS[name](files)}) / name,
        limits=Limits(**limits),
    )


@pytest.mark.parametrize("name", ARCHIVE_BUILDERS)
def test_archive_prefixes_member_names(tmp_path, name):
    files = {"./b/é.pdf": b"1", "a.pdf": b"2", "in.zip": make_zip({"c.pdf": b"3"}), "d.png": b"4"}
    documents = collect_archive(tmp_path, name, files)
    expected = {"b/é.pdf": b"1", "a.pdf": b"2", "in.zip/c.pdf": b"3"}
    assert documents.contents == {f"{name}/{file}": content for file, content in expected.items()}
    assert documents.skipped_files == [f"{name}/d.png"]


def test_archive_reads_single_compressed_file(tmp_path):
    line = b'{"paper_id": "1", "bib_entries": {}}'
    write_files(tmp_path, {"a.pdf.gz": gzip.compress(PDF), "s.jsonl.gz": gzip.compress(line)})
    assert CollectedDocuments(tmp_path).contents == {
        "a.pdf.gz/a.pdf": PDF,
        "s.jsonl.gz/s.jsonl/1": line,
    }


@pytest.mark.parametrize("name", ["x.zip", "x.tgz"])
def test_archive_sanitises_path_traversal_names(tmp_path, name):
    documents = collect_archive(
        tmp_path / "in", name, {"../a.pdf": b"1", "/a.pdf": b"2", "b\\c.pdf": b"3"}
    )
    assert list(documents) == [f"{name}/a.pdf", f"{name}/a (2).pdf", f"{name}/b/c.pdf"]
    assert [member_name.name for member_name in tmp_path.rglob("*")] == ["in", name]


def test_tar_does_not_follow_symlink(tmp_path):
    write_files(tmp_path, {"private.pdf": PDF})
    with tarfile.open(tmp_path / "x.tar", "w") as archive:
        symlink = tarfile.TarInfo("a.pdf")
        symlink.type, symlink.linkname = tarfile.SYMTYPE, str(tmp_path / "private.pdf")
        archive.addfile(symlink)
    assert CollectedDocuments(tmp_path / "x.tar").statuses == {"x.tar/a.pdf": "failed"}


@pytest.mark.parametrize("name", ARCHIVE_BUILDERS)
@pytest.mark.parametrize("kept_length", [0, 100, 1024, 1100, 2000])
def test_archive_fails_entirely_when_truncated(tmp_path, name, kept_length):
    files = {f"{index}.pdf": random.Random(index).randbytes(500) for index in range(6)}
    write_files(tmp_path, {name: ARCHIVE_BUILDERS[name](files)[:kept_length], "z.pdf": PDF})
    assert CollectedDocuments(tmp_path).statuses == {name: "failed", "z.pdf": ".pdf"}


@pytest.mark.parametrize("name", ARCHIVE_BUILDERS)
def test_archive_rejects_zero_filled_file(tmp_path, name):
    assert CollectedDocuments(write_files(tmp_path, {name: bytes(4096)})).statuses == {
        name: "failed"
    }


def test_archive_isolates_corrupt_member(tmp_path):
    content = bytearray(make_zip({"a.pdf": PDF * 9, "b.pdf": PDF}))
    content[40] ^= 0xFF
    documents = CollectedDocuments(write_files(tmp_path, {"x.zip": bytes(content)}))
    assert documents.statuses == {"x.zip/a.pdf": "failed", "x.zip/b.pdf": ".pdf"}


@pytest.mark.parametrize("name", ["x.zip", "x.tgz"])
class TestLimits:
    def test_archive_members_limit_is_enforced(self, tmp_path, name):
        files = {"a.pdf": PDF, "in.zip": make_zip({"b.pdf": PDF, "c.pdf": PDF})}
        assert len(collect_archive(tmp_path, name, files, archive_members=4)) == 3
        documents = collect_archive(tmp_path, name, files, archive_members=3)
        assert "archive-members" in documents[f"{name}/in.zip"].error_message

    def test_archive_expansion_limit_is_enforced(self, tmp_path, name):
        files = {"a.pdf": bytes(17 * BYTES_PER_MEGABYTE)}
        assert "archive-expansion" in collect_archive(tmp_path, name, files)[name].error_message
        documents = collect_archive(tmp_path, name, files, archive_expansion=2000)
        assert documents.statuses == {f"{name}/a.pdf": ".pdf"}

    def test_archive_expansion_limit_includes_nested_archives(self, tmp_path, name):
        inner_archive = make_zip({"a.pdf": bytes(9 * BYTES_PER_MEGABYTE)})
        documents = collect_archive(
            tmp_path, name, {"1.zip": inner_archive, "2.zip": inner_archive}
        )
        assert documents.statuses == {f"{name}/1.zip/a.pdf": ".pdf", f"{name}/2.zip": "failed"}

    def test_archive_depth_limit_is_enforced(self, tmp_path, name):
        files = {"2.zip": make_zip({"a.pdf": PDF, "3.zip": make_zip({"b.pdf": PDF})})}
        documents = collect_archive(tmp_path, name, files, archive_depth=2)
        assert documents[f"{name}/2.zip/a.pdf"].status is None
        assert "archive-depth" in documents[f"{name}/2.zip/3.zip"].error_message

    def test_file_size_limit_applies_to_members(self, tmp_path, name):
        files = {"a.pdf": bytes(3 * BYTES_PER_MEGABYTE), "b.pdf": PDF}
        documents = collect_archive(tmp_path, name, files, file_megabytes=1)
        assert documents.statuses == {f"{name}/a.pdf": "failed", f"{name}/b.pdf": ".pdf"}


def test_tar_does_not_decompress_again_per_item(tmp_path, monkeypatch):
    files = {}
    for number in range(40):
        files[f"{number}/paper.pdf"] = random.Random(number).randbytes(20_000)
        files[f"{number}/contents"] = "paper.pdf"
        files[f"{number}/dublin_core.xml"] = make_dublin_core(("title", number))
    backward_seeks = []
    seek = gzip.GzipFile.seek

    def record_seek(self, offset, whence=io.SEEK_SET):
        backward_seeks.append(whence == io.SEEK_SET and offset < seek(self, 0, io.SEEK_CUR))
        return seek(self, offset, whence)

    monkeypatch.setattr(gzip.GzipFile, "seek", record_seek)
    assert len(collect_archive(tmp_path, "x.tgz", files)) == 40
    assert sum(backward_seeks) < 5


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.sampled_from(list(ARCHIVE_BUILDERS)),
    st.lists(st.tuples(st.integers(0), st.integers(0, 255))),
)
def test_archive_never_raises_on_corruption(tmp_path_factory, name, changes):
    content = bytearray(
        ARCHIVE_BUILDERS[name]({"i/dublin_core.xml": make_dublin_core(), "i/a.pdf": PDF})
    )
    for offset, byte in changes:
        content[offset % min(len(content), 2000)] = byte
    directory = write_files(tmp_path_factory.getbasetemp() / "damaged", {name: bytes(content)})
    documents = CollectedDocuments(directory / name)
    assert documents or documents.skipped_files
    assert all(file.startswith(name) for file in documents)

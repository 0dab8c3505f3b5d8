import json
import os
import subprocess
import sys

import pytest
from support.exports import PDF, CollectedDocuments, make_zip, write_files

from refld.errors import RefldError
from refld.inputs import check_path
from refld.limits import BYTES_PER_MEGABYTE, Limits

requires_posix = pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")


def test_collect_yields_papers_and_reports_skipped_files(tmp_path):
    papers = [".NET in schools.pdf", "2010/B.PDF", "a.pdf", "c.txt", "empty.docx"]
    skipped_files = ["LICENSE.txt", "README.txt", "a.pdf.txt", "library.bib", "notes.json"]
    hidden_files = [".git/x.pdf", "._a.pdf", "~$d.docx", "__MACOSX/a.pdf", ".DS_Store"]
    documents = CollectedDocuments(
        write_files(tmp_path, dict.fromkeys(papers + skipped_files + hidden_files, b"{}"))
    )
    assert list(documents) == papers
    assert documents["2010/B.PDF"].suffix == ".pdf"
    assert documents.skipped_files == skipped_files


def test_collect_bypasses_name_filters_for_file_argument(tmp_path):
    write_files(tmp_path, {"README.txt": "text", "other.pdf": PDF})
    assert CollectedDocuments(tmp_path / "README.txt").contents == {"README.txt": b"text"}


def test_collect_normalises_file_names(tmp_path):
    assert list(CollectedDocuments(write_files(tmp_path, {"e\u0301te\u0301.pdf": PDF}))) == [
        "été.pdf"
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="needs raw file names")
def test_collect_escapes_non_utf8_file_name(tmp_path):
    write_files(tmp_path, {os.fsdecode(b"caf\xe9.pdf"): PDF})
    assert CollectedDocuments(tmp_path).contents == {"caf\\xe9.pdf": PDF}


@pytest.mark.parametrize(
    ("pattern", "expected_files"),
    [
        ("a.pdf", ["b [1].pdf", "old/c.pdf", "x.zip/d.pdf"]),
        ("b [1].pdf", ["a.pdf", "old/a.pdf", "old/c.pdf", "x.zip/d.pdf"]),
        ("old/", ["a.pdf", "b [1].pdf", "x.zip/d.pdf"]),
        (".\\old\\c.*", ["a.pdf", "b [1].pdf", "old/a.pdf", "x.zip/d.pdf"]),
        ("x.zip/d.pdf", ["a.pdf", "b [1].pdf", "old/a.pdf", "old/c.pdf"]),
        ("*.pdf", []),
    ],
)
def test_collect_applies_exclude_pattern(tmp_path, pattern, expected_files):
    files = dict.fromkeys(["a.pdf", "b [1].pdf", "old/a.pdf", "old/c.pdf"], PDF)
    write_files(tmp_path, files | {"x.zip": make_zip({"d.pdf": PDF})})
    assert list(CollectedDocuments(tmp_path, exclude_patterns=(pattern,))) == expected_files


def test_collect_does_not_fail_excluded_corrupt_archive(tmp_path):
    documents = CollectedDocuments(
        write_files(tmp_path, {"bad.zip": b"PK"}), exclude_patterns=("bad.zip",)
    )
    assert (documents, documents.skipped_files) == ({}, ["bad.zip"])


@requires_posix
def test_collect_follows_symlinks_only_inside_root(tmp_path):
    write_files(tmp_path, {"in/a.pdf": PDF, "out/private.pdf": b"private"})
    symlinks = {"b.pdf": "a.pdf", "c.pdf": "../out/private.pdf", "more": "../out", "self": "."}
    for name, target in (symlinks | {"gone.pdf": "nothing", "loop.pdf": "loop.pdf"}).items():
        (tmp_path / "in" / name).symlink_to(target)
    os.mkfifo(tmp_path / "in" / "pipe.pdf")
    documents = CollectedDocuments(tmp_path / "in")
    assert documents.statuses == {"a.pdf": ".pdf", "b.pdf": ".pdf"} | dict.fromkeys(
        ["c.pdf", "more", "gone.pdf", "loop.pdf", "pipe.pdf"], "failed"
    )
    assert not any(
        str(tmp_path) in (document.error_message or "") for document in documents.values()
    )


def test_collect_isolates_oversized_file(tmp_path):
    write_files(
        tmp_path, {"big.pdf": bytes(BYTES_PER_MEGABYTE + 1), "full.pdf": bytes(BYTES_PER_MEGABYTE)}
    )
    documents = CollectedDocuments(tmp_path, limits=Limits(file_megabytes=1))
    assert documents.statuses == {"big.pdf": "failed", "full.pdf": ".pdf"}
    assert "file-megabytes" in documents["big.pdf"].error_message


@pytest.mark.parametrize("path", ["nowhere", "http://", "https://user:hush@example.org:port/oai"])
def test_check_path_rejects_invalid_path(path):
    with pytest.raises(RefldError) as error_info:
        check_path(path)
    assert "hush" not in str(error_info.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_s2orc_yields_document_per_line(tmp_path, encoding):
    lines = [json.dumps({"paper_id": name, "bib_entries": {}}) for name in ("7", "3", "7")]
    text = "\r\n".join([lines[0], "", "{broken", *lines[1:]])
    write_files(tmp_path, {"s.jsonl": text.encode(encoding), "other.jsonl": '{"text": "x"}'})
    documents = CollectedDocuments(tmp_path)
    assert list(documents) == ["s.jsonl/7", "s.jsonl/line 3", "s.jsonl/3", "s.jsonl/7 (2)"]
    assert documents["s.jsonl/line 3"].status == "failed"
    assert documents.skipped_files == ["other.jsonl"]


def test_latex_bundles_included_files(tmp_path):
    main_source = r"""\documentclass{article}\graphicspath{{figures/}}\begin{document}
    \input{parts/one}\input{../private} % \input{parts/old}
    \includegraphics[width=2cm]{plot}\bibliography{library}\end{document}"""
    files = {"main.tex": main_source, "main.bbl": "LIST", "figures/plot.pdf": PDF, "main.pdf": PDF}
    files |= {"parts/one.tex": r"ONE \input{parts/one}", "parts/old.tex": "OLD"}
    write_files(tmp_path, {"private.tex": "PRIVATE"})
    documents = CollectedDocuments(write_files(tmp_path / "paper", files))
    assert documents.statuses == {"main.pdf": ".pdf", "main.tex": ".tex"}
    assert documents.skipped_files == ["figures/plot.pdf", "parts/old.tex"]
    counts = [
        documents.contents["main.tex"].count(marker)
        for marker in (b"ONE", b"LIST", b"OLD", b"PRIVATE")
    ]
    assert counts == [1, 1, 0, 0]
    single_file_documents = CollectedDocuments(tmp_path / "paper" / "main.tex")
    assert single_file_documents.contents == {"main.tex": documents.contents["main.tex"]}


def test_collect_imports_no_parser_for_pdf_directory(tmp_path):
    write_files(tmp_path, {"a.pdf": PDF, "a.gold.json": "{}"})
    program = (
        "import sys; from refld.inputs import *;"
        "list(collect_documents(sys.argv[1], InputOptions(split_names=None), len));"
        "print({'lxml', 'httpx', 'tarfile', 'chardet'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", program, tmp_path], text=True)
    assert output.strip() == "set()"

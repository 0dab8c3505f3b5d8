import gzip
import random

import pytest
from support.access import (
    EMBARGOED_PDF,
    get_outcomes,
    make_dspace_item,
    make_eprints_export,
    make_ojs_export,
)
from support.exports import PDF, CollectedDocuments, make_tar, make_zip, write_files

from refld.inputs.discovery import InputCollector
from refld.records.works import Work
from refld.settings import Settings

EXPORT = make_eprints_export("public", "staffonly")
DOCUMENTS = {"1/1/a.pdf": PDF, "2/1/a.pdf": EMBARGOED_PDF}
STORE = {"disk0/00/00/00/01/01/a.pdf": PDF, "disk0/00/00/00/02/01/a.pdf": EMBARGOED_PDF}
CLOSED_ITEM = make_dspace_item(1, ("rights", "closedAccess"), content=EMBARGOED_PDF)
CLOSED_ISSUE = make_ojs_export('access_status="2"', "files/a.pdf")
UNUSABLE_EXPORTS = {
    "empty": {"all.xml": ""},
    "error message": {"all.xml": "DBI connect failed\n"},
    "error page": {"all.xml": "<html><body>Status 500</body></html>"},
    "warning prefix": {"all.xml": "Wide character in print.\n" + EXPORT},
    "PHP warning": {"all.xml": "<div>Warning</div>\n" + EXPORT},
    "truncated": {"all.xml": EXPORT[:-150]},
    "gzip": {"all.xml.gz": gzip.compress(EXPORT.encode())},
    "zip": {"all.zip": make_zip({"all.xml": EXPORT})},
    "in a subdirectory": {"metadata/all.xml": EXPORT},
}


def read_contents(*paths, harvest_cache=None, **settings):
    """Return the content of every paper that a run on `paths` would read."""
    documents = InputCollector(paths, Settings(**settings)).iter_documents(
        {} if harvest_cache is None else harvest_cache
    )
    return [document.read_content() for _, document in documents if document.read_content]


def collect_outcomes(path, **options):
    return get_outcomes(CollectedDocuments(path, **options).values())


@pytest.mark.parametrize("handle_name", ["handle", "HANDLE", "Handle"])
@pytest.mark.parametrize("is_zipped", [False, True])
def test_dspace_exported_item_is_unknown(tmp_path, handle_name, is_zipped):
    files = make_dspace_item(1, handle_name=handle_name)
    write_files(tmp_path, {"x.zip": make_zip(files)} if is_zipped else files)
    (withheld,) = CollectedDocuments(tmp_path).values()
    (public,) = CollectedDocuments(tmp_path, assume_public=True).values()
    assert (withheld.access, withheld.read_content, withheld.work) == ("unknown", None, Work())
    assert (public.access, public.work.title) == ("public", "Thesis 1")
    assert (withheld.file, withheld.record_id) == (public.file, public.record_id)


def test_dspace_licence_alone_leaves_access_unknown(tmp_path):
    files = make_dspace_item(1, ("rights.uri", "http://creativecommons.org/licenses/by/4.0/"))
    assert collect_outcomes(write_files(tmp_path, files)) == {"1/a b.pdf": "unknown"}


@pytest.mark.parametrize("assume_public", [False, True])
def test_dspace_keeps_declared_access(tmp_path, assume_public):
    open_item = make_dspace_item(2, ("rights", "info:eu-repo/semantics/openAccess"))
    outcomes = collect_outcomes(
        write_files(tmp_path, CLOSED_ITEM | open_item), assume_public=assume_public
    )
    assert outcomes == {"1/a b.pdf": "closed", "2/a b.pdf": "read"}


@pytest.mark.parametrize(
    ("issue", "expected"),
    [
        (None, "unknown"),
        ('published="1"', "unknown"),
        ('access_status="0"', "unknown"),
        ('access_status="1"', "read"),
        ('access_status="2"', "closed"),
    ],
)
def test_ojs_galley_has_the_access_of_its_issue(tmp_path, issue, expected):
    write_files(tmp_path, {"o.xml": make_ojs_export(issue)})
    assert collect_outcomes(tmp_path) == {"o.xml/8/galley.pdf": expected}
    assumed_documents = collect_outcomes(tmp_path, assume_public=True)
    assert assumed_documents == {"o.xml/8/galley.pdf": "closed" if expected == "closed" else "read"}


def test_input_collector_warns_once_about_unknown_access(tmp_path):
    paths = [write_files(tmp_path / name, make_dspace_item(1)) for name in "ab"]
    collector = InputCollector(paths, Settings())
    assert len(list(collector.iter_documents({}))) == 2
    (warning,) = collector.list_warnings()
    assert all(part in warning for part in ("2 items", "--assume-public", "--repository URL"))


@pytest.mark.parametrize("files", [DOCUMENTS, STORE], ids=["documents", "store"])
@pytest.mark.parametrize("case", UNUSABLE_EXPORTS)
def test_eprints_closed_file_is_not_read_on_a_first_run(tmp_path, case, files):
    write_files(tmp_path, files | UNUSABLE_EXPORTS[case])
    assert EMBARGOED_PDF not in read_contents(tmp_path, assume_public=True)
    assert EMBARGOED_PDF not in read_contents(
        tmp_path, assume_public=True, exclude=("all.*", "metadata")
    )


@pytest.mark.parametrize("files", [DOCUMENTS, STORE], ids=["documents", "store"])
@pytest.mark.parametrize("export", [{}, {"all.xml": make_eprints_export("public")}])
def test_eprints_file_without_a_record_is_unknown(tmp_path, export, files):
    outcomes = collect_outcomes(write_files(tmp_path, files | export))
    assert outcomes[max(files)] == "unknown"
    assert EMBARGOED_PDF in read_contents(tmp_path, assume_public=True)


@pytest.mark.parametrize("files", [DOCUMENTS, STORE], ids=["documents", "store"])
@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("is_archive", [False, True])
def test_eprints_export_applies_to_another_argument(tmp_path, files, step, is_archive):
    export = write_files(tmp_path / "x/y/z", {"all.xml": EXPORT}) / "all.xml"
    store = write_files(tmp_path / "store", {"s.tgz": make_tar(files)} if is_archive else files)
    assert read_contents(*[export, store][::step], assume_public=True) == [PDF]
    assert read_contents(*[export, store][::step]) == [PDF]


@pytest.mark.parametrize(
    ("files", "argument"),
    [
        (DOCUMENTS | {"all.xml": EXPORT}, "2"),
        (DOCUMENTS | {"all.xml": EXPORT}, "2/1/a.pdf"),
        (DOCUMENTS | {"export.xml": ""}, "2/1"),
        (STORE | {"all.xml": EXPORT}, "disk0/00/00/00/02"),
        (CLOSED_ITEM, "1/a b.pdf"),
        (CLOSED_ITEM | {"1/annex/b.pdf": PDF}, "1/annex"),
        ({"o.xml": CLOSED_ISSUE, "files/a.pdf": EMBARGOED_PDF}, "files"),
        ({"o.xml": CLOSED_ISSUE[:-40], "files/a.pdf": EMBARGOED_PDF}, "files/a.pdf"),
    ],
)
def test_collect_withholds_closed_file_argument(tmp_path, files, argument):
    (item_files,) = CollectedDocuments(
        write_files(tmp_path, files) / argument, assume_public=True
    ).values()
    assert item_files.status in ("withheld", "failed")


def test_collect_reads_public_file_argument(tmp_path):
    write_files(tmp_path, DOCUMENTS | {"all.xml": EXPORT})
    assert read_contents(tmp_path / "1/1/a.pdf") == [PDF]


@pytest.mark.parametrize(
    "metadata",
    [
        {},
        {"1/dublin_core.xml": ""},
        {"1/dublin_core.xml": "<dublin_core/>"},
        {"1/dublin_core.xml": "<html><body>Status 500</body></html>"},
        {"1/dublin_core.xml.gz": gzip.compress(b"<dublin_core/>")},
    ],
)
def test_dspace_item_without_usable_metadata_fails(tmp_path, metadata):
    files = {name: text for name, text in CLOSED_ITEM.items() if "dublin" not in name}
    assert collect_outcomes(write_files(tmp_path, files | metadata), assume_public=True) == {
        "1": "failed"
    }


@pytest.mark.parametrize(
    "export",
    [
        {"o.xml": "Deprecated: a function\n" + CLOSED_ISSUE},
        {"o.xml.gz": gzip.compress(CLOSED_ISSUE.encode())},
        {"issue-export.xml": ""},
        {"o.xml": make_ojs_export('access_status="2"')},
    ],
)
def test_ojs_closed_galley_is_not_read_as_a_loose_paper(tmp_path, export):
    write_files(tmp_path, export | {"files/a.pdf": EMBARGOED_PDF})
    assert collect_outcomes(tmp_path, assume_public=True)["files/a.pdf"] in ("closed", "failed")


@pytest.mark.parametrize(
    "files",
    [
        DOCUMENTS | {"all.xml": EXPORT},
        CLOSED_ITEM,
        {"o.xml": CLOSED_ISSUE, "files/a.pdf": EMBARGOED_PDF},
    ],
)
def test_claims_withhold_renamed_copy_and_store_only_digests(tmp_path, files):
    harvest_cache = {}
    assert EMBARGOED_PDF not in read_contents(
        write_files(tmp_path / "old", files), harvest_cache=harvest_cache
    )
    papers = write_files(tmp_path / "new", {"renamed.pdf": EMBARGOED_PDF, "other.pdf": PDF})
    assert read_contents(papers, harvest_cache=harvest_cache, assume_public=True) == [PDF]
    assert not any(
        word in repr(harvest_cache) for word in (".pdf", "Record", "Thesis", "Tides", "99999")
    )


def test_claims_release_file_whose_record_becomes_public(tmp_path):
    harvest_cache = {}
    export = write_files(tmp_path / "export", DOCUMENTS | {"all.xml": EXPORT})
    papers = write_files(tmp_path / "papers", {"copy.pdf": EMBARGOED_PDF})
    assert read_contents(export, papers, harvest_cache=harvest_cache) == [PDF]
    write_files(export, {"all.xml": make_eprints_export("public", "public")})
    assert read_contents(papers, export, harvest_cache=harvest_cache) == [
        EMBARGOED_PDF,
        PDF,
        EMBARGOED_PDF,
    ]


def test_eprints_revision_is_not_read_as_an_export(tmp_path):
    revision = "<eprint><title>Old</title><referencetext>One.</referencetext></eprint>"
    write_files(tmp_path, {"disk0/00/00/00/02/revisions/1.xml": revision, "b.pdf": PDF})
    assert collect_outcomes(tmp_path, assume_public=True) == {"b.pdf": "read"}


@pytest.mark.parametrize(
    "names",
    [
        ["2010/1/paper.pdf", "2011/1/paper.pdf"],
        ["12/1/a.pdf", "12/1/b.pdf", "12/2/a.pdf", "13/1/a.pdf", "13/2/a.pdf"],
        ["2010/3/1/a.pdf", "2010/4/1/a.pdf"],
        ["1/paper.pdf", "2/paper.pdf"],
        ["7/1/paper.pdf"],
    ],
)
def test_collect_reads_numbered_directories(tmp_path, names):
    write_files(tmp_path, dict.fromkeys(names, PDF))
    assert collect_outcomes(tmp_path) == dict.fromkeys(names, "read")


def test_collect_isolates_malformed_xml_paper(tmp_path):
    write_files(tmp_path, {"a.xml": "", "b.pdf": PDF, "2010/1/c.pdf": PDF})
    assert read_contents(tmp_path).count(PDF) == 2


@pytest.mark.parametrize("seed", range(10))
def test_eprints_truncated_export_never_publishes_closed_file(tmp_path, seed):
    truncated_export = random.Random(seed).randrange(len(EXPORT))
    write_files(tmp_path, DOCUMENTS | {"all.xml": EXPORT[:truncated_export]})
    assert collect_outcomes(tmp_path, assume_public=True)["2/1/a.pdf"] in ("closed", "failed")


@pytest.mark.parametrize(
    "export",
    [
        {"export.xml.bak": EXPORT},
        {"all.xml": "<eprints/>"},
        {"all.xml.gz": gzip.compress(EXPORT.encode())[:60]},
        {"export.zip": make_zip({"all.xml": EXPORT})[:60]},
    ],
    ids=["renamed", "no records", "truncated gzip", "truncated zip"],
)
def test_record_directory_is_not_read_next_to_unusable_export(tmp_path, export):
    write_files(tmp_path, {"2/a.pdf": EMBARGOED_PDF, "talks/b.pdf": PDF, **export})
    assert read_contents(tmp_path) == [PDF]


@pytest.mark.parametrize("issues", [["12/1"], ["12/1", "12/2", "13/1"]])
def test_volume_tree_with_one_paper_per_issue_is_read(tmp_path, issues):
    write_files(tmp_path, {f"{issue}/a.pdf": PDF for issue in issues})
    assert read_contents(tmp_path) == [PDF] * len(issues)

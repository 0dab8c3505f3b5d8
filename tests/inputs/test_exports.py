from base64 import b64encode

import pytest
from support.documents import read_content
from support.exports import (
    PDF,
    CollectedDocuments,
    make_dublin_core,
    make_oai_record,
    make_oai_response,
    make_zip,
    write_files,
)

from refld.records.works import AgentName, Work

EMBEDDED_PDF = b64encode(PDF).decode()


def collect_dspace_item(directory, *fields, contents="a.pdf\tbundle:ORIGINAL", **files):
    metadata = make_dublin_core(("title", "On &lt;i>Tides&lt;/i>"), *fields)
    input_document = {"dublin_core.xml": metadata, "contents": contents, "a.pdf": PDF} | files
    return CollectedDocuments(
        write_files(directory / "item", input_document).parent, assume_public=True
    )


def assert_withheld(documents, file):
    assert documents.statuses == {file: "withheld"}
    assert (documents[file].work, documents[file].access, documents.skipped_files) == (
        Work(),
        "closed",
        [],
    )


def test_dspace_attaches_metadata_to_paper(tmp_path):
    documents = collect_dspace_item(
        tmp_path,
        ("contributor.author", "Vega Soto, Ana Luz, 1961-"),
        ("contributor.author", "Jo Roe"),
        ("contributor.advisor", "Moss, Al"),
        ("date.accessioned", "2019-02-03T10:00:00Z"),
        ("date.issued", "2011-05"),
        ("type", "Doctoral Thesis"),
        ("identifier.doi", "https://doi.org/10.5555/ABC"),
        contents="terms.txt\tbundle:LICENSE\r\na.pdf\r\na.jpg\tbundle:THUMBNAIL\r\ndata.txt\r\n",
        **{"terms.txt": "", "a.jpg": "", "data.txt": "", "handle": "99999/12\n"},
    )
    authors = (AgentName("Ana Luz", "Vega Soto"), AgentName("Jo", "Roe"))
    assert documents.contents == {"item/a.pdf": PDF}
    document = documents["item/a.pdf"]
    assert document.work == Work("thesis", authors, title="On Tides", year=2011, doi="10.5555/abc")
    assert document.same_as == ("http://hdl.handle.net/99999/12",)
    assert documents.skipped_files == ["item/a.jpg", "item/data.txt", "item/terms.txt"]


def test_dspace_ignores_default_handle_prefix(tmp_path):
    documents = collect_dspace_item(
        tmp_path, ("identifier.uri", "http://hdl.handle.net/123456789/4")
    )
    assert documents["item/a.pdf"].same_as == ()


@pytest.mark.parametrize(
    "field",
    [
        ("rights.accessRights", "info:eu-repo/semantics/embargoedAccess"),
        ("rights", "Restricted Access"),
        ("accessRights", "http://purl.org/coar/access_right/c_16ec"),
        ("embargo.liftdate", "2999-01-01"),
        ("description.embargo", "forever"),
        ("date.available", "2999-01-01T00:00:00Z"),
        ("description.provenance", "Item withdrawn by Al Moss on 2015-01-01"),
        ("withdrawn", "true"),
        ("rights.accessRights", "Restricted to campus users"),
        ("rights", "Accès réservé"),
        ("description.embargo", "Embargoed from 2001-01-01 indefinitely"),
        ("date.available", "2999"),
        ("discoverable", "false"),
    ],
)
def test_dspace_withholds_closed_item(tmp_path, field):
    assert_withheld(collect_dspace_item(tmp_path, field), "item/a.pdf")


@pytest.mark.parametrize(
    "fields",
    [
        [("rights", "embargoedAccess"), ("date.embargoEnd", "2001-01-01")],
        [("description.embargo", "No embargo"), ("rights", "Unrestricted access")],
        [("description.provenance", f"Item {what} by Al") for what in ("withdrawn", "reinstated")],
        [("subject", "Embargo"), ("description.abstract", "Restricted access to ports")],
    ],
)
def test_dspace_publishes_open_item(tmp_path, fields):
    assert collect_dspace_item(tmp_path, *fields).statuses == {"item/a.pdf": ".pdf"}


@pytest.mark.parametrize(
    ("contents", "statuses"),
    [
        ("a.pdf\tpermissions:-r 'Staff'", {"item/a.pdf": "withheld"}),
        ("a.pdf\tpermissions:-r 'Anonymous'", {"item/a.pdf": ".pdf"}),
        ("b.pdf\na.pdf\tprimary:true", {"item/a.pdf": ".pdf"}),
        ("b.pdf\na.pdf", {"item/a.pdf": ".pdf", "item/b.pdf": ".pdf"}),
        ("", {"item": "no-fulltext"}),
        ("gone.pdf", {"item": "failed"}),
        ("../item/a.pdf", {"item": "failed"}),
    ],
)
def test_dspace_selects_papers_from_contents_file(tmp_path, contents, statuses):
    assert collect_dspace_item(tmp_path, contents=contents, **{"b.pdf": PDF}).statuses == statuses


def test_dspace_fails_item_with_malformed_metadata(tmp_path):
    files = {"i/dublin_core.xml": "<dublin_core>", "i/a.pdf": PDF}
    assert CollectedDocuments(write_files(tmp_path, {"x.zip": make_zip(files)})).statuses == {
        "x.zip/i": "failed"
    }


def test_dspace_fails_incomplete_item(tmp_path):
    files = {"a/dublin_core.xml": "<dublin_core/>", "b/contents": "b.pdf", "b/b.pdf": PDF}
    assert CollectedDocuments(write_files(tmp_path, files)).statuses == {
        "a": "no-fulltext",
        "b": "failed",
    }


def collect_eprints_export(
    directory, record="", document="", data=f"<data>{EMBEDDED_PDF}</data>", **files
):
    export = f"""<eprints xmlns="http://eprints.org/ep2/data/2.0">
    <eprint id="https://example.org/id/eprint/5"><eprintid>5</eprintid><title>On Tides</title>
    <documents><document><pos>1</pos>{document}<files><file><filename>a.pdf</filename>
    <filesize>{len(PDF)}</filesize>{data}</file></files></document></documents>
    <type>book_section</type><book_title>Coasts</book_title><pagerange>467-86</pagerange>
    <creators><item><name><family>Roe</family><given>Jo</given></name></item></creators>
    {record}</eprint></eprints>"""
    return CollectedDocuments(write_files(directory, {"e.xml": export} | files))


def test_malformed_export_fails_adjacent_files(tmp_path):
    files = {"e/all.xml": "<eprints><eprint><eprintid>5", "e/5/1/a.pdf": PDF, "other/b.pdf": PDF}
    statuses = CollectedDocuments(write_files(tmp_path, files)).statuses
    assert (statuses["e/all.xml"], statuses["e/5/1/a.pdf"]) == ("failed", "failed")
    assert statuses.get("other/b.pdf") != "failed"


def test_eprints_yields_full_text_and_reference_list(tmp_path):
    documents = collect_eprints_export(
        tmp_path, "<referencetext>One &amp; all.\nTwo.</referencetext>"
    )
    assert documents.contents == {
        "e.xml/5/a.pdf": PDF,
        "e.xml/5/referencetext": b"One & all.\nTwo.",
    }
    assert documents["e.xml/5/referencetext"].suffix == ".refs"
    input_document = documents["e.xml/5/a.pdf"]
    assert input_document.same_as == ("https://example.org/id/eprint/5",)
    values = {"title": "On Tides", "container": "Coasts", "first_page": "467", "last_page": "486"}
    assert input_document.work == Work("chapter", (AgentName("Jo", "Roe"),), **values)


@pytest.mark.parametrize("name", ["a.pdf", "5/1/a.pdf"])
def test_eprints_attaches_metadata_to_external_file(tmp_path, name):
    assert collect_eprints_export(tmp_path, data="", **{name: PDF})[name].work.title == "On Tides"


def test_eprints_ignores_unrelated_file_with_same_name(tmp_path):
    documents = collect_eprints_export(tmp_path, data="", **{"a.pdf": PDF * 2})
    assert documents.statuses == {"e.xml/5": "no-fulltext", "a.pdf": ".pdf"}
    assert documents["a.pdf"].work == Work()


@pytest.mark.parametrize(
    ("record", "document"),
    [
        ("<eprint_status>deletion</eprint_status>", ""),
        ("<eprint_status>buffer</eprint_status>", ""),
        ("<metadata_visibility>no_search</metadata_visibility>", ""),
        ("<referencetext>One.</referencetext>", "<security>staffonly</security>"),
        ("", "<security>public</security><date_embargo>2999-01</date_embargo>"),
    ],
)
def test_eprints_withholds_the_record_and_its_file(tmp_path, record, document):
    assert_withheld(
        collect_eprints_export(tmp_path, record, document, "", **{"a.pdf": PDF}), "a.pdf"
    )


def test_truncated_export_fails_after_complete_records(tmp_path):
    export = "<eprints><eprint><eprintid>1</eprintid></eprint><eprint><epr"
    documents = CollectedDocuments(write_files(tmp_path, {"e.xml": export}))
    assert documents.statuses == {"e.xml/1": "no-fulltext", "e.xml": "failed"}


def test_export_does_not_load_external_entity(tmp_path):
    private = write_files(tmp_path, {"private": "hush"}) / "private"
    export = f"""<!DOCTYPE eprints [<!ENTITY e SYSTEM "{private.as_uri()}">]>
    <eprints><eprint><eprintid>1</eprintid><title>&e;</title></eprint></eprints>"""
    documents = CollectedDocuments(write_files(tmp_path / "in", {"e.xml": export}))
    assert documents["e.xml"].status == "failed"
    assert "hush" not in repr(documents)


def collect_ojs_3_export(directory, issue='published="1" access_status="1"', status=3, dates=""):
    export = f"""<issue xmlns="http://pkp.sfu.ca" {issue}>
    <issue_identification><volume>4</volume><year>2020</year></issue_identification>{dates}
    <articles><article status="{status}" stage="production"><id type="internal">8</id>
    <submission_file id="1" file_id="1" stage="review_file"><file id="1" extension="pdf">
      <embed>{b64encode(b"a review").decode()}</embed></file></submission_file>
    <submission_file id="2" file_id="3" stage="proof"><file id="3" extension="pdf">
      <embed>{EMBEDDED_PDF}</embed></file></submission_file>
    <publication locale="de" status="{status}"><id type="doi">10.5555/t.8</id>
      <title locale="en">Tides</title><title locale="de">Gezeiten</title>
      <authors><author><givenname>Jo</givenname><familyname>Roe</familyname></author></authors>
      <article_galley><submission_file_ref id="2"/></article_galley>
      <citations><citation>One.</citation><citation>Two.</citation></citations></publication>
    <publication status="1"><title>A draft</title></publication></article></articles></issue>"""
    return CollectedDocuments(write_files(directory, {"o.xml": export}))


def test_ojs_3_yields_published_galley(tmp_path):
    documents = collect_ojs_3_export(tmp_path)
    assert documents.contents == {"o.xml/8/galley.pdf": PDF, "o.xml/8/citations": b"One.\nTwo."}
    assert {input_document.record_id for input_document in documents.values()} == {"o.xml/8"}
    entries = read_content(
        documents.contents["o.xml/8/citations"], documents["o.xml/8/citations"].suffix
    ).entries
    assert [entry.text for entry in entries] == ["One.", "Two."]
    values = {"title": "Gezeiten", "year": 2020, "volume": "4", "doi": "10.5555/t.8"}
    assert documents["o.xml/8/galley.pdf"].work == Work(
        "article", (AgentName("Jo", "Roe"),), **values
    )


@pytest.mark.parametrize(
    "options",
    [
        {"status": 4},
        {"issue": 'published="0"'},
        {"issue": 'access_status="2"'},
        {"dates": "<open_access_date>2999-01-01</open_access_date>"},
    ],
)
def test_ojs_withholds_closed_article(tmp_path, options):
    documents = collect_ojs_3_export(tmp_path, **options)
    assert_withheld(documents, "o.xml/8" if "status" in options else "o.xml/8/galley.pdf")


@pytest.mark.parametrize(
    ("source", "file"), [("files/a.pdf", "files/a.pdf"), ("../private.pdf", "o.xml/tides")]
)
def test_ojs_2_links_only_to_files_in_the_export(tmp_path, source, file):
    export = f"""<issue published="true"><volume>2</volume><open_access/>
    <section><article><title>Tides</title>
    <galley><file><href src="{source}"/></file></galley></article></section></issue>"""
    write_files(tmp_path, {"private.pdf": PDF, "in/files/a.pdf": PDF, "in/o.xml": export})
    documents = CollectedDocuments(tmp_path / "in" / "o.xml")
    assert list(documents) == [file]
    assert (documents[file].work.volume, bool(documents.contents[file])) == ("2", source == file)


def test_saved_responses_yield_latest_record_version(tmp_path):
    old_records = (
        make_oai_record(1) + make_oai_record(2) + make_oai_record(3, rights="closedAccess")
    )
    new_records = make_oai_record(1, "2021-01-01", deleted=True) + make_oai_record(
        2, "2021-01-01", title="Ne\x0bw"
    )
    pages = {"b.xml": old_records, "a.xml": new_records}
    write_files(
        tmp_path,
        {
            number: make_oai_response(f"<ListRecords>{record}</ListRecords>")
            for number, record in pages.items()
        },
    )
    documents = CollectedDocuments(tmp_path)
    assert documents.statuses == {
        "a.xml/oai:x:1": "withheld",
        "a.xml/oai:x:2": "no-fulltext",
        "b.xml/oai:x:3": "withheld",
    }
    assert documents["a.xml/oai:x:2"].work.title == "New"


def test_ceur_attaches_index_metadata_to_papers(tmp_path):
    index = """<span class="CEURVOLNR">Vol-9</span><span class="CEURPUBYEAR">2019</span>
    <span class="CEURFULLTITLE">Proceedings of the Workshop on Tides</span><ul>
    <li><a href="preface.pdf">Preface</a></li>
    <li><a href="p%201.pdf"><span class="CEURTITLE">Neap Tides</span></a>
      <span class="CEURPAGES">5-8</span> <a href="slides.pdf">(slides)</a><br>
      <span class="CEURAUTHOR">Jo Roe</span>, <span class="CEURAUTHOR">Al Moss</span></li>
    <li><a href="p2.pdf"><span class="CEURTITLE">Spring Tides</span></a></li></ul>
    The <a href="all.pdf">complete proceedings</a> in one file."""
    other_files = ["v/all.pdf", "v/preface.pdf", "v/slides.pdf"]
    files = dict.fromkeys([*other_files, "v/p 1.pdf", "v/late.pdf"], PDF) | {"v/index.html": index}
    documents = CollectedDocuments(write_files(tmp_path, files))
    assert documents.statuses == {
        "v/p2.pdf": "no-fulltext",
        "v/late.pdf": ".pdf",
        "v/p 1.pdf": ".pdf",
    }
    assert documents.skipped_files == other_files
    work = documents["v/p 1.pdf"].work
    assert (work.title, work.authors) == (
        "Neap Tides",
        (AgentName("Jo", "Roe"), AgentName("Al", "Moss")),
    )
    assert (work.type, work.container) == ("workshop-paper", "Proceedings of the Workshop on Tides")
    assert (work.year, work.volume, work.last_page) == (2019, "9", "8")


@pytest.mark.parametrize("entry", ["{link}<br>{names}<br>", "{names}<br>{link}<br>"])
def test_ceur_matches_bylines_without_css_classes(tmp_path, entry):
    papers = {"a.pdf": "Jo Roe", "b.pdf": "Al Moss"}
    list_markup = "".join(
        entry.format(link=f'<a href="{file}">On {file}</a>', names=f"<i>{name}</i>")
        for file, name in papers.items()
    )
    index = f"<title>CEUR-WS.org/Vol-9</title><h1>Tides</h1>{list_markup}"
    documents = CollectedDocuments(write_files(tmp_path, {"index.html": index}))
    assert {
        file: input_document.work.authors[0].full_name for file, input_document in documents.items()
    } == papers

from base64 import b64encode

from support.exports import PDF, CollectedDocuments, make_dublin_core, write_files

from refld.extraction.normalisation.names import split_names
from refld.inputs.metadata_csv import read_metadata_csv
from refld.records.papers import PaperDetails
from refld.records.works import AgentName

EMBEDDED_PDF = b64encode(PDF).decode()


def test_dspace_reads_details_of_a_registered_file(tmp_path):
    metadata = make_dublin_core(
        ("title", "Neap"),
        ("description.abstract", "Tides. jo@example.org"),
        ("subject.lcsh", "Coasts, Northern"),
        ("language.iso", "en_US"),
        ("contributor.advisor", "Moss, Al"),
    )
    write_files(
        tmp_path / "item",
        {"dublin_core.xml": metadata, "contents": "-r -s 2 -f store/a.pdf", "a.pdf": PDF},
    )
    expected = PaperDetails(
        "Tides.", (), ("Coasts, Northern",), "en-US", advisors=(AgentName("Al", "Moss"),)
    )
    assert CollectedDocuments(tmp_path)["item/a.pdf"].details == expected


def test_eprints_omits_details_of_a_withheld_record(tmp_path):
    records = "".join(
        f"<eprint><eprintid>{number}</eprintid><eprint_status>{status}</eprint_status>"
        "<abstract>Tides.</abstract><keywords>neap, spring</keywords></eprint>"
        for number, status in enumerate(("archive", "buffer"), 1)
    )
    write_files(tmp_path, {"e.xml": f"<eprints>{records}</eprints>"})
    documents = CollectedDocuments(tmp_path)
    assert documents["e.xml/1"].details == PaperDetails("Tides.", ("neap", "spring"))
    assert documents["e.xml/2"].details == PaperDetails()


def test_ojs_reads_the_article_text_in_its_locale(tmp_path):
    files = "".join(
        f'<submission_file id="{number}" genre="{genre}"><file filename="{number}.pdf">'
        f"<embed>{EMBEDDED_PDF}</embed></file></submission_file>"
        for number, genre in enumerate(("Data Set", "Article Text"))
    )
    article = f"""<article xmlns="http://pkp.sfu.ca" locale="fr"><id type="internal">4</id>{files}
        <publication status="3" access_status="1"><title locale="en">Dunes</title>
        <title locale="fr">La dune</title><prefix locale="fr">La</prefix>
        <keywords locale="fr"><keyword><name>sable</name></keyword></keywords>
        <author><familyname>Roe</familyname><affiliation><name>Quay</name></affiliation></author>
        <article_galley><submission_file_ref id="0"/></article_galley>
        <article_galley><submission_file_ref id="1"/></article_galley></publication></article>"""
    documents = CollectedDocuments(write_files(tmp_path, {"o.xml": article}))
    assert list(documents.statuses) == ["o.xml/4/1.pdf"]
    document = documents["o.xml/4/1.pdf"]
    assert (document.work.title, document.details.keywords) == ("La dune", ("sable",))
    assert document.work.authors[0].affiliations[0].text == "Quay"


def test_read_metadata_csv_matches_affiliations_by_position(tmp_path):
    path = tmp_path / "papers.csv"
    path.write_text("file,authors,affiliations,language\na.pdf,Jo Roe; Al Moss,;Quay|Dune,ger\n")
    document = read_metadata_csv(path, split_names)["a.pdf"]
    assert [len(name.affiliations) for name in document.work.authors] == [0, 2]
    assert document.details.language == "de"

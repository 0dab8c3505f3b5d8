import json

import pytest
from support.documents import get_citations, get_fields, get_line_texts, read_content

from refld.errors import NotAPaperError, UnreadableDocumentError
from refld.records.works import AgentName, Work

NAME_XML = "<name><surname>Roe</surname><given-names>J</given-names></name>"
ELEMENT_CITATION = f"""<element-citation
publication-type="journal">{NAME_XML}<collab>Tide Trust</collab>
<article-title>Neap <italic>tides</italic>.</article-title><source>Coastal Notes</source>
<year>2004a</year><volume>7</volume><fpage>467</fpage><lpage>86</lpage>
<pub-id pub-id-type="doi">10.5555/XYZ</pub-id></element-citation>"""


def make_jats(references, body="", head=""):
    return f"""{head}<article><front><article-meta><title-group>
    <article-title>Mar&eacute;es<xref rid="f">*</xref></article-title></title-group>
    <contrib-group><contrib contrib-type="author">{NAME_XML}</contrib>
    <contrib contrib-type="editor">{NAME_XML}</contrib></contrib-group></article-meta></front>
    <body>{body}</body><back><ref-list>{references}</ref-list></back>
    <sub-article><back><ref-list><ref>A reviewer's own.</ref></ref-list></back></sub-article>
    </article>"""


def test_read_jats_uses_tagged_fields():
    body = '<sec><title>Method</title><p>As in [<xref ref-type="bibr" rid="a"> 1</xref>].</p></sec>'
    document = read_content(
        make_jats(f'<ref id="a"><label>1.</label>{ELEMENT_CITATION}</ref>', body), ".xml"
    )
    assert document.work == Work(authors=(AgentName("J", "Roe"),), title="Marées")
    (entry,) = document.entries
    assert entry.marker == "1"
    assert entry.work == Work(
        type="article",
        authors=(AgentName("J", "Roe"), AgentName(name="Tide Trust")),
        title="Neap tides",
        container="Coastal Notes",
        year=2004,
        year_suffix="a",
        volume="7",
        first_page="467",
        last_page="486",
        doi="10.5555/xyz",
    )
    assert get_fields(entry)["title"] == "Neap tides"
    assert get_citations(document) == [("1", [0])]
    assert document.passages[0].section == "Method"


def test_read_jats_keeps_mixed_citation_text():
    mixed = f"""<mixed-citation
    publication-type="book"><person-group>{NAME_XML}{NAME_XML}</person-group>
    (<year>1999</year>) <source>Coasts</source>. <publisher-name>Quay</publisher-name>.<pub-id
    pub-id-type="pmid">12</pub-id></mixed-citation>"""
    (entry,) = read_content(make_jats(f"<ref>{mixed}</ref>"), ".nxml").entries
    assert entry.text == "Roe J, Roe J (1999) Coasts. Quay."
    assert list(get_fields(entry).values()) == ["Roe J, Roe J", "1999", "Coasts", "Quay"]
    assert (entry.work.type, entry.work.title, entry.work.pmid) == ("book", "Coasts", "12")


def test_read_jats_returns_one_entry_per_work():
    mixed = "<mixed-citation>2. Roe J. Neap tides. Coastal Notes 2004a;7:467-86.</mixed-citation>"
    partly_tagged = """<mixed-citation>A. Moss, <source>Coastal Notes</source>
    <ext-link href="https://doi.org/10.5555/m">7</ext-link>.</mixed-citation>"""
    references = (
        f"<ref>{mixed}{ELEMENT_CITATION}</ref><ref>{partly_tagged * 2}</ref>"
        "<ref><note>Said.</note></ref>"
    )
    both, first, _, note = read_content(make_jats(references), ".xml").entries
    assert (both.marker, both.work.doi, get_fields(both)["pages"]) == ("2", "10.5555/xyz", "467-86")
    assert (first.text, first.work) == ("A. Moss, Coastal Notes 7. doi:10.5555/m", None)
    assert note.text == "Said."


def test_read_jats_keeps_unsplit_names():
    names = "<string-name>Jo Roe</string-name><string-name>Al Moss</string-name>"
    citation = f"<person-group>{names}</person-group><article-title>Tides</article-title>"
    (entry,) = read_content(
        make_jats(f"<ref><element-citation>{citation}</element-citation></ref>"), ".xml"
    ).entries
    assert get_fields(entry) == {"author": "Jo Roe, Al Moss", "title": "Tides"}
    assert read_content(
        make_jats("").replace(NAME_XML, "<string-name>Jo Roe</string-name>"), ".xml"
    ).byline == ("Jo Roe",)


def test_read_jats_returns_notes_without_a_list():
    body = "<p>So.<fn><label>4</label><p>See Roe, Coasts (1999).</p></fn></p>"
    document = read_content(make_jats("", body), ".xml")
    assert [(note.marker, note.text) for note in document.notes] == [
        ("4", "See Roe, Coasts (1999).")
    ]
    assert (get_line_texts(document), document.pages[0].lines[0].superscript_ranges) == (
        ["So.4"],
        ((3, 4),),
    )


def test_read_tei_prefers_raw_text():
    parsed = """<analytic><title>Neap tides</title><author><persName><forename>J</forename>
    <surname>Roe</surname></persName></author></analytic><monogr><title level="j">Notes</title>
    <imprint><biblScope unit="page" from="5" to="8"/><date when="2004"/></imprint></monogr>"""
    document = read_content(
        f"""<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc><titleStmt>
        <title>Tides</title></titleStmt><sourceDesc><biblStruct/></sourceDesc></fileDesc></teiHeader>
        <text><body><p>See <ref type="bibr" target="#b1">Roe</ref>.</p></body><back><listBibl>
        <biblStruct>{parsed}<note type="raw_reference">Roe. Ex- ample.</note></biblStruct>
        <biblStruct xml:id="b1">{parsed}</biblStruct><bibl>Moss, <title>Coasts</title></bibl>
        </listBibl></back></text></TEI>""",
        ".xml",
    )
    raw_entry, structured, mixed = document.entries
    assert (raw_entry.text, raw_entry.work, mixed.text) == (
        "Roe. Ex-\nample.",
        None,
        "Moss, Coasts",
    )
    assert structured.text == "Roe, J (2004). Neap tides. Notes, 5–8."
    assert (document.work.title, get_citations(document)) == ("Tides", [("Roe", [1])])


S2ORC_PARSE = {
    "body_text": [
        {
            "text": "See [2].",
            "cite_spans": [
                {"start": 4, "end": 7, "ref_id": "BIBREF10"},
                {"start": 4, "end": 99, "ref_id": "BIBREF2"},
                {"start": 0, "end": 3, "ref_id": None},
            ],
        }
    ],
    "bib_entries": {
        "BIBREF10": {"title": "Coasts", "year": 1999, "other_ids": {"DOI": ["10.5555/c"]}},
        "BIBREF2": {"title": "Misread", "raw_text": "Roe, J. Tides."},
    },
}


@pytest.mark.parametrize(
    "paper",
    [
        {"title": "Own", **S2ORC_PARSE},
        {"title": "Own", "abstract": "A string.", "year": "", "pdf_parse": S2ORC_PARSE},
        {"metadata": {"title": "Own"}, "grobid_parse": S2ORC_PARSE, "latex_parse": None},
    ],
)
def test_read_s2orc_accepts_every_layout(paper):
    document = read_content(json.dumps(paper), ".json")
    raw_entry, parsed = document.entries
    assert (raw_entry.text, raw_entry.work, parsed.work.doi) == (
        "Roe, J. Tides.",
        None,
        "10.5555/c",
    )
    assert (document.work.title, get_citations(document)) == ("Own", [("[2]", [1])])


@pytest.mark.parametrize(
    ("content", "suffix"),
    [
        ("<urlset><url/></urlset>", ".xml"),
        ("<urlset><broken", ".xml"),
        ("<article><para/></article>", ".xml"),
        ('{"title": "x"}', ".json"),
        ("<h1>Welcome</h1><p>Founded in 1990.", ".html"),
        ("@book{x}", ".bib"),
    ],
)
def test_readers_reject_non_paper_formats(content, suffix):
    with pytest.raises(NotAPaperError):
        read_content(content, suffix)


@pytest.mark.parametrize(
    ("content", "suffix"),
    [
        (make_jats("")[:200], ".xml"),
        (bytes(100), ".xml"),
        ("<article><front/>" + "<p>" * 3000 + "</p>" * 3000 + "</article>", ".xml"),
        ('<meta name="citation_title" content="x">' + "<div>" * 3000, ".html"),
        ('{"bib_entries": {', ".json"),
        ('{"bib_entries": 4}', ".json"),
        ("not a zip", ".docx"),
        ("not a zip", ".odt"),
        (r"\documentclass{a}" + "{" * 5000, ".tex"),
        *(("", suffix) for suffix in (".xml", ".html", ".tex", ".txt")),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_readers_reject_damaged_files(content, suffix):
    with pytest.raises(UnreadableDocumentError):
        read_content(content, suffix)


def test_parse_xml_loads_no_external_entity_or_dtd(tmp_path):
    (tmp_path / "private").write_text("hush")
    (tmp_path / "own.dtd").write_text('<!ENTITY e "hush">')
    doctype = f'<!DOCTYPE article [<!ENTITY e SYSTEM "{(tmp_path / "private").as_uri()}">]>'
    with pytest.raises(UnreadableDocumentError, match="'e' not defined"):
        read_content(make_jats("<ref>&e;</ref>", head=doctype), ".xml")
    with pytest.raises(UnreadableDocumentError, match="'e' not defined"):
        read_content(
            make_jats("<ref>&e;</ref>", head=f'<!DOCTYPE a SYSTEM "{tmp_path / "own.dtd"}">'),
            ".xml",
        )


def test_parse_xml_rejects_exponential_entity_expansion():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    head = f'<!DOCTYPE article [<!ENTITY e0 "tide">{entities}]>'
    assert (
        read_content(make_jats("<ref>&e1;</ref>", head=head), ".xml").entries[0].text == "tide" * 10
    )
    with pytest.raises(UnreadableDocumentError):
        read_content(make_jats("<ref>&e9;</ref>", head=head), ".xml")

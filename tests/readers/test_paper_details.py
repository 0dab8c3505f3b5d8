import json

import pytest
from support.documents import get_citations, get_line_texts, read_content
from support.exports import make_zip

from refld.extraction.bibliography import find_reference_lists
from refld.extraction.normalisation.names import split_names
from refld.records.papers import PaperDetails
from refld.records.works import Affiliation, AgentName, Work
from refld.text.author_details import copy_author_details, parse_byline
from refld.text.email_addresses import remove_email_addresses
from refld.text.paper_details import select_public_url

ORCID = "0000-0002-1825-0097"


def get_affiliation_texts(work):
    return {name.sort_name: [value.text for value in name.affiliations] for name in work.authors}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Quay College, Leith. E-mail: jo@example.org.", "Quay College, Leith."),
        ("Quay College (jo@example.org), Leith", "Quay College, Leith"),
        ("Quay College, {jo, al}@cs.example.org", "Quay College"),
        ("Quay College jo [at] example [dot] org", "Quay College"),
        ("mailto:jo%40example.org", ""),
        ("P@10 and Au@SiO2 improve", "P@10 and Au@SiO2 improve"),
        ("It reaches recall@5. The rest follows", "It reaches recall@5. The rest follows"),
    ],
)
def test_remove_email_addresses_keeps_the_other_text(text, expected):
    assert remove_email_addresses(text) == expected


@pytest.mark.parametrize(
    "url",
    [
        "file:///a.pdf",
        "/srv/a.pdf",
        "mailto:jo@example.org",
        "https://jo:x@example.org/a.pdf",
        "https://example.org/a.pdf?token=x",
        "https://example.org/a;jsessionid=1",
        "http://localhost/a.pdf",
        "http://192.168.0.2/a.pdf",
        "http://[::1]/a.pdf",
    ],
)
def test_select_public_url_skips_a_private_url(url):
    assert select_public_url([url, "https://example.org/a.pdf"]) == "https://example.org/a.pdf"


def test_copy_author_details_skips_an_ambiguous_name():
    sources = [AgentName("J.", "Roe", orcid=ORCID), AgentName("A.", "Moss", orcid=ORCID)]
    work = Work(authors=(AgentName("Jo", "Roe"), AgentName("Jan", "Roe"), AgentName("Al", "Moss")))
    assert [name.orcid for name in copy_author_details(work, sources).authors] == [
        None,
        None,
        ORCID,
    ]


def test_read_jats_parses_details_and_affiliations():
    document = read_content(
        """<article xml:lang="en"><front><article-meta><contrib-group>
        <contrib><name><surname>Roe</surname></name><xref ref-type="aff" rid="a"/></contrib>
        <contrib><collab-wrap><collab-name>Dune Group</collab-name></collab-wrap></contrib>
        <aff id="a"><label>1</label><institution content-type="dept">Tides</institution>
        <institution-wrap><institution-id>https://ror.org/01abcde23</institution-id>
        <institution>Quay College</institution></institution-wrap><country>UK</country>
        <email>jo@example.org</email></aff></contrib-group>
        <abstract><title>Abstract</title><p>Neap.</p><p>Spring.</p></abstract>
        <kwd-group><kwd>tides</kwd><kwd>dunes</kwd></kwd-group>
        </article-meta></front><body/></article>""",
        ".xml",
    )
    assert document.details == PaperDetails("Neap. Spring.", ("tides", "dunes"), language="en")
    expected = Affiliation(
        "Tides, Quay College, UK", "Quay College", ("https://ror.org/01abcde23",)
    )
    assert [name.affiliations for name in document.work.authors] == [(expected,), ()]


def test_read_jats_prefers_the_printed_affiliation():
    document = read_content(
        """<article><front><article-meta><contrib-group><contrib><name><surname>Roe</surname></name>
        </contrib><aff><institution content-type="orgname">Quay College</institution>
        <institution content-type="original">Tides. Quay College</institution></aff>
        </contrib-group></article-meta></front><body/></article>""",
        ".xml",
    )
    expected = Affiliation("Tides. Quay College", "Quay College")
    assert document.work.authors[0].affiliations == (expected,)


def test_read_tei_parses_details_and_affiliations():
    document = read_content(
        """<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc><sourceDesc><biblStruct>
        <analytic><author><persName><surname>Roe</surname></persName><affiliation>
        <orgName type="institution">Quay College</orgName><address><country>UK</country></address>
        </affiliation></author></analytic></biblStruct></sourceDesc></fileDesc><profileDesc>
        <abstract><p>Neap.</p></abstract></profileDesc></teiHeader><text xml:lang="de"/></TEI>""",
        ".xml",
    )
    assert document.details == PaperDetails("Neap.", language="de")
    assert get_affiliation_texts(document.work) == {"Roe": ["Quay College, UK"]}


def test_read_html_pairs_institutions_with_authors():
    tags = [
        ("title", "Neap"),
        ("author", "Roe, Jo"),
        ("author_institution", "Quay College"),
        ("author", "Moss, Al"),
        ("keywords", "tides; dunes"),
    ]
    document = read_content(
        "".join(f'<meta name="citation_{name}" content="{value}">' for name, value in tags), ".html"
    )
    assert document.details.keywords == ("tides", "dunes")
    assert get_affiliation_texts(parse_byline(document, split_names)) == {
        "Roe": ["Quay College"],
        "Moss": [],
    }


@pytest.mark.parametrize(
    "front_matter",
    [
        (
            r"\author{Jo Roe\inst{2} \and Al Moss\inst{1}}\institute{Dune Lab "
            r"\and Quay, UK\\\email{a@b.org}}"
        ),
        (
            r"\author{Jo Roe}\affiliation{\institution{Quay}\country{UK}}"
            r"\author{Al Moss}\affiliation{Dune Lab}"
        ),
        (
            r"\author[b]{Jo Roe}\author[a]{Al Moss}\address[a]{Dune Lab}"
            r"\affiliation[b]{organization={Quay},country={UK}}"
        ),
        (
            r"\author{\IEEEauthorblockN{Jo Roe}\IEEEauthorblockA{Quay"
            r"\\UK\\a@b.org}\and\IEEEauthorblockN{Al Moss}\IEEEauthorblockA{Dune Lab}}"
        ),
    ],
)
def test_read_latex_parses_front_matter(front_matter):
    body = r"\begin{abstract}Neap.\keywords{tides \and dunes}\end{abstract}Text."
    document = read_content(rf"\documentclass{{a}}\begin{{document}}{front_matter}{body}", ".tex")
    assert document.details == PaperDetails("Neap.", ("tides", "dunes"))
    assert get_affiliation_texts(parse_byline(document, split_names)) == {
        "Roe": ["Quay, UK"],
        "Moss": ["Dune Lab"],
    }


def test_read_latex_keeps_biblatex_et_al_and_issn():
    source = (
        r"\entry{a}{article}{}\true{moreauthor}\field{title}{Neap}\field{issn}{0000-0019}\endentry"
    )
    work = read_content(source, ".bbl").entries[0].work
    assert (work.et_al, work.issn) == (True, "0000-0019")


def test_read_s2orc_uses_annotations():
    annotations = {
        "paragraph": [{"start": 0, "end": 8}],
        "bibref": [{"start": 4, "end": 7, "attributes": {"ref_id": "b0"}}],
        "bibentry": [{"start": 9, "end": 23, "attributes": {"id": "b0"}}],
    }
    content = {
        "text": "See [1].\nJ. Roe. Dunes.",
        "annotations": {name: json.dumps(spans) for name, spans in annotations.items()},
    }
    document = read_content(json.dumps({"corpusid": 7, "content": content}), ".json")
    assert [entry.text for entry in document.entries] == ["J. Roe. Dunes."]
    assert get_citations(document) == [("[1]", [0])]


def test_read_docx_uses_styles_sources_and_deleted_paragraph_marks():
    parts = {
        "word/styles.xml": '<styles><style styleId="a"><name val="Abstract"/></style></styles>',
        "word/document.xml": """<document><p><pPr><pStyle val="a"/></pPr><t>Neap.</t></p>
            <p><pPr><rPr><del/></rPr></pPr><t>See </t></p>
            <p><fldSimple instr=" CITATION Mos99 "><t>(Moss)</t></fldSimple></p></document>""",
        "customXml/item2.xml": "<a><Source><Tag>Mos99</Tag><Title>Dunes</Title></Source></a>",
    }
    document = read_content(make_zip(parts), ".docx")
    assert document.details.abstract == "Neap."
    assert get_line_texts(document) == ["Neap.", "See (Moss)"]
    assert [entry.work.title for entry in document.entries] == ["Dunes"]


def test_read_s2orc_reads_second_version_and_warns_of_truncated_text():
    spans = [{"start": 0, "end": 14}, {"start": 15, "end": 30}]
    record = {
        "corpusid": 7,
        "openaccessinfo": {"externalids": {"doi": "10.1234/tides"}},
        "title": "<i>Neap</i>\xa0tides\n",
        "body": {"text": "", "annotations": {}},
        "bibliography": {"text": "J. Roe. Dunes.", "annotations": {"bib_entry": json.dumps(spans)}},
    }
    document = read_content(json.dumps(record), ".json")
    assert (document.work.title, document.work.doi) == ("Neap tides", "10.1234/tides")
    assert [entry.text for entry in document.entries] == ["J. Roe. Dunes."]
    assert "1 annotated reference(s)" in document.warnings[0]


def test_read_docx_excludes_word_bibliography_from_passages():
    def write_field(*instructions):
        codes = "".join(f"<r><instrText>{text}</instrText></r>" for text in instructions)
        marks = [f'<r><fldChar fldCharType="{name}"/></r>' for name in ("begin", "separate", "end")]
        return (
            f"<sdt><sdtContent>{marks[0]}{codes}{marks[1]}<t>[1]</t>{marks[2]}</sdtContent></sdt>"
        )

    field = write_field(' CITATION "Van', ' 99" \\l 1033 ')
    parts = {
        "word/styles.xml": '<styles><style styleId="h"><name val="heading 1"/></style></styles>',
        "word/document.xml": f"""<document><p><t>See </t>{field}</p>
            <p><pPr><pStyle val="h"/></pPr><t>References</t></p>
            <p><t>[1] Moss, A. (1999). Dunes of the northern coast. Sea Watch.</t></p>
            <p><t>[2] Roe, J. (2004). An uncited book. Ely: Fenland.</t></p></document>""",
        "customXml/item1.xml": """<a><Source><Tag>Van 99</Tag><SourceType>InternetSite</SourceType>
            <Title>Dunes of the northern coast</Title><Year>1999</Year></Source></a>""",
    }
    document = read_content(make_zip(parts), ".docx")
    assert [passage.text for passage in document.passages] == ["See [1]"]
    assert [entry.work.type for entry in document.entries] == ["webpage"]
    assert not document.warnings
    result = find_reference_lists(document)
    assert ([entry.marker for entry in result.entries], result.warnings) == (["2"], ())

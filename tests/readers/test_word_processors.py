import json
import shutil
import subprocess
from base64 import b64encode
from html import escape

import pytest
from support.documents import get_citations, get_fields, get_line_texts, read_content
from support.exports import make_zip

from refld.errors import UnreadableDocumentError
from refld.extraction.normalisation.names import split_names
from refld.extraction.pipeline import ExtractionPipeline
from refld.limits import BYTES_PER_MEGABYTE
from refld.records.works import AgentName

CSL_ITEM = {
    "type": "article-journal",
    "title": "Neap <i>tides</i>",
    "container-title": "Coastal Notes",
    "volume": 7,
    "page": "5-8",
    "author": [{"family": "Roe", "given": "Jo", "non-dropping-particle": "van"}],
    "issued": {"date-parts": [["2004", 5]]},
}
CITATION = json.dumps({"citationItems": [{"itemData": CSL_ITEM}]})
ZOTERO = f"ADDIN ZOTERO_ITEM CSL_CITATION {CITATION}"
ENDNOTE = """<EndNote><Cite><record><ref-type name="Journal Article"/><contributors><authors>
<author>van Roe, Jo</author></authors></contributors><titles><title>Neap tides</title></titles>
<dates><year>2004</year></dates></record></Cite></EndNote>"""
MANUAL_REFERENCE = "Moss, A. (1999). Coasts. Leith: Quay."


def make_run(text):
    return f"<w:r><w:t>{text}</w:t></w:r>"


def make_field(code, result_xml="<w:r><w:t>(1)</w:t></w:r>", data=""):
    code = escape(code).replace(" ", " </w:instrText></w:r><w:r><w:instrText>", 1)
    begin, middle, end = (
        f'<w:r><w:fldChar w:fldCharType="{marker_type}">{inner}</w:fldChar></w:r>'
        for marker_type, inner in (("begin", data), ("separate", ""), ("end", ""))
    )
    return f"{begin}<w:r><w:instrText>{code}</w:instrText></w:r>{middle}{result_xml}{end}"


def make_docx(*paragraphs, **parts):
    parts["word/document.xml"] = "".join(f"<w:p>{paragraph}</w:p>" for paragraph in paragraphs)
    return make_zip(
        {name: f'<w:part xmlns:w="urn:w">{xml}</w:part>' for name, xml in parts.items()}
    )


def encode_base64(text):
    return b64encode(text.encode()).decode()


@pytest.mark.parametrize(
    "citation",
    [
        make_field(ZOTERO),
        f'<w:fldSimple w:instr="{escape(ZOTERO)}">{make_run("(1)")}</w:fldSimple>',
        f'<w:bookmarkStart w:id="0" w:name="B"/>{make_run("(1)")}<w:bookmarkEnd w:id="0"/>',
        f"""<w:sdt><w:sdtPr><w:tag
        w:val="MENDELEY_CITATION_v3_{encode_base64(CITATION)}"/></w:sdtPr>
        <w:sdtContent>{make_run("(1)")}</w:sdtContent></w:sdt>""",
        make_field(f"ADDIN EN.CITE {ENDNOTE}"),
        make_field(
            "ADDIN EN.CITE ",
            make_field("ADDIN EN.CITE.DATA", "", f"<w:fldData>{encode_base64(ENDNOTE)}</w:fldData>")
            + make_run("(1)"),
        ),
    ],
    ids=["field", "simple field", "bookmark", "content control", "EndNote", "EndNote in Base64"],
)
def test_read_docx_parses_citation_fields(citation):
    chunks = enumerate((ZOTERO[:100], ZOTERO[100:]), 1)
    properties = "".join(
        f'<property name="B_{number}">{escape(text)}</property>' for number, text in chunks
    )
    content = make_docx(
        make_run("See ") + citation, citation, **{"docProps/custom.xml": properties}
    )
    document = read_content(content, ".docx")
    (entry,) = document.entries
    assert (entry.work.type, entry.work.title, entry.work.year) == ("article", "Neap tides", 2004)
    assert split_names(get_fields(entry)["author"]) == (AgentName("Jo", "van Roe"),)
    assert get_citations(document) == [("(1)", [0])] * 2


@pytest.mark.parametrize(
    "raw_text", ["van Roe J. Neap tides. 2004.", "J. van Roe, Coast. N. 7, 5 (2004)."]
)
def test_read_docx_uses_list_text_and_keeps_manual_references(raw_text):
    document = read_content(
        make_docx(
            make_field(ZOTERO),
            make_run("References"),
            make_run(f"1. {raw_text}"),
            make_run(MANUAL_REFERENCE),
        ),
        ".docx",
    )
    assert [(entry.marker, entry.text) for entry in document.entries] == [("1", raw_text)]
    assert get_line_texts(document) == ["(1)", "References", MANUAL_REFERENCE]


def test_read_docx_skips_deletions_and_reports_empty_fields():
    empty_field = make_field(
        'ADDIN ZOTERO_ITEM CSL_CITATION {"citationItems": [{"id": 4}]}', make_run("(2)")
    )
    deleted_field = make_field(ZOTERO.replace("Neap", "Spring"))
    document = read_content(
        make_docx(make_field(ZOTERO) + f"<w:del>{deleted_field}</w:del>" + empty_field), ".docx"
    )
    assert (len(document.entries), get_line_texts(document)) == (1, ["(1)(2)"])
    assert "1 citation field" in document.warnings[0]


def test_read_docx_anchors_citations_at_footnote_markers():
    bodies = enumerate((make_field(ZOTERO, make_run("Roe 2004")), make_run(MANUAL_REFERENCE)))
    notes = "".join(
        f'<w:footnote w:id="{number}"><w:p>{body}</w:p></w:footnote>' for number, body in bodies
    )
    note_references = (
        make_run("So.") + f'<w:r><w:footnoteReference w:id="{number}"/></w:r>'
        for number in range(2)
    )
    document = read_content(make_docx(*note_references, **{"word/footnotes.xml": notes}), ".docx")
    assert get_citations(document) == [("1", [0]), ("2", [])]
    assert [(note.marker, note.text) for note in document.notes] == [("2", MANUAL_REFERENCE)]


def test_read_docx_generates_list_and_table_numbers():
    numbering = """<abstractNum abstractNumId="7"><lvl><numFmt val="decimal"/></lvl></abstractNum>
    <num numId="1"><abstractNumId val="7"/></num><num numId="2"><abstractNumId val="7"/></num>
    <num numId="3"><abstractNumId val="7"/>
    <lvlOverride ilvl="0"><startOverride val="1"/></lvlOverride></num>"""
    items = [
        f'<pPr><numPr><numId val="{number}"/></numPr></pPr>{make_run("A")}'
        for number in (1, 2, 3, 3)
    ]
    row = f"<tr><tc><p>{make_run('[9]')}</p></tc><tc><p>{make_run('B')}</p></tc></tr>"
    document = read_content(make_docx(*items, row, **{"word/numbering.xml": numbering}), ".docx")
    assert get_line_texts(document) == ["1. A", "2. A", "1. A", "2. A", "[9] B"]


def test_read_odt_parses_reference_marks():
    name = escape(f"ZOTERO_ITEM CSL_CITATION {CITATION} RNDabc")
    text = f"""<c xmlns:t="urn:t"><body><t:tracked-changes><t:p>Old</t:p></t:tracked-changes>
    <t:p>See<t:s/><t:reference-mark-start t:name="{name}"/>(1)<t:reference-mark-end
    t:name="{name}"/>
    <annotation><t:p>A comment</t:p></annotation></t:p></body></c>"""
    document = read_content(make_zip({"content.xml": text}), ".odt")
    assert (get_citations(document), get_line_texts(document)) == ([("(1)", [0])], ["See (1)"])


def test_read_docx_enforces_the_part_size_limit():
    with pytest.raises(UnreadableDocumentError, match="file-megabytes"):
        read_content(make_docx(make_run(" " * BYTES_PER_MEGABYTE)), ".docx", file_megabytes=1)
    with pytest.raises(UnreadableDocumentError, match="archive-expansion"):
        read_content(make_docx(make_run(" " * 17 * BYTES_PER_MEGABYTE)), ".docx")


MANUSCRIPT = f"""---
title: On Ca^2+^ in Tides
---
# Introduction
Tides turn [2].^[Nobody doubts it.]

# References
1. Roe, J. (2004). Neap tides and their causes. *Coastal Notes*, 7, 5-8.
2. {MANUAL_REFERENCE}
3. Vega, L. (2010). Dunes in winter. *Coastal Notes*, 13, 1-9.
"""


@pytest.mark.skipif(not shutil.which("pandoc"), reason="needs pandoc")
@pytest.mark.parametrize("file_format", ["docx", "odt", "html"])
def test_readers_parse_pandoc_output(file_format):
    from refld.extraction.tagging import ReferenceTagger

    command = ["pandoc", "--standalone", "--to", file_format, "--output", "-"]
    document = read_content(
        subprocess.check_output(command, input=MANUSCRIPT.encode()), f".{file_format}"
    )
    assert [(note.marker, note.text) for note in document.notes] == [("1", "Nobody doubts it.")]
    paper = ExtractionPipeline(ReferenceTagger.load_model()).extract_paper(document, contexts=True)
    assert paper.work.title == "On Ca2+ in Tides"
    actual = [
        (reference.marker, reference.work.year, len(reference.mentions))
        for reference in paper.references
    ]
    assert actual == [("1", 2004, 0), ("2", 1999, 1), ("3", 2010, 0)]

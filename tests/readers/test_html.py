import pytest
from support.documents import get_citations, get_line_texts, read_content

ARTICLE = "Roe, J. (2004). Neap tides and their causes. Coastal Notes, 7, 5-8."
BOOK = "Moss, A. (1999). Coasts of the northern seas. Leith: Quay Press."
UNDATED = "Vega, L. (in press). Dunes. Coastal Notes."
BODY_HTML = '<h1>Tides</h1><p>As shown <a href="#r2">[2]</a>.</p>'
SERVICE_LINKS = (
    '<ul><li><a href="/x">View Article</a></li><li><a href="/y">Google Scholar</a></li></ul>'
)


@pytest.mark.parametrize(
    "list_html",
    [
        "<h2>References</h2><ol><li>{}</li><li id=r2>{}</li><li>{}</li></ol>",
        "<h2>5. Works Cited</h2><p>{}</p><p><a name=r2></a>{}</p><p>{}</p><hr><p>In 2020",
        "<h2>Bibliografía</h2><h3>A</h3><ul><li>{}<li id=r2>{}</ul><h3>Maps</h3><ul><li>{}</ul>",
        "<div class='csl-bib-body'><div>{}</div><div id=r2>{}</div><div>{}</div></div>",
        "<div><div><h2>References</h2></div><div><p>{}</p><p id=r2>{}</p><p>{}</p></div></div>",
        "<h2>References</h2><table>"
        "<tr><td>[1]<td>{}<tr id=r2><td>[2]<td>{}<tr><td>[3]<td>{}</table>",
        f"<h2>References</h2><ol><li>1. {{}}{SERVICE_LINKS}"
        f"<li id=r2>2. {{}}{SERVICE_LINKS}<li>3. {{}}</ol>",
    ],
)
def test_read_html_extracts_visible_lists(list_html):
    after = "<h2>Cited by</h2><ul><li>Later, A. (2020). A paper that cites this one.</li></ul>"
    document = read_content(BODY_HTML + list_html.format(ARTICLE, BOOK, UNDATED) + after, ".html")
    assert [entry.text for entry in document.entries] == [ARTICLE, BOOK, UNDATED]
    assert get_citations(document) == [("[2]", [1])]


def test_read_html_skips_a_duplicate_list():
    list_html = f"<ol class=references><li>{ARTICLE}<li>{BOOK}</ol>"
    assert len(read_content(list_html * 2, ".html").entries) == 2


def test_read_html_strips_labels_and_keeps_linked_titles():
    item = '<b class="label">Roe [2004]</b> J. Roe. <a href="/10.5555/own">Open seas</a>. 2004.'
    (entry,) = read_content(f"<h2>References</h2><ul><li>{item}</ul>", ".html").entries
    assert (entry.marker, entry.text) == (None, "J. Roe. Open seas. 2004.")


def test_read_html_appends_a_linked_doi():
    links = '<a href="https://doi.org/10.5555%2Fabc">CrossRef</a>'
    (entry,) = read_content(f"<h2>References</h2><ol><li>{ARTICLE} {links}</ol>", ".html").entries
    assert entry.text == f"{ARTICLE} doi:10.5555/abc"


@pytest.mark.parametrize("count", [2, 3])
def test_read_html_returns_pages_for_a_single_paragraph_list(count):
    entries = [ARTICLE, BOOK, ARTICLE.lower()][:count]
    document = read_content(f"<h2>References</h2><p>{'<br>'.join(entries)}</p>", ".html")
    assert (document.entries, get_line_texts(document)) == (None, ["References", *entries])


def test_read_html_parses_meta_tags():
    tags = [
        ("citation_title", "Marées"),
        ("citation_author", "Roe, Jo"),
        ("citation_conference_title", "Coast Days"),
        ("citation_publication_date", "2012/05/01"),
        ("citation_reference", ARTICLE),
        ("citation_reference", "citation_title=Dunes; a study; citation_author=L. Vega"),
    ]
    page = "".join(f'<meta name="{name}" content="{value}">' for name, value in tags)
    document = read_content(page, ".html")
    work = document.work
    assert (work.title, work.type, work.year) == ("Marées", "conference-paper", 2012)
    assert document.byline == ("Roe, Jo",)
    raw_entry, tagged = document.entries
    assert (raw_entry.text, raw_entry.work, tagged.work.title) == (ARTICLE, None, "Dunes; a study")


def test_read_html_prefers_visible_entries_to_incomplete_tags():
    tags = '<meta name="citation_reference" content="citation_title=Neap tides; citation_volume=7">'
    (entry,) = read_content(f"{tags}<h2>References</h2><ol><li>{ARTICLE}</ol>", ".html").entries
    assert (entry.text, entry.work) == (ARTICLE, None)


def test_read_html_extracts_notes():
    page = (
        f'<p>So.<sup><a href="#fn1">1</a></sup></p><ol><li id="fn1"><p>See {ARTICLE}<a>↩︎</a></ol>'
    )
    document = read_content(page, ".html")
    assert [(note.marker, note.text) for note in document.notes] == [("1", f"See {ARTICLE}")]
    assert get_line_texts(document) == ["So.1"]

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html
from rdflib import DC, Graph, URIRef
from support.web_server import (
    BASE_URI,
    DUNES,
    PEAT,
    REEFS,
    TIDES,
    TIDES_EXTERNAL_URI,
    convert_collection,
    find_work_uri,
    get_uri_path,
    make_citing_pdf,
)

from refld import RefldError, Settings, convert_to_file, parse_to_file
from refld.web.negotiation import negotiate_media_type
from refld.web.view_helpers import build_year_histogram, split_tokens

HTML_HEADERS = {"Accept": "text/html"}


def get_page_text(client, url):
    response = client.get(url, headers=HTML_HEADERS)
    assert response.status_code == 200, url
    return " ".join(html.fromstring(response.text).text_content().split())


def crawl_pages(client):
    """Return the HTML of every reachable page by URL, and assert that each has status 200."""
    html_by_url, pending_urls = {}, ["/"]
    while pending_urls:
        if (url := pending_urls.pop()) not in html_by_url:
            response = client.get(url, headers=HTML_HEADERS)
            assert response.status_code == 200, url
            html_by_url[url] = response.text
            links = html.fromstring(response.text).xpath("//main//a/@href | //nav//a/@href")
            pending_urls += [link.partition("#")[0] for link in links if link.startswith("/")]
    return html_by_url


def test_pages_have_valid_links_and_escape_markup(client):
    pages = crawl_pages(client)
    assert any("&lt;script&gt;" in page for page in pages.values())
    assert not any("<script>alert" in page for page in pages.values())


def test_overview_shows_counts_and_failures(client):
    text = get_page_text(client, "/")
    assert "Papers2 References7 Cited works5 Works linked20%" in text
    assert "1 input could not be read torn.pdf failed" in text


def test_work_page_shows_evidence_citations_and_contexts(client, shared_output_path):
    text = get_page_text(
        client, get_uri_path(find_work_uri(Graph().parse(shared_output_path), "Tides"))
    )
    for expected in (TIDES_EXTERNAL_URI, "same title", "Cited by 2 papers", "measured before [1]"):
        assert expected in text


def test_search_ignores_case_accents_and_order(client):
    assert "Mapping cold reefs" in get_page_text(client, "/search?q=SONAR lindq mäpping")
    assert "Ruth Calloway" in get_page_text(client, "/search?q=callo&kind=people")
    assert "Nothing matches" in get_page_text(client, "/search?q=sonar+peat")


def test_describe_resource_returns_all_triples_of_each_uri(client, shared_output_path):
    graph = Graph().parse(shared_output_path)
    subjects = set(graph.subjects())
    assert subjects
    for subject in subjects:
        assert subject.startswith(BASE_URI)
        assert client.get(get_uri_path(subject), headers=HTML_HEADERS).status_code == 200
        turtle = client.get(get_uri_path(subject), headers={"Accept": "text/turtle"}).text
        served_pairs = Graph().parse(data=turtle).predicate_objects(subject)
        assert {(predicate, value.toPython()) for predicate, value in served_pairs} == {
            (predicate, value.toPython()) for predicate, value in graph.predicate_objects(subject)
        }


@pytest.mark.parametrize(
    "media_type", ["application/ld+json", "application/rdf+xml", "application/n-triples"]
)
def test_describe_resource_negotiates_media_type(client, shared_output_path, media_type):
    uri = find_work_uri(Graph().parse(shared_output_path), "Peat")
    response = client.get(get_uri_path(uri), headers={"Accept": f"text/html;q=0.5, {media_type}"})
    assert (response.headers["content-type"], response.headers["vary"]) == (media_type, "Accept")
    title = Graph().parse(data=response.text, format=media_type).value(URIRef(uri), DC.title)
    assert str(title) == "Peat cores of the upland moors"
    assert client.get(get_uri_path(uri), headers={"Accept": "image/png"}).status_code == 406


@pytest.mark.parametrize(
    ("accept", "expected"),
    [
        (None, "text/html"),
        ("*/*, text/turtle", "text/turtle"),
        ("text/*, text/html;q=0", "text/turtle"),
        ("text/turtle;q=x", None),
    ],
)
def test_negotiate_media_type_follows_accept_header(accept, expected):
    assert negotiate_media_type(accept, ["text/html", "text/turtle"]) == expected


@pytest.mark.parametrize("url", ["/nothing", "/data/a b<", "/resource?uri=%00", "/%ff"])
def test_describe_resource_returns_404_for_unknown_url(client, url):
    assert client.get(url, headers=HTML_HEADERS).status_code == 404


def test_file_reloader_loads_new_output_and_skips_malformed_one(output_path, client_factory):
    client = client_factory(output_path)
    (output_path.parent / "papers/new.pdf").write_bytes(
        make_citing_pdf("Weirs", "Al Roe", [DUNES, PEAT, REEFS])
    )
    convert_collection(output_path)
    assert "Papers3" in get_page_text(client, "/")
    output_path.write_text("<unfinished")
    assert "Papers3" in (text := get_page_text(client, "/"))
    assert "The last good version is shown" in text


@pytest.mark.parametrize(
    ("name", "base"), [("a.nt", "urn:x:"), ("a.rdf", "http://a.example/d#"), ("a.JSONLD", BASE_URI)]
)
def test_app_serves_parsed_strings_in_any_format_and_base(tmp_path, client_factory, name, base):
    (tmp_path / "list.txt").write_text(f"{TIDES}\nSoil Rev. 21, 301 (1987)\n")
    parse_to_file(str(tmp_path / "list.txt"), tmp_path / name, Settings(base=base))
    assert any(
        "Cited by 1 reference" in page
        for page in crawl_pages(client_factory(tmp_path / name)).values()
    )


def test_app_serves_graph_without_references(tmp_path, client_factory):
    (tmp_path / "note.txt").write_text("A Short Note\n\nIt cites nothing at all.\n")
    convert_to_file([tmp_path / "note.txt"], tmp_path / "a.ttl", Settings(jobs=1))
    assert "/papers" in crawl_pages(client_factory(tmp_path / "a.ttl"))


@pytest.mark.parametrize(
    ("name", "content", "expected_message"),
    [
        ("a.ttl", None, "No such file"),
        ("a.bib", "", "only RDF can be served"),
        ("a.ttl", "<a", "line 1"),
        ("a.ttl", "<urn:a> <urn:b> <urn:c> .", "not written by refld"),
    ],
)
def test_create_app_names_invalid_file(tmp_path, client_factory, name, content, expected_message):
    if content is not None:
        (tmp_path / name).write_text(content)
    with pytest.raises(RefldError, match=f"{name}: .*{expected_message}"):
        client_factory(tmp_path / name)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(1400, 2100), min_size=1))
def test_year_histogram_counts_each_citation_once(years):
    bars = build_year_histogram(Counter(years))
    assert sum(bar.count for bar in bars) == len(years)
    assert len(bars) <= 61


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_split_tokens_covers_whole_text(text):
    assert "".join(text[start:end] for start, end, _ in split_tokens(text, ())) == text

import json
from html import escape
from urllib.parse import unquote

import pytest
from rdflib import DC, OWL, Graph, Literal, URIRef
from support.browser import expect, write_landing_page
from support.web_server import (
    DUNES,
    HTML_REFERENCE,
    PEAT,
    SWRC,
    TIDES,
    TIDES_EXTERNAL_URI,
    convert_collection,
    find_reference_uri,
    find_work_uri,
    get_uri_path,
    make_citing_pdf,
    run_server,
    write_collection,
)


@pytest.fixture(scope="module")
def server(tmp_path_factory, repository):
    output_path = write_collection(tmp_path_factory.mktemp("served"))
    convert_collection(output_path)
    origin_arguments = ("--allow-origin", f"http://127.0.0.1:{repository[1]}")
    with run_server(
        output_path, *origin_arguments, "--link", str(output_path.parent / "catalogue.ttl")
    ) as (
        url,
        _,
    ):
        yield output_path, url


def test_review_ui_decisions_apply_to_next_output(page, server):
    output_path, url = server
    page.goto(url)
    page.get_by_role("searchbox").fill("silt creeks")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Silt in Tidal Creeks").click()
    page.locator("#reference-2").get_by_role("link", name="Edit").click()
    page.locator(".tokens").get_by_text("and", exact=True).click()
    page.locator(".tokens").get_by_text("them", exact=True).click(modifiers=["Shift"])
    page.keyboard.press("Shift+ArrowRight")
    page.keyboard.press("s")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Fields set, for the next run")).to_be_visible()

    page.goto(f"{url}/review?of=links")
    page.keyboard.press("r")
    expect(page.get_by_text("There are no links to review")).to_be_visible()

    graph = convert_collection(output_path)
    dunes_uri = URIRef(find_work_uri(graph, "Dunes"))
    assert graph.value(dunes_uri, DC.title) == Literal("Dunes in motion")
    assert graph.value(dunes_uri, SWRC.series) == Literal("and the grasses that hold them")
    assert (None, OWL.sameAs, URIRef(TIDES_EXTERNAL_URI)) not in graph
    page.goto(url + get_uri_path(find_reference_uri(graph, "Dunes")))
    expect(page.get_by_text("Fields set", exact=True)).to_be_visible()


def test_review_queue_supports_keyboard_shortcuts(page, server):
    page.goto(f"{server[1]}/review")
    texts = page.locator(".queue .raw-text").all_inner_texts()
    current_item = page.locator(".current .raw-text")
    page.keyboard.press("j")
    page.keyboard.press("a")
    expect(current_item).to_have_text(texts[2])
    page.keyboard.press("u")
    expect(page.locator(".queue .raw-text")).to_have_text(texts)
    page.wait_for_load_state()
    page.keyboard.press("e")
    expect(page.locator(".tokens")).to_be_focused()


def test_try_page_renders_and_downloads_upload(page, server, tmp_path):
    (tmp_path / "weirs.pdf").write_bytes(
        make_citing_pdf("Weirs and Mills", "Al Roe", [TIDES, HTML_REFERENCE, PEAT])
    )
    page.goto(f"{server[1]}/try")
    page.locator("[type=file]").set_input_files(tmp_path / "weirs.pdf")
    expect(page.locator("#result li")).to_have_count(3)
    page.get_by_label("Format").select_option("BibTeX")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert "upland moors" in download.value.path().read_text()


def test_overlay_script_renders_citation_tags(page, server, repository):
    tags = (
        f'<meta name="citation_reference" content="{escape(text)}">'
        for text in (TIDES, HTML_REFERENCE)
    )
    script = f'<script src="{server[1]}/overlay.js" defer data-open></script>'
    page.goto(write_landing_page(repository, "tags.html", "".join(tags) + script))
    expect(page.get_by_text("2 references")).to_be_visible()
    expect(page.get_by_role("link", name=TIDES_EXTERNAL_URI)).to_be_visible()
    expect(page.locator("#refld-overlay li").last).to_contain_text("<script>alert(1)</script>")
    data = page.locator("script[type='application/ld+json']").text_content()
    assert len(set(Graph().parse(data=json.loads(data), format="json-ld")[: SWRC.cite :])) == 2


def test_bookmarklet_uploads_pdf_only_from_allowed_origin(page, server, repository):
    page.goto(f"{server[1]}/overlay")
    code = unquote(page.locator("#bookmarklet").get_attribute("href").removeprefix("javascript:"))
    (repository[0] / "weirs.pdf").write_bytes(
        make_citing_pdf("Weirs", "Al Roe", [TIDES, DUNES, PEAT])
    )
    url = write_landing_page(
        repository, "pdf.html", '<meta name=citation_pdf_url content="weirs.pdf">'
    )
    page.goto(url)
    page.evaluate(code)
    expect(page.locator("#refld-overlay li")).to_have_count(3)
    fetch_script = "address => fetch(address).then(() => 'read', () => 'refused')"
    assert page.evaluate(fetch_script, f"{server[1]}/data/dataset") == "refused"

    page.goto(url.replace("127.0.0.1", "localhost"))
    page.evaluate(code)
    expect(page.get_by_text("must be started with --allow-origin")).to_be_visible()

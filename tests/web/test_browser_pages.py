import re
from pathlib import Path

import pytest
from support.browser import click_and_wait, expect
from support.volumes import TITLES, make_edited_book
from support.web_server import DUNES, PEAT, TIDES, TIDES_EXTERNAL_URI
from support.web_site import write_article


def run_query(page, site, query):
    site.open_path(page, "/sparql")
    page.get_by_label("Query").fill(query)
    click_and_wait(page, "Run")


def upload_file(page, name, text):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": text.encode()}
    page.locator("[type=file]").set_input_files(file)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELCT * {\n?a ?b ?c }", "syntax error in or before line 1"),
        ("SELECT (COUNT(*) AS ?n) { ?a ?b ?c. ?d ?e ?f. ?g ?h ?i. ?j ?k ?l }", "was stopped"),
    ],
)
def test_sparql_page_keeps_query_after_error(page, site, query, message):
    run_query(page, site, query)
    expect(page.get_by_role("alert")).to_contain_text(message)
    expect(page.get_by_label("Query")).to_have_value(query)


def test_sparql_page_links_own_and_external_uris(page, site):
    readme = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")
    run_query(page, site, re.search(r"```sparql\n(.*?)```", readme, re.DOTALL)[1])
    page.locator("td a").first.click()
    expect(page.locator("h1")).to_have_text("Tides of the northern shelf")
    run_query(page, site, "SELECT * { ?work owl:sameAs ?uri }")
    expect(page.get_by_role("link", name=TIDES_EXTERNAL_URI)).to_be_visible()


def test_try_page_recovers_from_rejected_input(page, site):
    site.open_path(page, "/try")
    page.get_by_role("button", name="Download").click()
    expect(page.get_by_role("alert")).to_contain_text("Paste some references")
    page.get_by_label("References, one a line").fill(DUNES)
    upload_file(page, "torn.pdf", "%PDF-1.4 and no more")
    expect(page.get_by_role("alert")).to_contain_text("torn.pdf")
    page.get_by_role("button", name="Parse").click()
    expect(page.locator("#result li")).to_contain_text(["Dunes"])


def test_try_page_parses_bare_list_and_explains_empty_result(page, site):
    site.open_path(page, "/try")
    upload_file(page, "list.txt", f"{DUNES}\n{PEAT}\n")
    expect(page.locator("#result li")).to_contain_text(["Dunes", "Peat"])
    upload_file(page, "essay.txt", "The tide came in.\n\nIt went out again, as it always does.\n")
    expect(page.locator("#result")).to_contain_text("neither a list of references nor notes")
    page.get_by_role("button", name="Remove the file").click()
    expect(page.locator("[type=file]")).to_have_value("")


def test_try_page_shows_every_paper_of_volume(page, site):
    site.open_path(page, "/try")
    file = {"name": "book.pdf", "mimeType": "application/pdf", "buffer": make_edited_book()}
    page.locator("[type=file]").set_input_files(file)
    expect(page.locator("#result h3")).to_have_text(list(TITLES[:3]))
    expect(page.locator("#result li")).to_have_count(18)
    response = page.request.post(f"{site.url}/api/convert", multipart={"file": file})
    assert len({record["paper"] for record in response.json()["references"]}) == 3


def test_try_page_ignores_superseded_response_and_reports_proxy_error(page, site):
    site.open_path(page, "/try")
    routes = []
    page.route("**/try", lambda route: routes.append(route), times=1)
    upload_file(page, "slow.txt", DUNES)
    while not routes:
        page.wait_for_timeout(20)
    with page.expect_event("requestfailed"):
        upload_file(page, "fast.txt", TIDES)
    expect(page.locator("#result li")).to_contain_text(["Tides"])
    page.route("**/try", lambda route: route.fulfill(status=502, body="<h1>Bad Gateway</h1>"))
    page.get_by_role("button", name="Parse").click()
    expect(page.get_by_role("alert")).to_contain_text("status 502")


def test_search_accepts_identifiers_citations_and_digraphs(page, site):
    site.open_path(page, "/")
    for query, expected_count in [
        ("https://doi.org/10.1234/geese.2013", 1),
        ("doi:10.1234/GEESE.2013", 1),
        ("23456789", 1),
        ("PMID: 23456789", 1),
        ("Gupta et al. 2013", 1),
        ("Kirchgaessner", 1),
        ("Kirchgäßner", 1),
        ("???", 0),
    ]:
        page.get_by_role("searchbox").fill(query)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        titles = page.locator(".rows .name").all_inner_texts()
        assert titles == ["Geese of the estuary"] * expected_count, query


def test_overview_counts_agree_with_linked_pages(page, site):
    for name in ("Cited works", "People", "Organisations", "Venues"):
        site.open_path(page, "/")
        link = page.locator(".statistics div", has_text=name).get_by_role("link")
        count = link.inner_text()
        link.click()
        expect(page.locator(".tabs [aria-current]")).to_have_text(f"{name} {count}")
    for kind in ("people", "organisations"):
        site.open_path(page, f"/search?kind={kind}")
        count = page.locator(".rows span.muted").first.inner_text()
        page.locator(".rows a").first.click()
        expect(page.locator(".lead")).to_contain_text(count)


def test_work_page_groups_citations_and_shows_all_sentences(page, site):
    site.open_work(page, "Peat")
    expect(page.locator(".citations > li")).to_have_count(1)
    expect(page.get_by_text("Cited 2 more times in this paper")).to_be_visible()
    site.open_work(page, "Tides of")
    row = page.locator(".citations > li").first
    row.get_by_text("2 more sentences").click()
    expect(row.locator("blockquote:visible")).to_have_count(5)
    assert all("again.<b>1</b>" in item.inner_html() for item in row.locator("blockquote").all())


def test_work_page_links_to_reference_on_later_page(page, site):
    path = site.output_path.parent / "papers/long.xml"
    write_article(path, "A Long Survey", [DUNES, *(f"Ibid., p. {n}." for n in range(150)), PEAT])
    site.convert()
    try:
        site.open_work(page, "Peat")
        page.locator(".citations").get_by_role("link", name="A Long Survey").click()
        expect(page.locator(":target")).to_contain_text("Peat cores")
    finally:
        path.unlink()
        site.convert(confirm_drop=True)


def test_review_page_has_legend_and_distinct_colours(page, site):
    site.open_path(page, "/review")
    expect(page.locator(".legend")).to_contain_text("conference")
    site.open_reference(page, "Dunes")
    colours = page.locator(".palette [data-label]").evaluate_all(
        "buttons => buttons.map(button => getComputedStyle(button).backgroundColor)"
    )
    assert len(set(colours)) == len(colours) > 20


def test_pages_answer_head_requests(page, site):
    for path in ("/", "/papers", "/search", "/review", "/try", "/api", "/overlay.js"):
        response = page.request.head(site.url + path)
        assert (response.status, response.body()) == (200, b""), path

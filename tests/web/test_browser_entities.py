import pytest
from rdflib import DCTERMS, FOAF, RDFS, Literal, Namespace
from support.browser import click_and_wait, expect, press_and_wait
from support.volumes import TITLE_PAGE, TITLES
from support.web_entities import (
    ABSTRACT,
    HARBOUR,
    find_author,
    find_named_node,
    find_related_node,
    write_entity_collection,
)
from support.web_server import SWRC, get_uri_path
from support.web_site import run_site

REFLD = Namespace("https://refld.example/vocab#")


@pytest.fixture(scope="module")
def entity_site(tmp_path_factory):
    with run_site(tmp_path_factory.mktemp("entities"), write_entity_collection) as site:
        yield site


@pytest.fixture
def site(entity_site):
    entity_site.reset_decisions()
    return entity_site


def submit_merge(page, site, node, other):
    site.open_path(page, get_uri_path(node))
    page.get_by_label("The other one’s URI or page").fill(site.url + get_uri_path(other))
    page.get_by_role("button", name="Merge", exact=True).click()


def merge_nodes(page, site, node, other):
    submit_merge(page, site, node, other)
    expect(page.locator("#review")).to_contain_text("Names merged, for the next run")


def part_node(page, site, node, label):
    site.open_path(page, get_uri_path(node))
    page.locator("#review").get_by_label(label).check()
    page.get_by_role("button", name="Part the ticked").click()
    expect(page.locator("#review")).to_contain_text("Names parted, for the next run")


def find_series(graph, substring):
    return graph.value(find_related_node(graph, substring), DCTERMS.isPartOf)


def find_publisher(graph, substring):
    return find_related_node(graph, substring, SWRC.publisher)


@pytest.mark.parametrize(
    ("find_node", "first", "second", "label"),
    [
        (find_author, "Currents", "Eddies", "Eddies"),
        (find_related_node, "Currents", "Eddies", "Jetty Review"),
        (find_related_node, "cold reefs", "beneath", "Tenth"),
        (find_series, "beneath", "Gulls", "Seabird"),
        (find_publisher, "Dunes in", "Shingle and", "Weir Books"),
    ],
)
def test_merge_and_later_part_hold(page, site, find_node, first, second, label):
    old_nodes = find_node(site.graph, first), find_node(site.graph, second)
    merge_nodes(page, site, *old_nodes)
    graph = site.convert()
    assert find_node(graph, first) == find_node(graph, second) in old_nodes
    part_node(page, site, find_node(graph, first), label)
    graph = site.convert()
    assert (find_node(graph, first), find_node(graph, second)) == old_nodes


def test_part_separates_what_was_resolved_as_one(page, site):
    part_node(page, site, find_author(site.graph, "Gulls"), "Gulls")
    part_node(page, site, find_related_node(site.graph, "Lichens"), "J. Coast")
    part_node(page, site, find_named_node(site.graph, "Harbour University"), "Harbour Univ.")
    graph = site.convert()
    assert find_author(graph, "Gulls") != find_author(graph, "beneath")
    assert find_author(graph, "cold reefs", "Lind") == find_author(graph, "beneath")
    assert find_related_node(graph, "Lichens") != find_related_node(graph, "Barnacles")
    member = graph.value(find_named_node(graph, "Harbour University"), FOAF.member, any=False)
    assert graph.value(member, FOAF.name) == Literal("Ada Fenwick")


def test_merge_is_refused_beside_the_form(page, site):
    roe, okoro = (find_author(site.graph, "Tides of", name) for name in ("Roe", "Okoro"))
    rowe, journal = find_author(site.graph, "Currents"), find_related_node(site.graph, "Currents")
    ada, ruth = (find_named_node(site.graph, name) for name in ("Ada Fenwick", "Ruth Calloway"))
    merge_nodes(page, site, roe, rowe)
    for node, other, message in [
        (roe, okoro, "are both named in “Tides"),
        (rowe, okoro, "are both named in “Tides"),
        (ada, ruth, "different ORCIDs"),
        (roe, journal, "must be another person"),
        (journal, find_related_node(site.graph, "Gulls"), "a single volume cannot be a journal"),
    ]:
        submit_merge(page, site, node, other)
        expect(page.locator("#review").get_by_role("alert")).to_contain_text(message)
    assert site.decisions_path.read_text().count('"same"') == 1


def test_duplicate_queue_records_both_verdicts(page, site):
    site.open_path(page, "/review?of=duplicates")
    rows = page.locator(".queue > li")
    probabilities = [float(text) for text in rows.locator(".confidence").all_inner_texts()]
    assert probabilities == sorted(probabilities, reverse=True)
    meyer, miami = rows.filter(has_text="P. Meyer"), rows.filter(has_text="Miami University")
    for text in ("Otters of the weir", "with B. Fenn", "with C. Ives", "no co-author in common"):
        expect(meyer).to_contain_text(text)
    expect(miami).to_contain_text("the words are in another order")
    click_and_wait(page, "Same", meyer)
    miami.focus()
    press_and_wait(page, "r")
    expect(rows).to_have_count(len(probabilities) - 2)

    graph = site.convert()
    assert find_author(graph, "Otters", "Meyer") == find_author(graph, "Herons", "Meyer")
    site.open_path(page, "/review?of=duplicates")
    expect(meyer.or_(miami)).to_have_count(0)


def test_search_rows_tell_namesakes_apart(page, site):
    site.open_path(page, "/search?kind=people&q=Y.+Wang")
    page.locator(".rows li", has_text="Barnacles on pilings").get_by_role("link").click()
    expect(page.locator(".coauthors")).to_contain_text("L. Baptiste")
    click_and_wait(page, "Same person", page.locator("#review .link", has_text="P. Adler"))
    expect(page.locator("#review")).to_contain_text("Names merged")


def test_paper_page_leads_to_institution_and_members(page, site):
    site.open_work(page, "Silt in Tidal Creeks")
    expect(page.locator(".abstract")).to_have_text(ABSTRACT)
    expect(page.get_by_label("Keywords").get_by_role("listitem")).to_have_text(
        ["sediment", "tidal flats"]
    )
    page.locator(".affiliation", has_text=HARBOUR).get_by_role("link").click()
    expect(page.locator(".members a")).to_have_text(["Ada Fenwick", "Tom Okoro"])
    expect(page.locator(".rows .name")).to_have_text(["Silt in Tidal Creeks", "Crabs at Low Water"])


def test_overview_leads_to_series_and_events(page, site):
    site.open_path(page, "/")
    for heading, name in [
        ("authors", "B. Lindqvist"),
        ("institutions", "Harbour University"),
        ("series", "Marine Surveying"),
    ]:
        link = page.locator("section", has_text=f"Most cited {heading}").locator(".name a").first
        expect(link).to_contain_text(name)
    link.click()
    expect(page.locator(".lead")).to_have_text("2 works · 4 citations")
    page.locator("p", has_text="Event:").get_by_role("link", name="2011").click()
    expect(page.locator("main")).to_contain_text("Mapping cold reefs")


def test_volume_page_lists_its_papers(page, site):
    site.open_path(page, "/papers")
    page.locator(".name a", has_text=TITLE_PAGE[0][2]).click()
    expect(page.get_by_text("File: volume.pdf")).to_be_visible()
    expect(page.locator("#papers")).to_have_text("3 papers in this volume")
    assert set(page.locator("#papers + .rows .name").all_inner_texts()) == set(TITLES[:3])


def test_work_page_shows_how_it_is_cited(page, site):
    site.open_work(page, "Tides of")
    expect(page.locator(".citation-types")).to_have_text("Cited for its method by 2")
    expect(page.locator("blockquote .badge")).to_have_text(["for its method"] * 2)


def test_value_editor_corrects_printed_affiliation(page, site):
    paper = site.get_work("Silt in Tidal Creeks")
    site.open_work(page, "Silt in Tidal Creeks")
    page.locator("#values summary").click()
    field = page.get_by_label("Affiliations").first
    expect(field).to_have_value(HARBOUR)
    field.fill(text := "School of Geography, University of Leeds, Leeds, UK")
    click_and_wait(page, "Save values")
    graph = site.convert()
    (affiliation,) = graph.objects(paper, REFLD.affiliation)
    assert graph.value(affiliation, RDFS.label) == Literal(text)
    assert graph.value(affiliation, REFLD.institution) == find_named_node(
        graph, "University of Leeds"
    )

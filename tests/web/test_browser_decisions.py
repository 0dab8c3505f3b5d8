import pytest
from rdflib import DC, FOAF, OWL, RDF, Literal, Namespace, URIRef
from support.browser import click_and_wait, expect, press_and_wait
from support.web_server import DUNES, REEFS, SWRC, TIDES, TIDES_EXTERNAL_URI
from support.web_site import SALT

from refld.review import DecisionSet

BIBO = Namespace("http://purl.org/ontology/bibo/")
HAS_CONTENT = URIRef("http://purl.org/spar/c4o/hasContent")
TIDES_URI = URIRef(TIDES_EXTERNAL_URI)


def select_words(page, first, last=None):
    page.locator(".tokens").get_by_text(first, exact=True).click()
    if last:
        page.locator(".tokens").get_by_text(last, exact=True).click(modifiers=["Shift"])


def split_before(page, word):
    select_words(page, word)
    click_and_wait(page, "Split before the selection")


def open_value_editor(page):
    page.locator("#values summary").click()
    return page.locator("#values details")


def add_link(page, target):
    page.get_by_label("its URI in another dataset").fill(target)
    page.get_by_role("button", name="Add link").click()


def list_texts(graph):
    return set(map(str, graph.objects(None, HAS_CONTENT)))


def test_value_editor_corrects_spelling_and_names(page, site):
    site.open_reference(page, "Salt and")
    expect(page.locator("#preview")).to_contain_text("Galimard")
    editor = open_value_editor(page)
    editor.get_by_label("Publisher").fill("Gallimard")
    editor.get_by_label("Family name").first.fill("AghaKouchak")
    editor.get_by_role("button", name="Remove").nth(1).click()
    editor.get_by_role("button", name="Add a name").first.click()
    editor.get_by_role("textbox", name="Or an organisation").nth(1).fill("IG Metall")
    click_and_wait(page, "Save values")
    expect(page.locator("#preview")).to_contain_text("AghaKouchak; IG Metall (organisation)")
    click_and_wait(page, "Save fields")

    graph, work = site.convert(), site.get_work("Salt and")
    assert graph.value(graph.value(work, SWRC.publisher), FOAF.name) == Literal("Gallimard")
    authors = {
        (str(graph.value(uri, FOAF.name)), graph.value(uri, RDF.type))
        for uri in graph.objects(work, DC.creator)
    }
    assert authors == {("A. AghaKouchak", FOAF.Person), ("IG Metall", FOAF.Organization)}
    assert SALT in list_texts(graph)


def test_value_editor_removes_values_and_keeps_invalid_input(page, site):
    site.open_work(page, "Geese")
    editor = open_value_editor(page)
    editor.get_by_label("DOI").fill("")
    editor.get_by_label("Year").fill("20x3")
    page.get_by_role("button", name="Save values").click()
    expect(editor.get_by_role("alert")).to_contain_text("“20x3” is not a valid Year")
    editor.get_by_label("Year").fill("")
    click_and_wait(page, "Save values")
    (decision,) = DecisionSet.load_file(site.decisions_path).decisions
    assert set(decision.field_names) == {"doi", "year", "month", "day"}

    graph, work = site.convert(), site.get_work("Geese")
    assert graph.value(work, SWRC.year) is graph.value(work, BIBO.doi) is None
    assert graph.value(work, SWRC.volume) == Literal("60")


def test_value_editor_corrects_citing_paper(page, site):
    paper = site.get_work("Moss on Sea Walls")
    site.open_work(page, "Moss on Sea Walls")
    expect(page.get_by_text("File: moss.xml")).to_be_visible()
    editor = open_value_editor(page)
    editor.get_by_label("Title", exact=True).fill("Mosses of Harbour Walls")
    editor.get_by_label("Given names").first.fill("Adaline")
    editor.get_by_label("Affiliations").first.fill("University of Leeds")
    click_and_wait(page, "Save values")
    expect(page.locator("#preview")).to_contain_text("Adaline Fenwick (University of Leeds)")

    graph = site.convert()
    assert graph.value(paper, DC.title) == Literal("Mosses of Harbour Walls")
    assert graph.value(graph.value(paper, DC.creator), FOAF.name) == Literal("Adaline Fenwick")


def test_relabelled_title_outranks_unreviewed_references(page, site):
    site.open_reference(page, "& Okoro, T. (2004)")
    select_words(page, "shelf")
    page.keyboard.press("x")
    expect(
        page.locator("#preview").get_by_text("Tides of the northern", exact=True)
    ).to_be_visible()
    press_and_wait(page, "Enter")
    graph, work = site.convert(), site.get_work("and Okoro")
    assert graph.value(work, DC.title) == Literal("Tides of the northern")
    assert len(set(graph.subjects(SWRC.cite, work))) == 3


@pytest.mark.parametrize("is_split", [False, True])
def test_relabel_of_edited_field_is_refused(page, site, is_split):
    site.open_reference(page, "Dunes")
    open_value_editor(page).get_by_label("Title", exact=True).fill("Dunes")
    click_and_wait(page, "Save values")
    if is_split:
        split_before(page, "Leeds")
        site.convert()
        site.open_reference(page, "Dunes in")
    select_words(page, "and", "them")
    page.keyboard.press("x")
    page.keyboard.press("Enter")
    expect(page.locator("#editor [role=alert]")).to_contain_text("“Title” was typed in")


def test_accepted_link_follows_title_of_split_entry(page, site):
    site.open_work(page, "Dunes")
    with page.expect_navigation():
        add_link(page, "doi:10.1234/Dunes")
    site.open_reference(page, "Dunes in")
    split_before(page, "Dunes")

    graph = site.convert()
    assert graph.value(None, OWL.sameAs, URIRef("https://doi.org/10.1234/dunes")) == site.get_work(
        "Dunes in"
    )


def test_rejection_follows_split_of_every_reference(page, site):
    site.open_work(page, "Tides of")
    click_and_wait(page, "Reject")
    for substring in ("and Okoro", "7(2), pp.", TIDES):
        site.open_reference(page, substring)
        split_before(page, "486")
    assert (None, OWL.sameAs, TIDES_URI) not in site.convert()


def test_entry_is_split_twice(page, site):
    site.open_reference(page, "Dunes")
    split_before(page, "Leeds")
    split_before(page, "Dunes")
    parts = ["Poe, A. (1999).", DUNES[16 : DUNES.index(" Leeds")], "Leeds: Millrace Press."]
    expect(page.locator("#pending li")).to_have_text(parts)
    assert list_texts(site.convert()) >= set(parts)


def test_entry_is_joined_on_both_sides(page, site):
    site.open_reference(page, "Dunes")
    click_and_wait(page, "Join with the one before")
    click_and_wait(page, "Join with the one after")
    assert f"{TIDES} {DUNES} {REEFS}" in list_texts(site.convert())


@pytest.mark.parametrize(
    ("button", "message"),
    [("Split before the selection", "is split"), ("Not a reference", "not a reference")],
)
def test_relabel_of_replaced_entry_is_refused(page, site, button, message):
    site.open_reference(page, "Dunes")
    select_words(page, "Leeds")
    click_and_wait(page, button)
    page.get_by_role("button", name="Save fields").click()
    expect(page.locator("#editor [role=alert]")).to_contain_text(message)
    assert len(DecisionSet.load_file(site.decisions_path).decisions) == 1


def test_work_forms_show_refusals_and_keep_input(page, site):
    alert = page.locator("#review [role=alert]")
    site.open_work(page, "Dunes")
    add_link(page, TIDES_EXTERNAL_URI)
    expect(alert).to_contain_text("“Tides of the northern shelf” is linked to this URI already")
    add_link(page, "no address")
    expect(alert).to_contain_text("must be a valid http")
    expect(page.get_by_label("its URI in another dataset")).to_have_value("no address")

    site.open_work(page, "Tides of")
    page.get_by_role("button", name="Part the ticked").click()
    expect(alert).to_contain_text("Tick at least one")

    site.open_work(page, "Moss on Sea Walls")
    page.get_by_label("The other work’s URI").fill(site.get_work("Kelp after Storms"))
    page.get_by_role("button", name="Merge", exact=True).click()
    expect(alert).to_contain_text("both citing papers")
    assert site.decisions_path.read_text() == ""


def test_undo_and_redo_take_several_steps_and_keep_position(page, site):
    site.open_path(page, "/review")
    texts = page.locator(".queue .raw-text").all_inner_texts()
    current_item = page.locator(".current .raw-text")
    for _ in range(2):
        page.keyboard.press("j")
        press_and_wait(page, "a")
    for index in (3, 1):
        press_and_wait(page, "u")
        expect(page.get_by_role("status")).to_contain_text("Undone: fields set")
        expect(current_item).to_have_text(texts[index])
    assert not DecisionSet.load_file(site.decisions_path)
    press_and_wait(page, "U")
    click_and_wait(page, "Redo")
    decisions = DecisionSet.load_file(site.decisions_path).decisions
    assert [decision.text for decision in decisions] == [texts[1], texts[3]]

import shutil

import pytest
from msgspec.structs import replace
from rdflib import DC, OWL, Graph, Literal, URIRef
from support.web_server import (
    DUNES,
    PEAT,
    REEFS,
    SWRC,
    TIDES,
    TIDES_EXTERNAL_URI,
    convert_collection,
    find_reference_uri,
    find_work_uri,
    get_uri_path,
    make_citing_pdf,
)

from refld.review import DecisionSet, get_decisions_path
from refld.review.log import append_decision, remove_decision


@pytest.fixture
def curator_client(output_path, client_factory):
    return client_factory(output_path)


def post_decision(curator_client, action, **form):
    response = curator_client.post(f"/review/{action}", data=form)
    assert response.status_code == 200, response.text
    return response.text


def get_reference_texts(graph):
    return {
        str(text) for text in graph.objects(None, URIRef("http://purl.org/spar/c4o/hasContent"))
    }


def test_review_splits_joins_and_drops_entries(output_path, curator_client):
    graph = Graph().parse(output_path)
    dunes_uri = find_reference_uri(graph, "Dunes")
    assert "for the next run" in post_decision(
        curator_client, "split", reference=dunes_uri, at=15, back=get_uri_path(dunes_uri)
    )
    post_decision(curator_client, "drop", reference=find_reference_uri(graph, "Peat"))
    graph = convert_collection(output_path)
    assert "Poe, A. (1999)." in get_reference_texts(graph)
    assert not any("Peat" in text for text in get_reference_texts(graph))
    post_decision(
        curator_client,
        "join",
        reference=find_reference_uri(graph, "Poe"),
        following=find_reference_uri(graph, "Dunes"),
    )
    assert any(
        text.startswith("Poe, A. (1999). Dunes")
        for text in get_reference_texts(convert_collection(output_path))
    )


def test_review_merge_and_separation_persist_without_state(output_path, curator_client):
    graph = Graph().parse(output_path)
    dunes_url = f"http://localhost:8000{get_uri_path(find_work_uri(graph, 'Dunes'))}?page=1#review"
    post_decision(curator_client, "merge", work=find_work_uri(graph, "Peat"), other=dunes_url)
    post_decision(
        curator_client,
        "part",
        work=find_work_uri(graph, "Tides"),
        reference=find_reference_uri(graph, "and Okoro"),
    )
    retired_uris = {find_work_uri(graph, "Peat"), find_work_uri(graph, "Dunes")}
    merged_uri = find_work_uri(convert_collection(output_path), "Peat")
    for uri in retired_uris:
        assert curator_client.get(get_uri_path(uri)).url.path == get_uri_path(merged_uri)
    shutil.rmtree(output_path.parent / ".refld")
    graph = convert_collection(output_path)
    assert find_work_uri(graph, "Peat") == find_work_uri(graph, "Dunes")
    assert find_work_uri(graph, "and Okoro") != find_work_uri(graph, "& Okoro")


def test_review_links_and_merges_citing_paper(output_path, curator_client):
    graph = Graph().parse(output_path)
    paper = graph.value(None, DC.title, Literal("Moss on Sea Walls"))
    post_decision(
        curator_client, "link", work=paper, target=" https://other.example/moss ", verdict="accept"
    )
    post_decision(curator_client, "merge", work=paper, other=find_work_uri(graph, "Dunes"))
    graph = convert_collection(output_path)
    cited_uri = URIRef(find_work_uri(graph, "Dunes"))
    assert (cited_uri, SWRC.cite, None) in graph
    assert (cited_uri, OWL.sameAs, URIRef("https://other.example/moss")) in graph


def test_review_dequeues_and_undoes_decision(output_path, curator_client):
    tides_uri = find_work_uri(Graph().parse(output_path), "Tides")
    assert TIDES_EXTERNAL_URI in curator_client.get("/review?of=links").text
    post_decision(
        curator_client, "link", work=tides_uri, target=TIDES_EXTERNAL_URI, verdict="reject"
    )
    assert TIDES_EXTERNAL_URI not in curator_client.get("/review?of=links").text
    assert (None, OWL.sameAs, URIRef(TIDES_EXTERNAL_URI)) not in convert_collection(output_path)
    assert "Link rejected" in curator_client.get(get_uri_path(tides_uri)).text
    assert TIDES_EXTERNAL_URI in curator_client.get("/review?of=decisions").text
    post_decision(
        curator_client,
        "undo",
        decision=DecisionSet.load_file(get_decisions_path(output_path)).decisions[0].id,
    )
    assert (URIRef(tides_uri), OWL.sameAs, URIRef(TIDES_EXTERNAL_URI)) in convert_collection(
        output_path
    )


def test_review_rejects_invalid_decisions(output_path, curator_client):
    graph = Graph().parse(output_path)
    reference_uri, work_uri = find_reference_uri(graph, "Peat"), find_work_uri(graph, "Peat")
    for action, form, status in [
        ("relabel", {"reference": reference_uri, "spans": '[[0, 9999, "title"]]'}, 422),
        ("relabel", {"reference": reference_uri, "spans": '[[0, 4, "colour"]]'}, 422),
        ("relabel", {"reference": reference_uri, "spans": "["}, 422),
        ("split", {"reference": reference_uri, "at": 0}, 422),
        ("drop", {"reference": "urn:gone"}, 409),
        ("link", {"work": work_uri, "target": "javascript:alert(1)", "verdict": "accept"}, 422),
        ("merge", {"work": work_uri, "other": work_uri}, 422),
        ("merge", {"work": work_uri, "other": "no such work"}, 422),
        ("part", {"work": work_uri, "reference": reference_uri}, 422),
    ]:
        assert curator_client.post(f"/review/{action}", data=form).status_code == status, form
    assert not get_decisions_path(output_path).exists()


@pytest.mark.parametrize("back", ["https://a.example/x", "//a.example/x", "/\\x", "http://a//x"])
def test_review_redirects_only_to_local_url(client, back):
    form = {"decision": "none", "back": back}
    assert (
        client.post("/review/undo", data=form, follow_redirects=False).headers["location"] == "/x"
    )


def test_review_reports_and_keeps_file_with_merge_conflict(output_path, curator_client):
    get_decisions_path(output_path).write_text("<<<<<<< ours\n")
    assert "line 1: not a decision" in curator_client.get("/review").text
    form = {"reference": find_reference_uri(Graph().parse(output_path), "Peat")}
    assert "line 1" in curator_client.post("/review/drop", data=form).text
    assert get_decisions_path(output_path).read_text() == "<<<<<<< ours\n"


def test_review_separates_paper_from_mismatched_reference(output_path, curator_client):
    title = "Peat cores of the upland moors"
    (output_path.parent / "papers/peat.pdf").write_bytes(
        make_citing_pdf(title, "M. Yardley", [DUNES, REEFS, TIDES])
    )
    graph = convert_collection(output_path)
    post_decision(
        curator_client,
        "link",
        work=find_work_uri(graph, "Peat"),
        target="urn:x:peat",
        verdict="accept",
    )
    assert (URIRef(find_work_uri(graph, "Peat")), SWRC.cite, None) in graph
    back = get_uri_path(find_work_uri(graph, "Peat"))
    page = post_decision(
        curator_client,
        "part",
        work=find_work_uri(graph, "Peat"),
        reference=find_reference_uri(graph, "Peat"),
        back=back,
    )
    assert "Works parted, for the next run" in page
    graph = convert_collection(output_path)
    assert (URIRef(find_work_uri(graph, "Peat")), SWRC.cite, None) not in graph
    assert (graph.value(None, OWL.sameAs, URIRef("urn:x:peat")), SWRC.cite, None) in graph


def test_review_link_rejection_persists_after_file_change(output_path, curator_client):
    def write_paper(*cited_uri):
        paper = make_citing_pdf("Tides of the Northern Shelf", "Jane Roe and Tom Okoro", cited_uri)
        (output_path.parent / "papers/tides.pdf").write_bytes(paper)

    write_paper(DUNES, REEFS, PEAT)
    paper = convert_collection(output_path).value(None, OWL.sameAs, URIRef(TIDES_EXTERNAL_URI))
    post_decision(curator_client, "link", work=paper, target=TIDES_EXTERNAL_URI, verdict="reject")
    (rejection,) = DecisionSet.load_file(get_decisions_path(output_path)).decisions
    # Keep only the paper's own aliases, as if no other paper cited it.
    paper_aliases = tuple(text for text in rejection.texts if "Coastal" not in text)
    remove_decision(get_decisions_path(output_path), rejection.id)
    append_decision(get_decisions_path(output_path), replace(rejection, texts=paper_aliases))
    write_paper(PEAT, DUNES, REEFS)
    assert (None, OWL.sameAs, URIRef(TIDES_EXTERNAL_URI)) not in convert_collection(output_path)

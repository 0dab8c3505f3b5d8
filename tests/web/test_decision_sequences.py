"""After any sequence of requests, the next run publishes the latest accepted decisions."""

import json
import random
from functools import partial
from itertools import combinations

import pytest
from rdflib import DC, OWL, Literal, URIRef
from support.web_entities import find_author, find_related_node, write_entity_collection
from support.web_server import CITES, SWRC, convert_collection, find_reference_uri, find_work_uri
from support.web_site import write_site_collection

from refld.review import DecisionSet, get_decisions_path

HAS_CONTENT = URIRef("http://purl.org/spar/c4o/hasContent")
# For three entries of one paper: a word of the title, and a later word.
ENTRIES = {"Dunes": "Leeds", "Salt": "Paris", "Geese": "Bird"}
FIRST_AUTHORS = {"reefs": "Lindqvist", "Salt": "Kouchak", "Geese": "Gupta"}
TARGETS = ["https://example.org/first", "https://example.org/second"]


@pytest.fixture(scope="module")
def collection(tmp_path_factory, client_factory):
    output_path = write_site_collection(tmp_path_factory.mktemp("sequences"))
    graph = convert_collection(output_path)
    return output_path, graph, client_factory(output_path)


def generate_request(rng, graph):
    """Return an action, its form, and the facts that hold if it is accepted."""
    word, other = rng.sample(list(ENTRIES), 2)
    work, reference = find_work_uri(graph, word), find_reference_uri(graph, word)
    action = rng.choice(["edit", "link", "link", "split", "drop", "merge"])
    if action == "edit":
        title = f"Title {rng.randrange(1000)}"
        return action, {"work": work, "title": title}, ("title", word, title)
    if action == "link":
        target, verdict = rng.choice(TARGETS), rng.choice(["accept", "reject"])
        return action, {"work": work, "target": target, "verdict": verdict}, (target, word, verdict)
    if action == "merge":
        return action, {"work": work, "other": find_work_uri(graph, other)}, (action, word, other)
    text = str(graph.value(URIRef(reference), HAS_CONTENT))
    offset = text.index(rng.choice([word, ENTRIES[word]]))
    return action, {"reference": reference, "at": offset}, (action, word, text[offset:][:4])


@pytest.mark.parametrize("seed", range(12))
def test_decision_sequence_is_published_or_refused(collection, seed, tmp_path):
    output_path, old_graph, client = collection
    rng, facts = random.Random(seed), []
    decisions_path = get_decisions_path(output_path)
    decisions_path.write_text("")
    for _ in range(8):
        action, form, fact = generate_request(rng, old_graph)
        response = client.post(f"/review/{action}", data=form, follow_redirects=False)
        assert response.status_code in (303, 409), response.text
        facts += [fact] if response.status_code == 303 else []
    assert DecisionSet.load_file(decisions_path)

    next_path = write_site_collection(tmp_path)
    get_decisions_path(next_path).write_text(decisions_path.read_text())
    graph = convert_collection(next_path)
    texts = [str(graph.value(uri, HAS_CONTENT)) for uri in graph.subjects(CITES)]
    dropped_words = {word for kind, word, _ in facts if kind == "drop"}
    for word in dropped_words:
        assert not any(word in text or ENTRIES[word] in text for text in texts)
    works = {w: URIRef(find_work_uri(graph, w)) for w in ENTRIES if w not in dropped_words}
    live_facts = [fact for fact in facts if fact[1] in works]
    latest = {(kind, works[word]): value for kind, word, value in live_facts}
    for kind, word, value in live_facts:
        if kind == "split":
            assert any(text.startswith(value) for text in texts)
        elif kind == "merge":
            assert works.get(value, works[word]) == works[word]
        elif kind == "title":
            assert graph.value(works[word], DC.title) == Literal(latest[kind, works[word]])
        else:
            is_linked = (works[word], OWL.sameAs, URIRef(kind)) in graph
            assert is_linked == (latest[kind, works[word]] == "accept")
    for target in TARGETS:
        assert len(set(graph.subjects(OWL.sameAs, URIRef(target)))) <= 1


def run_requests(output_path, client, requests):
    """Post each action and form of `requests`, and return the facts of the accepted ones."""
    get_decisions_path(output_path).write_text("")
    facts = []
    for action, form, fact in requests:
        response = client.post(f"/review/{action}", data=form, follow_redirects=False)
        assert response.status_code in (303, 409, 422), response.text
        facts += [fact] if response.status_code == 303 else []
    assert facts
    return facts


def apply_decisions(output_path, next_path):
    get_decisions_path(next_path).write_text(get_decisions_path(output_path).read_text())
    return convert_collection(next_path)


def generate_entry_request(rng, graph):
    """Return a relabel, join, split, drop, part or merge, with its form and its fact."""
    action = rng.choice(["relabel", "relabel", "join", "split", "drop", "part", "merge"])
    word, following = rng.choice([("Dunes", "reefs"), ("reefs", "Salt"), ("Salt", "Geese")])
    paper = graph.value(None, DC.title, Literal("Silt in Tidal Creeks"))
    texts = {str(uri): str(text) for uri, text in graph.subject_objects(HAS_CONTENT)}
    reference, next_reference = (
        min(uri for uri, text in texts.items() if each in text and uri.startswith(paper))
        for each in (word, following)
    )
    if action in ("part", "merge"):
        tides = find_work_uri(graph, "and Okoro")
        form = {"reference": find_reference_uri(graph, "and Okoro")}
        return action, form | {"work": tides, "other": find_work_uri(graph, "Peat")}, (action,)
    start = texts[reference].index(word)
    end = start + rng.randrange(len(word), len(word) + 3)
    title = texts[reference][start:end].strip()
    form = {
        "reference": reference,
        "following": next_reference,
        "at": start,
        "spans": json.dumps([[start, start + len(title), "title"]]),
    }
    return action, form, (action, word, title if action == "relabel" else following)


@pytest.mark.parametrize("seed", range(10))
def test_entry_decision_sequence_is_published_or_refused(collection, seed, tmp_path):
    output_path, old_graph, client = collection
    rng = random.Random(seed)
    requests = [generate_entry_request(rng, old_graph) for _ in range(7)]
    facts = run_requests(output_path, client, requests)
    graph = apply_decisions(output_path, write_site_collection(tmp_path))
    texts = [str(graph.value(uri, HAS_CONTENT)) for uri in graph.subjects(CITES)]
    entry_facts = [fact for fact in facts if len(fact) > 1]
    for index, (action, word, value) in enumerate(entry_facts):
        # A later decision on the same entry, or on one that is joined to it, may supersede this.
        later = [fact for fact in entry_facts[index + 1 :] if {word, value} & set(fact[1:])]
        if action == "relabel" and not later:
            work = URIRef(find_work_uri(graph, word))
            assert str(graph.value(work, DC.title)).lower() == value.lower()
        elif action == "drop":
            assert not any(word in text for text in texts)
        elif action == "join" and not any(fact[0] == "drop" for fact in entry_facts):
            assert any(word in text and FIRST_AUTHORS[value] in text for text in texts)
    kept, parted, peat = (find_work_uri(graph, text) for text in ("pp. 467", "and Okoro", "Peat"))
    assert (kept != parted) == (("part",) in facts)
    assert (kept == peat) == (("merge",) in facts)


ENTITY_FINDERS = {
    "person": (find_author, ["beneath", "Gulls", "Currents", "Eddies"]),
    "venue": (find_related_node, ["Lichens", "Barnacles", "Currents", "Eddies"]),
    "organization": (
        partial(find_related_node, predicate=SWRC.publisher),
        ["Dunes in", "Pebbles", "Shingle and", "Cliffs"],
    ),
}
# The first two words of each type are one node, from which these detach the second.
MENTION_IDS = {"venue": "J. Coast. Res", "organization": "The Millrace Press"}


@pytest.fixture(scope="module")
def entity_collection(tmp_path_factory, client_factory):
    output_path = write_entity_collection(tmp_path_factory.mktemp("entities"), has_volume=False)
    graph = convert_collection(output_path)
    return output_path, graph, client_factory(output_path)


def generate_entity_request(rng, graph, entity):
    find_node, words = ENTITY_FINDERS[entity]
    action = rng.choice(["same", "same", "distinct", "detach"])
    if action == "detach":
        mention = MENTION_IDS.get(entity) or find_work_uri(graph, words[1])
        form = {"node": str(find_node(graph, words[0])), "mention": mention}
        return action, form, (entity, words[0], words[1], False)
    first, second = rng.sample([words[0], *words[2:]], 2)
    form = {"node": str(find_node(graph, first)), "other": str(find_node(graph, second))}
    return action, form, (entity, first, second, action == "same")


@pytest.mark.parametrize("seed", range(10))
def test_entity_decision_sequence_is_published(entity_collection, seed, tmp_path):
    output_path, old_graph, client = entity_collection
    rng = random.Random(seed)
    requests = [generate_entity_request(rng, old_graph, name) for name in [*ENTITY_FINDERS] * 5]
    facts = run_requests(output_path, client, requests)
    assert len(facts) == len(requests)
    graph = apply_decisions(output_path, write_entity_collection(tmp_path, has_volume=False))
    for entity, (find_node, words) in ENTITY_FINDERS.items():
        # The model: the latest decision holds, then each earlier one that does not contradict it.
        groups, separated = {word: {word} for word in words}, []
        own_facts = [fact[1:] for fact in facts if fact[0] == entity]
        for first, second, is_same in [*reversed(own_facts), (*words[:2], True)]:
            merged = groups[first] | groups[second]
            if not is_same and second not in groups[first]:
                separated.append({first, second})
            elif is_same and not any(pair <= merged for pair in separated):
                groups |= dict.fromkeys(merged, merged)
        for first, second in combinations(words, 2):
            is_same = find_node(graph, first) == find_node(graph, second)
            assert is_same == (second in groups[first]), (entity, first, second, own_facts)

"""An incremental update must give the bytes of a full rebuild from the same history."""

import random
import re
from difflib import unified_diff

import pytest
from msgspec.structs import replace
from support.records import (
    MOSS,
    TIDES,
    RunHistory,
    make_article,
    make_names,
    make_paper,
    make_reference,
    serialise_dataset,
)

from refld.entities import works as work_resolution
from refld.records.links import LinkCandidate, LinkResult
from refld.records.works import Work
from refld.review import DecisionSet
from refld.review.decision_types import AcceptLinkDecision, MergeDecision, SeparateDecision
from refld.storage import mention_table

TOPICS = ("tides", "moss", "silt", "ledgers", "herons", "ferries", "dunes", "nets")
PEOPLE = ("A. Roe", "Ann Roe", "Alma Roe", "B. Fenn", "Bo Fenn", "C. Quist", "Y. Wang", "J. Li")
VENUES = ("Coastal Notes", "Coast. Notes", "Coastal News", "Marsh Letters", "Proceedings")


class Catalogue:
    """Links the works on two topics to one record, and each first author to a URI."""

    name, ttl_seconds = "catalogue", None

    def __init__(self, version="1", *, is_down=False):
        self.version, self.is_down, self.query_count = version, is_down, 0

    def link_works(self, works, texts):
        self.query_count += len(works)
        return [self.link_work(work) for work in works]

    def link_work(self, work):
        if self.is_down:
            return LinkResult(self.name, "unavailable", problem="no answer")
        topic = next((topic for topic in TOPICS[:4] if topic in (work.title or "").lower()), None)
        if not topic:
            return LinkResult(self.name, "no-match")
        uri = f"https://other.example/{self.version}/{TOPICS.index(topic) // 2}"
        authors = tuple(None if i else f"{uri}/{n.family}" for i, n in enumerate(work.authors))
        candidate = LinkCandidate(uri, "a record", 0.99, ("same",), authors, f"{uri}/venue")
        return LinkResult(self.name, "linked", (candidate,))


def make_variant(rng, number):
    """Return one of a few works, with some of its values missing or misread."""
    topic, team_rng = TOPICS[number], random.Random(number)
    title = f"The {topic} question and {topic} answers"
    work = make_article(title, team_rng.sample(PEOPLE, 3), 2000 + number // 2)
    changes = [
        {"doi": f"10.5555/{number}"},
        {"doi": f"10.5555/{number}", "title": None},
        {"title": "Introduction"},
        {"authors": work.authors[:1], "et_al": True},
        {"authors": make_names(*rng.sample(PEOPLE, 2))},
        {"container": rng.choice(VENUES), "publisher": rng.choice(("Quay Press", "QUAY PRESS"))},
        {"type": "chapter", "editors": make_names("E. Ditor", "B. Fenn")},
        {"volume": "7", "first_page": "11"},
        {"year_suffix": rng.choice("ab")},
        {},
    ]
    return replace(work, **{k: v for change in rng.sample(changes, 2) for k, v in change.items()})


def make_random_paper(rng, name):
    references = [make_reference(make_variant(rng, n)) for n in rng.sample(range(8), 3)]
    if rng.random() < 0.4:
        antecedent = rng.choice((0, 2, None))
        references.append(make_reference(Work(), "Ibid.", short_form=True, refers_to=antecedent))
    if rng.random() < 0.4:
        own_work = make_variant(rng, rng.randrange(8))
    else:
        own_work = make_article(f"A long study of the paper {name}", rng.sample(PEOPLE, 2))
    same_as = (f"https://hdl.example/{rng.randrange(12)}",) if rng.random() < 0.3 else ()
    return make_paper(name, *references, work=own_work, same_as=same_as)


def mutate_papers(rng, papers, removed_papers, name):
    """Add, copy, change, replace, rename, remove or restore one of `papers`."""
    action = rng.choice("aaaccdnprrx") if papers else "a"
    index = rng.randrange(len(papers)) if papers else 0
    new_paper = make_random_paper(rng, name)
    if action == "a" or (action == "x" and not removed_papers):
        papers.append(new_paper)
    elif action == "x":
        papers.append(replace(removed_papers.pop(), file=new_paper.file))
    elif action == "d":
        checksum = rng.choice((papers[index].checksum, new_paper.checksum))
        papers.append(replace(papers[index], file=new_paper.file, checksum=checksum))
    elif action == "c":
        references = (new_paper.references[0], *papers[index].references[1:])
        checksum = rng.choice((papers[index].checksum, new_paper.checksum))
        papers[index] = replace(papers[index], references=references, checksum=checksum)
    elif action == "p":
        papers[index] = replace(new_paper, file=papers[index].file)
    elif action == "n":
        papers[index] = replace(papers[index], file=new_paper.file)
    else:
        removed_papers.append(papers.pop(index))


def toggle_volume(rng, papers, name):
    """Split one of `papers` into contributions, or make a volume one paper again."""
    paper = papers[index := rng.randrange(len(papers))]
    if paper.is_volume:
        references = paper.contributions[0].references
        papers[index] = replace(paper, is_volume=False, contributions=(), references=references)
        return
    parts = [make_random_paper(rng, f"{name}-{number}") for number in range(rng.randint(2, 3))]
    parts[0] = replace(parts[0], references=paper.references)
    contributions = tuple(
        replace(part, same_as=(), file_pages=(page, page)) for page, part in enumerate(parts, 1)
    )
    papers[index] = replace(paper, is_volume=True, contributions=contributions)


def bind_contributions(paper):
    """Return `paper` as a job loads it: a volume cites nothing, and its papers share its file."""
    parts = (replace(p, file=paper.file, checksum=paper.checksum) for p in paper.contributions)
    return replace(paper, references=(), contributions=tuple(parts)) if paper.is_volume else paper


def make_decision(rng, papers):
    texts = [reference.text for paper in papers for reference in paper.references]
    first, second = rng.choice(texts), rng.choice(texts)
    return rng.choice(
        (
            MergeDecision((first, second)),
            SeparateDecision((first,), (second,)),
            AcceptLinkDecision(f"https://curated.example/{rng.randrange(2)}", (first,)),
        )
    )


def format_difference(expected, actual, step):
    lines = unified_diff(expected.decode().splitlines(), actual.decode().splitlines(), n=0)
    return f"step {step}\n" + re.sub(r"https?://[^>#]*?(?:\.org/|#)", "", "\n".join(lines))


@pytest.mark.parametrize("seed", range(30))
def test_update_dataset_equals_full_rebuild(seed, monkeypatch):
    monkeypatch.setattr(mention_table, "MAX_WEAK_BLOCK_SIZE", 3 if seed % 2 else 1_000)
    rng, history = random.Random(seed), RunHistory()
    papers, removed_papers, decisions, sources = [], [], [], []
    for step in range(14):
        for change in range(rng.randint(1, 2)):
            mutate_papers(rng, papers, removed_papers, f"p{step}-{change}")
        if seed % 3 == 0 and rng.random() < 0.3:
            sources = [Catalogue(rng.choice("12"))]
        if seed % 5 == 0 and papers and rng.random() < 0.4:
            decisions = [*decisions[rng.randrange(2) :], make_decision(rng, papers)]
        options = {"sources": sources, "decisions": DecisionSet(decisions)}
        expected = serialise_dataset(
            history.copy_history().update_papers(*papers, **options).dataset
        )
        with monkeypatch.context() as patch:
            patch.setattr(mention_table, "BATCH_SIZE", rng.choice((1, 5, 1_000)))
            actual = serialise_dataset(history.update_papers(*papers, **options).dataset)
        assert actual == expected, format_difference(expected, actual, step)
        assert actual.count(b"#Paper>") or not papers
    history.tables.request_rebuild()
    assert serialise_dataset(history.update_papers(*papers, **options).dataset) == actual


@pytest.mark.parametrize("seed", range(12))
def test_update_dataset_with_volumes_equals_full_rebuild(seed):
    rng, history = random.Random(seed), RunHistory()
    papers, removed_papers = [], []
    for step in range(14):
        mutate_papers(rng, papers, removed_papers, f"p{step}")
        if papers and rng.random() < 0.6:
            toggle_volume(rng, papers, f"v{step}")
        inputs = list(map(bind_contributions, papers))
        expected = serialise_dataset(history.copy_history().update_papers(*inputs).dataset)
        actual = serialise_dataset(history.update_papers(*inputs).dataset)
        assert actual == expected, format_difference(expected, actual, step)
        assert (b"#page=" in actual) == any(paper.is_volume for paper in papers)


def test_update_dataset_clusters_only_touched_works(monkeypatch):
    papers = [make_paper("a", TIDES), make_paper("b", MOSS)]
    history, clustered_titles = RunHistory().update_papers(*papers), []
    build_clusters = work_resolution.build_work_clusters

    def record_titles(mentions, *arguments, **options):
        clustered_titles.extend(mention.work.title for mention in mentions.values())
        return build_clusters(mentions, *arguments, **options)

    monkeypatch.setattr(work_resolution, "build_work_clusters", record_titles)
    history.update_papers(*papers, make_paper("c", MOSS))
    assert sorted(clustered_titles) == [MOSS.title, MOSS.title, "Paper c"]


def test_update_dataset_asks_source_only_about_new_works_or_after_new_version():
    papers, catalogue = [make_paper("a", TIDES)], Catalogue()
    history = RunHistory().update_papers(*papers, sources=[catalogue])
    assert catalogue.query_count == 2
    papers.append(make_paper("b", MOSS))
    history.update_papers(*papers, sources=[catalogue])
    assert catalogue.query_count == 4
    history.update_papers(*papers, sources=[new_version := Catalogue("2")])
    assert new_version.query_count == 4
    assert history.get_cited_work("b").links[0].candidates[0].uri == "https://other.example/2/0"


@pytest.mark.parametrize("cause", ["failure", "expiry"])
def test_update_dataset_asks_source_again_after(cause):
    catalogue = Catalogue(is_down=cause == "failure")
    catalogue.ttl_seconds = 0 if cause == "expiry" else None
    history = RunHistory().update_papers(make_paper("a", MOSS), sources=[catalogue])
    history.update_papers(make_paper("a", MOSS), sources=[catalogue := Catalogue()])
    assert catalogue.query_count == 2
    assert history.get_cited_work("a").linked_uris

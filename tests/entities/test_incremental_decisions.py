"""A decision on a person, venue or organisation must update only the works that it concerns."""

import random

import pytest
from support.records import RunHistory, make_article, make_names, make_paper, serialise_dataset

from refld.entities.persons import PersonResolver
from refld.records.works import Work
from refld.review import DecisionSet
from refld.review.decision_types import (
    EditDecision,
    EntityName,
    MergeEntitiesDecision,
    SeparateEntitiesDecision,
)
from refld.review.entity_decisions import build_person_name
from refld.storage import mention_table

TOPICS = ("tides", "moss", "silt", "ledgers", "herons", "ferries", "dunes", "nets")
PEOPLE = ("A. Roe", "Ann Roe", "Alma Roe", "B. Fenn", "Bo Fenn", "C. Quist", "Y. Wang")
VENUES = ("Coastal Notes", "Coast. Notes", "Marsh Letters", "Polar Review")
PUBLISHERS = ("Quay Press", "QUAY PRESS", "Millrace Books", "Dune House")


def make_random_work(rng, topic):
    values = {"container": rng.choice(VENUES), "publisher": rng.choice(PUBLISHERS)}
    return make_article(f"The {topic} question and its answers", rng.sample(PEOPLE, 2), **values)


def make_random_decision(rng, paper):
    reference = rng.choice(paper.references)
    first, second = reference.work, rng.choice(paper.references).work
    if rng.random() < 0.15:
        return EditDecision((reference.text,), Work(authors=make_names(*rng.sample(PEOPLE, 2))))
    if rng.random() < 0.15:
        title = f"{first.title} again"
        return EditDecision((reference.text,), Work(title=title), former_title=first.title)
    entity = rng.choice(("person", "person", "venue", "organization"))
    names = [
        build_person_name(rng.choice(work.authors), work)
        if entity == "person"
        else EntityName(work.container if entity == "venue" else work.publisher)
        for work in (first, second)
    ]
    if rng.random() < 0.5:
        return MergeEntitiesDecision(entity, tuple(names))
    return SeparateEntitiesDecision(entity, (names[0],), (names[1],))


@pytest.mark.parametrize("seed", range(12))
def test_update_dataset_with_entity_decisions_equals_full_rebuild(seed, monkeypatch):
    rng = random.Random(seed)
    paper = make_paper("a", *(make_random_work(rng, topic) for topic in TOPICS))
    history, decisions, outputs = RunHistory().update_papers(paper), [], set()
    for _ in range(12):
        if decisions and rng.random() < 0.3:
            decisions.pop(rng.randrange(len(decisions)))
        else:
            decisions.append(make_random_decision(rng, paper))
        options = {"decisions": DecisionSet(list(decisions))}
        rebuilt = history.copy_history().update_papers(paper, **options)
        expected = serialise_dataset(rebuilt.dataset)
        with monkeypatch.context() as patch:
            patch.setattr(mention_table, "BATCH_SIZE", rng.choice((1, 5, 1_000)))
            assert serialise_dataset(history.update_papers(paper, **options).dataset) == expected
        outputs.add(expected)
    assert len(outputs) > 1


def test_update_dataset_adds_only_works_that_a_new_decision_names(monkeypatch):
    works = [
        make_article(f"The {topic} question", [name])
        for topic, name in zip(TOPICS, ("A. Roe", "B. Fenn", "C. Quist", "Y. Wang"), strict=False)
    ]
    names = [build_person_name(work.authors[0], work) for work in works]
    decisions = [MergeEntitiesDecision("person", tuple(pair)) for pair in (names[:2], names[2:])]
    paper = make_paper("a", *works)
    history = RunHistory().update_papers(paper, decisions=DecisionSet(decisions[:1]))
    added_titles, add_works = [], PersonResolver.add_works

    def record_titles(resolver, rows, *arguments):
        added_titles.extend(row.value.work.title for row in rows)
        add_works(resolver, rows, *arguments)

    monkeypatch.setattr(PersonResolver, "add_works", record_titles)
    serialise_dataset(history.update_papers(paper, decisions=DecisionSet(decisions)).dataset)
    assert sorted(added_titles) == sorted(work.title for work in works[2:])

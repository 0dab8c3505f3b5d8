import random
from itertools import pairwise

import pytest
from support.stub_parser import StubParser

from refld.records.works import Affiliation, AgentName, Work
from refld.review import DecisionSet
from refld.review.decision_types import (
    AcceptLinkDecision,
    EditDecision,
    JoinDecision,
    SeparateDecision,
    SplitDecision,
)

WORDS = [f"word{letter}." for letter in "abcdefghijkl"]


def join_words(boundaries):
    return [" ".join(WORDS[start:end]) for start, end in pairwise(sorted(boundaries))]


def apply_edits(decisions, texts):
    parser = StubParser()
    return DecisionSet(decisions).entry_edits.apply_edits(parser.parse_references(texts), parser)


@pytest.mark.parametrize("seed", range(200))
def test_entry_edits_keep_latest_decision_on_each_boundary(seed):
    rng = random.Random(seed)
    extracted = {0, 3, 6, 9, 12}
    shown, expected, decisions = sorted(extracted), set(extracted), []
    for _ in range(8):
        offset = rng.randrange(1, len(WORDS))
        before, after = max(b for b in shown if b < offset), min(b for b in shown if b > offset)
        parts = tuple(join_words([before, offset, after]))
        decisions.append(JoinDecision(parts) if offset in shown else SplitDecision(parts))
        expected = expected - {offset} if offset in shown else expected | {offset}
        if rng.random() < 0.3:  # a run updates the entries that the curator sees
            shown = sorted(expected)
        entries = apply_edits(decisions, join_words(extracted))
        assert [entry.text for entry in entries] == join_words(expected)


def test_separated_reference_leaves_link_and_edit_behind():
    texts = tuple(WORDS[:2])
    decisions = DecisionSet(
        [
            AcceptLinkDecision("urn:x:1", texts),
            EditDecision(texts, Work(title="Tides")),
            SeparateDecision(texts[:1], texts[1:]),
        ]
    )
    assert [decisions.list_work_decision_indices([text]) for text in texts] == [[], [0, 1]]
    assert decisions.build_cluster_constraints([[text] for text in texts]) == ([], [(0, 1)])


def test_edit_decision_keeps_unchanged_affiliations_and_orcid():
    leeds = (Affiliation("Leeds"),)
    old_names = (
        AgentName("Amir", "Kouchak", None, None, "1", leeds),
        AgentName("Jo", "Roe", affiliations=leeds),
    )
    names = (
        AgentName("Amir", "AghaKouchak"),
        AgentName("Jo", "Roe", affiliations=(Affiliation(""),)),
    )
    work = EditDecision(("text",), Work(authors=names)).edit_work(Work(authors=old_names))
    assert [(name.orcid, name.affiliations) for name in work.authors] == [("1", leeds), (None, ())]

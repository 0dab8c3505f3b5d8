"""Tests that decisions follow an entry whose boundaries a new extraction moves."""

import pytest
from support.stub_parser import StubParser

from refld.records.papers import Paper
from refld.records.references import Reference, Span
from refld.records.works import Work
from refld.review import DecisionSet
from refld.review.carry_over import build_former_entry
from refld.review.decision_types import (
    AcceptLinkDecision,
    DropDecision,
    JoinDecision,
    RelabelDecision,
    SplitDecision,
)
from refld.review.entry_edits import EditLog

TIDES = "J. Roe, Tides of the North Sea, Leiden 2004"
DUNES = "A. Poe, Dunes in Motion, Bergen 1999"
COMMENT = " (explaining at length why no harbour on that coast was ever safe in winter)"
URI = "https://example.org/tides"


def build_paper(texts, marker="7"):
    references = (Reference(text, (), Work(), 0.5, marker, 2, True) for text in texts)
    return Paper("a.pdf", "ok", references=tuple(references))


def carry_over(decisions, old_texts, new_paper):
    """Return the corrected references of `new_paper`, and the entry decisions that applied."""
    decision_set, parser, log = DecisionSet(decisions), StubParser(), EditLog()
    old_paper = build_paper(old_texts)
    new_texts = {entry.text for entry in decision_set.list_entry_versions(new_paper, parser)}
    former_entries = [
        build_former_entry(entry, old_paper.references)
        for entry in decision_set.list_entry_versions(old_paper, parser)
        if entry.text not in new_texts
    ]
    decision_set.edit_entries(new_paper, parser, former_entries, log)
    return decision_set.correct_paper(new_paper, parser, former_entries).references, log.decisions


@pytest.mark.parametrize(
    ("old_texts", "new_texts", "expected_indices"),
    [
        ([TIDES], [TIDES + COMMENT], [0]),
        ([TIDES + COMMENT], [DUNES, TIDES], [1]),
        ([f"note 3 above, and his {TIDES}"], [TIDES], [0]),
        ([TIDES[8:]], [TIDES + ", p. 4"], [0]),
        ([TIDES.replace("the", "the Harbour Law Review")], [TIDES], [0]),
        ([f"{TIDES}; {DUNES}"], [TIDES, DUNES], [0]),
        ([f"{DUNES}; {TIDES}{COMMENT}"], [TIDES + COMMENT], []),
        ([TIDES + COMMENT, DUNES], [f"{DUNES}; {TIDES}{COMMENT}"], []),
        ([f"Poe, Dunes in Motion; {TIDES}"], ["Poe, Dunes in Motion", TIDES], []),
        (
            [f"Dunes in Motion on the Coast; {TIDES}"],
            ["Poe 1999, a Survey of Sand: Dunes in Motion on the Coast", TIDES],
            [],
        ),
        ([TIDES], [TIDES.replace("2004", "2011")], []),
        ([TIDES, TIDES + ", 2nd ed."], [TIDES + ", 2nd ed."], []),
    ],
)
def test_correct_paper_gives_former_text_only_to_clear_successor(
    old_texts, new_texts, expected_indices
):
    decision = AcceptLinkDecision(URI, (old_texts[0],))
    references, _ = carry_over([decision], old_texts, build_paper(new_texts))
    assert [item.text for item in references] == new_texts
    indices = [index for index, item in enumerate(references) if old_texts[0] in item.former_texts]
    assert indices == expected_indices


def test_correct_paper_ignores_similar_entry_in_another_note():
    references, applied = carry_over([DropDecision(TIDES)], [TIDES], build_paper([TIDES[:-5]], "8"))
    assert len(references) == 1 and not applied


def test_correct_paper_shifts_relabelled_spans_and_keeps_unreviewed_fields():
    old_text = TIDES[8:]
    decision = RelabelDecision(old_text, ((0, 22, "title"), (31, 35, "date")))
    spans = Span(0, 6, "author"), Span(8, 13, "title"), Span(32, 38, "publisher")
    paper = Paper("a.pdf", "ok", references=(Reference(TIDES, spans, Work(), 0.5, "7", 2, True),))
    (reference,), _ = carry_over([decision], [old_text], paper)
    fields = [(span.label, TIDES[span.start : span.end]) for span in reference.spans]
    assert fields == [("author", "J. Roe"), ("title", "Tides of the North Sea"), ("date", "2004")]


SPLIT = SplitDecision((TIDES, DUNES))
JOIN = JoinDecision((TIDES[:30], TIDES[32:]))


@pytest.mark.parametrize(
    ("decisions", "old_texts", "new_texts", "expected_texts", "is_applied"),
    [
        ([DropDecision(TIDES)], [TIDES, DUNES], [TIDES + ", p. 4", DUNES], [DUNES], True),
        ([DropDecision(TIDES + COMMENT)], [TIDES + COMMENT], [TIDES, DUNES], [DUNES], True),
        ([DropDecision(TIDES)], [TIDES, DUNES], [f"{TIDES}; {DUNES}"], None, False),
        ([DropDecision(TIDES[32:])], [TIDES[32:]], [TIDES], None, False),
        ([SPLIT], [f"{TIDES} {DUNES}"], [f"{TIDES} {DUNES}, 4"], [TIDES, f"{DUNES}, 4"], True),
        ([SPLIT], [f"{TIDES} {DUNES}"], [TIDES[3:], DUNES], None, True),
        ([SPLIT], [f"{TIDES} {DUNES}"], ["B. Moe, Cold Reefs"], None, False),
        (
            [SPLIT, DropDecision(DUNES)],
            [f"{TIDES} {DUNES}"],
            [f"{TIDES} {DUNES}, 4"],
            [TIDES],
            True,
        ),
        ([JOIN], JOIN.parts, [TIDES[:31], f"{TIDES[32:]}, p. 4"], [f"{TIDES}, p. 4"], True),
        ([JOIN], JOIN.parts, [f"{TIDES}, p. 4"], None, True),
        ([JOIN], JOIN.parts, [TIDES[:31], DUNES, f"{TIDES[32:]}, p. 4"], None, False),
    ],
)
def test_correct_paper_carries_entry_decisions_over(
    decisions, old_texts, new_texts, expected_texts, is_applied
):
    references, applied = carry_over(decisions, old_texts, build_paper(new_texts))
    assert [item.text for item in references] == (expected_texts or new_texts)
    assert applied == (set(decisions) if is_applied else set())

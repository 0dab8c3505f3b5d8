from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from support.stub_parser import StubParser

from refld.errors import RefldError
from refld.extraction.pipeline import ExtractionPipeline
from refld.records.links import LinkCandidate, LinkResult
from refld.records.papers import Paper
from refld.records.references import Mention, Reference, Span
from refld.records.works import Work
from refld.review import DecisionSet, get_decisions_path
from refld.review.decision_types import (
    AcceptLinkDecision,
    DropDecision,
    JoinDecision,
    MergeDecision,
    RejectLinkDecision,
    RelabelDecision,
    SeparateDecision,
    SplitDecision,
)
from refld.review.keys import build_reference_key, remap_spans
from refld.review.log import append_decision, remove_decision

TIDES = "Roe, J. Tides of the Nörth Sea? Coastal Notes 7, 2004."
DUNES = "Poe, A. Dunes in motion. Sand Letters 2, 1999."
REEFS = "Moe, B. Cold reefs. Polar Review 11, 2011."
RELABEL_DECISION = RelabelDecision(TIDES, ((0, 7, "author"), (8, 31, "title"), (49, 53, "date")))
FIRST_URI, SECOND_URI = "https://example.org/x", "https://example.org/y"


def build_paper(*texts):
    references = (
        Reference(
            text, (), Work(), 0.5, str(number), mentions=(Mention(f"[{number}]", "So it is."),)
        )
        for number, text in enumerate(texts, 1)
    )
    return Paper("a.pdf", "ok", references=tuple(references))


def correct_references(decisions, *texts):
    return DecisionSet(decisions).correct_paper(build_paper(*texts), StubParser()).references


def build_link(outcome, *uris, source="books"):
    return LinkResult(
        source, outcome, tuple(LinkCandidate(uri, "A record", 0.8, ("title",)) for uri in uris)
    )


def list_linked_uris(links):
    return [item.uri for link in links if link.outcome == "linked" for item in link.candidates]


def test_correct_paper_returns_unaffected_paper_without_parsing():
    original = build_paper(DUNES, REEFS)
    decisions = DecisionSet(
        [RELABEL_DECISION, SplitDecision((TIDES, DUNES)), SplitDecision((DUNES, REEFS))]
    )
    assert decisions.correct_paper(original, None) is original


def test_correct_paper_relabels_differently_cleaned_text():
    (reference,) = correct_references(
        [RELABEL_DECISION], "Roe,J.  Tides of the No-rth Sea? Coastal Notes 7 (2004)"
    )
    fields = [reference.text[span.start : span.end] for span in reference.spans]
    assert fields == ["Roe,J.", "Tides of the No-rth Sea?", "2004"]
    assert (reference.work.year, reference.confidence) == (2004, 1.0)


def test_build_reference_key_preserves_number_boundaries():
    assert build_reference_key("Roe, Sand Lett. 12, 345") != build_reference_key(
        "Roe, Sand Lett. 123, 45"
    )


@pytest.mark.parametrize(
    "segmented_texts", [[f"{TIDES} {DUNES}"], [TIDES[:20], f"{TIDES[20:]} {DUNES}"], [TIDES, DUNES]]
)
def test_correct_paper_splits_any_segmentation(segmented_texts):
    references = correct_references(
        [SplitDecision((TIDES, DUNES)), RELABEL_DECISION], *segmented_texts, REEFS
    )
    assert [item.text for item in references] == [TIDES, DUNES, REEFS]
    assert references[0].work.year == 2004
    assert references[0].mentions[0].marker == "[1]"


def test_correct_paper_keeps_mentions_of_joined_parts():
    parts = ("Poe, A. Dunes in motion.", "Sand Letters 2, 1999.")
    _, joined = correct_references([JoinDecision(parts)], TIDES, *parts)
    assert (joined.text, joined.marker) == (DUNES, "2")
    assert [mention.marker for mention in joined.mentions] == ["[2]", "[3]"]


def test_correct_paper_applies_edits_in_sequence():
    head, tail = "Poe, A. Dunes in motion.", "Sand Letters 2, 1999."
    decisions = [SplitDecision((TIDES, head)), JoinDecision((head, tail)), DropDecision("Page 3")]
    references = correct_references(
        decisions, "Page 3", "Page 3", f"{TIDES} {head}", tail, "Page 34"
    )
    assert [item.text for item in references] == [TIDES, DUNES, "Page 34"]


def test_build_cluster_constraints_prefers_later_decision():
    texts = [[TIDES], [DUNES], [REEFS], [TIDES]]
    merges = [MergeDecision((TIDES, DUNES)), MergeDecision((DUNES, REEFS))]
    separation = SeparateDecision((TIDES,), (REEFS,))
    must_link, cannot_link = DecisionSet([*merges, separation]).build_cluster_constraints(texts)
    assert (sorted(must_link), [sorted(pair) for pair in cannot_link]) == (
        [(0, 3), (1, 2)],
        [[0, 1]],
    )
    assert DecisionSet([separation, *merges]).build_cluster_constraints(texts) == (
        [(0, 1), (0, 2), (0, 3)],
        [],
    )


@pytest.mark.parametrize(
    ("decisions", "links", "expected"),
    [
        ([RejectLinkDecision(FIRST_URI, (TIDES,))], [build_link("linked", FIRST_URI)], []),
        (
            [RejectLinkDecision(FIRST_URI, (TIDES,))],
            [build_link("linked", FIRST_URI, SECOND_URI)],
            [SECOND_URI],
        ),
        (
            [RejectLinkDecision(FIRST_URI, (TIDES,))],
            [build_link("ambiguous", FIRST_URI, SECOND_URI)],
            [],
        ),
        ([RejectLinkDecision(FIRST_URI, (REEFS,))], [build_link("linked", FIRST_URI)], [FIRST_URI]),
        (
            [AcceptLinkDecision(FIRST_URI, (TIDES,))],
            [build_link("ambiguous", FIRST_URI, SECOND_URI)],
            [FIRST_URI],
        ),
        (
            [AcceptLinkDecision(FIRST_URI, (TIDES,))],
            [build_link("linked", FIRST_URI, SECOND_URI)],
            [FIRST_URI, SECOND_URI],
        ),
        (
            [AcceptLinkDecision(FIRST_URI, (TIDES,), "books")],
            [build_link("linked", SECOND_URI)],
            [FIRST_URI],
        ),
        (
            [AcceptLinkDecision(FIRST_URI, (TIDES,), "books")],
            [build_link("linked", SECOND_URI, source="other")],
            [SECOND_URI, FIRST_URI],
        ),
        (
            [AcceptLinkDecision(FIRST_URI, (TIDES,), "books")],
            [build_link("unavailable")],
            [FIRST_URI],
        ),
        ([AcceptLinkDecision(FIRST_URI, (TIDES,))], [], [FIRST_URI]),
        (
            [AcceptLinkDecision(FIRST_URI, (TIDES,)), RejectLinkDecision(FIRST_URI, (DUNES,))],
            [build_link("linked", FIRST_URI)],
            [],
        ),
        (
            [RejectLinkDecision(FIRST_URI, (DUNES,)), AcceptLinkDecision(FIRST_URI, (TIDES,))],
            [],
            [FIRST_URI],
        ),
    ],
)
def test_correct_links_overrides_source_results(decisions, links, expected):
    assert list_linked_uris(DecisionSet(decisions).correct_links([TIDES, DUNES], links)) == expected


def test_remove_decision_restores_earlier_decision_and_keeps_user_keys(tmp_path):
    path = get_decisions_path(tmp_path / "out.ttl")
    assert not DecisionSet.load_file(path)
    append_decision(path, RELABEL_DECISION)
    path.write_text(path.read_text("utf-8").replace('"spans"', '"why": "seen", "spans"'), "utf-8")
    later = RelabelDecision(TIDES, ((0, 7, "editor"),))
    append_decision(path, later)
    assert DecisionSet.load_file(path).list_training_examples()[0].spans == (Span(0, 7, "editor"),)
    assert remove_decision(path, later.id)
    assert not remove_decision(path, later.id)
    assert DecisionSet.load_file(path).decisions == (RELABEL_DECISION,)
    assert '"why": "seen"' in path.read_text("utf-8")
    assert [item.name for item in tmp_path.iterdir()] == ["out.decisions.jsonl"]


VERSION_1_CONTENT = """{"format": "refld-decisions", "version": 1}
{"decision": "relabel", "text": "Röe. Tides.", "spans": [[0, 3, "author"]]}
{"decision": "split", "parts": ["a", "b"]}
{"decision": "join", "parts": ["a", "b"]}

{"decision": "drop", "text": "a"}
{"decision": "accept", "uri": "https://example.org/x", "texts": ["a"], "source": "books"}
{"decision": "reject", "uri": "https://example.org/y", "texts": ["a"]}
{"decision": "merge", "texts": ["a", "b"]}
{"decision": "part", "texts": ["a"], "from": ["b"]}
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_load_file_reads_version_1_in_each_encoding(tmp_path, encoding):
    path = tmp_path / "d.jsonl"
    path.write_text(VERSION_1_CONTENT, encoding, newline="\r\n")
    assert DecisionSet.load_file(path).decisions == (
        RelabelDecision("Röe. Tides.", ((0, 3, "author"),)),
        *(SplitDecision(("a", "b")), JoinDecision(("a", "b")), DropDecision("a")),
        *(
            AcceptLinkDecision(FIRST_URI, ("a",), "books"),
            RejectLinkDecision(SECOND_URI, ("a",)),
            MergeDecision(("a", "b")),
            SeparateDecision(("a",), ("b",)),
        ),
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("<<<<<<< HEAD", "not a decision"),
        ('{"format": "refld-decisions", "version": 2}', "requires a newer refld"),
        (
            '{"decision": "relabel", "text": "a", "spans": [[0, 9, "title"]]}',
            "must be a non-empty range",
        ),
        ('{"decision": "accept", "uri": "javascript:x", "texts": ["a"]}', "http, https or urn"),
        ('{"decision": "accept", "uri": "https://example.org/%zz", "texts": ["a"]}', "or urn"),
        ('{"decision": "drop", "text": " "}', "letter or digit"),
    ],
)
def test_append_decision_reports_invalid_line_and_leaves_file_unchanged(tmp_path, line, cause):
    path = tmp_path / "d.jsonl"
    path.write_text(f"\n{line}\n")
    with pytest.raises(RefldError, match=f"d.jsonl, line 2: .*{cause}"):
        append_decision(path, RELABEL_DECISION)
    assert path.read_text() == f"\n{line}\n"


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("aßé中1 .-", min_size=1, max_size=20), st.sets(st.integers(0, 21)))
def test_remap_spans_returns_ordered_spans_within_text(suffix, offsets):
    text = "a" + suffix
    boundaries = sorted(offset for offset in offsets if offset <= len(text))
    decision = RelabelDecision(
        text, tuple((start, end, "title") for start, end in pairwise(boundaries))
    )
    cleaned_text = text.replace("-", "").replace("ß", "ss").replace(".", ". ")
    spans = remap_spans(decision, cleaned_text)
    assert RelabelDecision(
        cleaned_text, tuple((span.start, span.end, span.label) for span in spans)
    )


def test_correct_paper_resolves_short_forms_again():
    pipeline = ExtractionPipeline.load_model(None)
    full_texts = [
        "Jane Roe, Tides of the Northern Shelf (Leeds: Millrace Press, 2004), 12",
        "Ann Poe, Dunes in Motion (York: Quayside Books, 1999), 40",
    ]
    texts = ["; ".join(full_texts), "Bo Moe, Cold Reefs (Oslo: Polar Press, 2011), 3", "Ibid., 5."]
    notes = [
        replace(item, in_note=True, marker=str(number))
        for number, item in enumerate(pipeline.parse_references(texts), 1)
    ]
    parsed_paper = Paper("a.pdf", "ok", references=tuple(pipeline.resolve_short_forms(notes)))
    assert parsed_paper.references[2].refers_to == 1
    split = (
        DecisionSet([SplitDecision(tuple(full_texts))])
        .correct_paper(parsed_paper, pipeline)
        .references
    )
    assert [item.marker for item in split] == ["1", "1", "2", "3"]
    assert split[3].refers_to == 2
    assert (
        DecisionSet([DropDecision(texts[1])])
        .correct_paper(parsed_paper, pipeline)
        .references[1]
        .refers_to
        is None
    )


def test_correct_paper_updates_repeated_author():
    pipeline = ExtractionPipeline.load_model(None)
    texts = ["Tides Roe, J. 2004. Shelves. Leeds: Millrace.", "———. 2006. Dunes. Leeds: Millrace."]
    parsed_paper = Paper(
        "a.pdf",
        "ok",
        references=tuple(pipeline.resolve_short_forms(pipeline.parse_references(texts))),
    )
    decisions = DecisionSet(
        [RelabelDecision(parsed_paper.references[0].text, ((6, 13, "author"),))]
    )
    _, repeated = decisions.correct_paper(parsed_paper, pipeline).references
    assert [name.full_name for name in repeated.work.authors] == ["J. Roe"]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text(), min_size=1, max_size=3, unique=True))
def test_append_decision_round_trips_any_text(tmp_path_factory, texts):
    path = tmp_path_factory.mktemp("decisions") / "d.jsonl"
    decisions = tuple(DropDecision(f"a{text}\u2028") for text in texts)
    for decision in decisions:
        append_decision(path, decision)
    assert DecisionSet.load_file(path).decisions == decisions

"""A decisions file of each released format must open unchanged in every later release."""

from pathlib import Path

from refld.review.log import read_decisions

# As release 0.1.0 computes them. An id hashes the tag, every key and every value.
EXPECTED_IDS = [
    "269c4a682abd4f08",
    "6e86e696f6b57874",
    "d03f5df11cf9fb1c",
    "c703641db0b6292d",
    "2009d71d0d769845",
    "7d66ecbce4bed084",
    "87082a580d1a8d85",
    "540b6c2f93abbc9a",
]


def test_read_decisions_preserves_version_1_ids():
    decisions = read_decisions(Path(__file__).parent / "stored" / "1.decisions.jsonl")
    assert [decision.id for decision in decisions] == EXPECTED_IDS

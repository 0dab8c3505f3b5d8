"""Tests of how pasted footnotes are told from a list of references."""

import pytest
from support.cli import run_refld

from refld.job.pasted_notes import are_notes

ENTRY = "1. Roe J. Tides of small harbours. Coastal Notes. 2004;7:467-86."


@pytest.mark.parametrize(
    ("second_text", "expected"),
    [
        ("2. Id. at 470.", True),
        ("2 ibid 470.", True),
        ("[2] See also Harker v. Fen Board, 412 F.3d 118 (2d Cir. 2005).", True),
        ("2) Vgl. Moser, Die Flut, S. 4.", True),
        ("2. See RE, Moss A. Dunes. Coastal Notes. 1999;2:1-9.", False),
        ("2. Idris A. Dunes. Coastal Notes. 1999;2:1-9.", False),
        ("Ibid., 470.", False),
    ],
)
def test_are_notes_needs_numbered_signal_or_back_reference(second_text, expected):
    assert are_notes([ENTRY, second_text]) is expected


def test_parse_warns_of_notes_and_keeps_one_result_for_each():
    result = run_refld("parse", "-", stdin=f"{ENTRY}\n2. Ibid., 470.\n")
    assert (result.returncode, len(result.stdout.splitlines())) == (0, 2)
    assert "warning: the input looks like footnotes" in result.stderr

"""Tests of splitting text pasted from a PDF or from Word into references."""

import json
import random
import textwrap

import pytest
from support.cli import run_refld as run_refld
from support.pdf_builder import generate_references

import refld
from refld.extraction.pasted_lists import split_references

REFERENCES = generate_references(12)


def extract_entry_texts(text):
    return [reference.text.replace("\n", " ") for reference in split_references(text)]


def wrap_entry(text, width, indent=""):
    options = {"expand_tabs": False, "replace_whitespace": False, "break_on_hyphens": False}
    return textwrap.fill(text, width, subsequent_indent=indent, **options)


@pytest.mark.parametrize("separator", ["\n", "\n\n"])
@pytest.mark.parametrize("indent", ["", "    ", "\t"])
@pytest.mark.parametrize("marker", ["[{}] ", "{}. ", "({}) ", "{})\t"])
def test_split_references_joins_a_numbered_list(marker, indent, separator):
    expected = [marker.format(number) + text for number, text in enumerate(REFERENCES, 1)]
    for width in (35, 60, 100):
        text = separator.join(wrap_entry(entry, width, indent) for entry in expected)
        assert extract_entry_texts(text) == expected
        assert extract_entry_texts(f"References\n{text}\n".replace("\n", "\r\n")) == expected


@pytest.mark.parametrize(("indent", "separator"), [("  ", "\n"), ("\t", "\n\n"), ("", "\n\n")])
def test_split_references_joins_an_unnumbered_list(indent, separator):
    text = separator.join(wrap_entry(entry, 60, indent) for entry in REFERENCES)
    assert extract_entry_texts(text) == REFERENCES


@pytest.mark.parametrize("bullet", ["• ", "\uf0b7\t", "\uf0a7 ", "o\t", "- ", "* ", "•\n"])
@pytest.mark.parametrize("width", [60, 500])
def test_split_references_drops_bullets(bullet, width):
    text = "\n".join(bullet + wrap_entry(entry, width) for entry in REFERENCES)
    assert extract_entry_texts(text) == REFERENCES


@pytest.mark.parametrize("line_break", ["\v", "\u2028"])
def test_split_references_splits_at_a_manual_line_break(line_break):
    assert extract_entry_texts(line_break.join(REFERENCES)) == REFERENCES


def test_split_references_keeps_a_dash_that_repeats_an_author():
    expected = [REFERENCES[0], "— (2005). Peat cores. Leeds: Millrace Press."]
    assert extract_entry_texts("\n".join(expected)) == expected


def test_split_references_joins_a_marker_on_its_own_line():
    text = "\n".join(f"[{number}]\n{text}" for number, text in enumerate(REFERENCES, 1))
    assert extract_entry_texts(text) == [
        f"[{number}] {text}" for number, text in enumerate(REFERENCES, 1)
    ]


def test_split_references_returns_each_line_of_a_plain_file():
    rng = random.Random(1)
    for seed in range(200):
        prefixes = ["", "", " ", "\t", "    ", "[{}] ", "{}. ", "({}) ", "{} ", "\n"]
        lines = [
            rng.choice(prefixes).format(number) + text
            for number, text in enumerate(generate_references(rng.randrange(2, 12), seed), 1)
        ]
        assert extract_entry_texts("\n".join(lines)) == [line.strip() for line in lines]


def test_parse_command_joins_hyphenated_lines(tmp_path):
    (tmp_path / "list.txt").write_bytes(
        b"1. Roe, J. (2004). Tides of the north-\r\nern shelf. Coastal Notes, 7(2),\r\n467-486.\v"
        b"2. Doe, K. (2006). Silt in rivers. Soil\r\nLetters, 3, 1-9.\r\n"
    )
    output = run_refld("parse", tmp_path / "list.txt").stdout
    titles = [json.loads(line)["title"] for line in output.splitlines()]
    assert titles == ["Tides of the northern shelf", "Silt in rivers"]


def test_parse_command_keeps_one_record_per_json_line(tmp_path):
    texts = ["[1] Roe, J. (2004). Tides of the", "  northern shelf.\u2028Coastal Notes."]
    lines = [json.dumps({"text": text}, ensure_ascii=False) for text in texts]
    (tmp_path / "list.jsonl").write_text("\n".join(lines), encoding="utf-8")
    assert len(run_refld("parse", tmp_path / "list.jsonl").stdout.splitlines()) == 2


def test_parse_splits_one_string_as_pasted_text():
    text = "\n".join(wrap_entry(f"• {entry}", 60) for entry in REFERENCES)
    assert [reference.text for reference in refld.parse(text)] == REFERENCES
    assert len(refld.parse([text])) == 1
    assert len(refld.parse(wrap_entry(REFERENCES[0], 40))) == 1


def test_split_references_joins_hanging_list_without_indent():
    entries = [
        "Roe, J., & Moss, A. (2004). Tidal mixing in the shallow\n"
        "estuaries of the northern coast. Journal of Coastal\nResearch, 12(3), 45-56.",
        "Poe, A., & Lund, K. (1998). Salt marsh erosion by waves\n"
        "and currents in winter. Marine Geology, 7(2), 118-127.",
        "Fenn, B., & Hale, T. (2011). Seasonal growth of plankton\n"
        "in a deep harbour basin. Aquatic Botany, 43(2), 38-47.",
    ]
    assert [reference.text for reference in split_references("\n".join(entries))] == entries

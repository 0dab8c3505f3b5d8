"""Tests of citation function and polarity, and of `refld classify`."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.cli import read_json_lines, run_refld

from refld.extraction.citation_labels import classify_citation
from refld.extraction.citation_labels.discourse import split_segments
from refld.extraction.citation_labels.tokens import split_words

METHOD_SENTENCE = "Samples were prepared using the protocol described previously [1]."


def classify_marker(text, marker="[1]"):
    return classify_citation(text, (text.index(marker), text.index(marker) + len(marker)), None)


@pytest.mark.parametrize(
    ("text", "expected_function"),
    [
        (METHOD_SENTENCE, "method"),
        ("Our findings are consistent with those of an earlier survey [1].", "result"),
        ("Mosses are known to colonise bare rock in many climates [1].", "background"),
    ],
)
def test_classifier_finds_function(text, expected_function):
    labels = classify_marker(text)
    assert labels.function == expected_function and expected_function in labels.sure_labels


def test_classifier_gives_citations_of_one_sentence_different_polarities():
    text = "Although X [1] is fast, it fails on long texts, which Y [2] solves."
    polarities = [classify_marker(text, marker).polarity for marker in ("[1]", "[2]")]
    assert polarities == ["negative", "positive"]


def test_segments_follow_discourse_cues():
    words = split_words("Although X [1] is fast, it fails because texts are long.", None)
    assert [(segment.relation, segment.is_nucleus) for segment in split_segments(words)] == [
        ("contrast", False),
        ("contrast", True),
        ("cause", False),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Diese Methode wurde von Roe [1] eingeführt.",
        "Cette méthode a été introduite par Roe [1] pour la classification des documents.",
        "Этот метод был предложен в работе [1].",
        "该方法由文献[1]提出。",
    ],
)
def test_classifier_skips_other_languages(text):
    assert classify_marker(text) is None


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from(
            ["but", "although", "which", ",", ";", "[1]", "(", ")", "2004", "\x00", "not"]
        )
    ),
    st.data(),
)
def test_classifier_accepts_any_marker(words, data):
    text = " ".join(["the", *words])
    marker = sorted(data.draw(st.integers(0, len(text))) for _ in range(2))
    assert 0 < classify_citation(text, tuple(marker), None).polarity_confidence <= 1


def test_classify_command_writes_a_record_for_each_line(tmp_path):
    first_line = json.dumps({"text": METHOD_SENTENCE, "marker": [0.0, "0"]})
    lines = [first_line, "", '{"text": "x", "marker": [0, 9]}', "{"]
    (tmp_path / "in.jsonl").write_text("\r\n".join(lines), encoding="utf-8-sig")
    process = run_refld("classify", tmp_path / "in.jsonl", "-o", tmp_path / "out.jsonl")
    assert process.returncode == 1 and "in.jsonl, line 3: marker [0, 9]" in process.stderr
    functions = [record["function"] for record in read_json_lines(tmp_path / "out.jsonl")]
    assert functions == ["method", None, None]
    assert run_refld("classify", "-", stdin="plain text").returncode == 2


def test_convert_labels_mentions(tmp_path):
    (tmp_path / "paper.txt").write_text(
        f"Moss on Walls\n\nAda Fenwick\n\n{METHOD_SENTENCE}\n\nReferences\n\n"
        "[1] J. Roe. Staining moss. Coastal Notes, 7(2):4-8, 2004.\n"
    )
    run_refld("convert", tmp_path / "paper.txt", "--contexts", "-o", tmp_path / "out.jsonl")
    (mention,) = read_json_lines(tmp_path / "out.jsonl")[0]["references"][0]["mentions"]
    assert (mention["function"], mention["polarity"]) == ("method", "neutral")


def test_convert_labels_no_mention_of_paper_in_another_language(tmp_path):
    (tmp_path / "paper.xml").write_text(
        '<article xml:lang="de"><front><article-meta><title-group><article-title>Moose'
        "</article-title></title-group></article-meta></front>"
        '<body><p>Vgl. dazu <xref ref-type="bibr" rid="r">[1]</xref>.</p></body><back><ref-list>'
        '<ref id="r"><mixed-citation>J. Roe. Staining moss. Coastal Notes, 7:4-8, 2004.'
        "</mixed-citation></ref></ref-list></back></article>"
    )
    run_refld("convert", tmp_path / "paper.xml", "--contexts", "-o", tmp_path / "out.jsonl")
    (mention,) = read_json_lines(tmp_path / "out.jsonl")[0]["references"][0]["mentions"]
    assert "function" not in mention

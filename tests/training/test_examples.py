import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.tagged_references import get_labelled_spans, parse_tagged_reference

from refld.errors import RefldError
from refld.training.evaluation import evaluate_predictions
from refld.training.examples import read_examples

RECORD = {"text": "Jörg Müller, Über Häfen, 1999.", "spans": [[0, 11, "author"], [13, 23, "title"]]}
LINE = json.dumps(RECORD, ensure_ascii=False)
EXPECTED_FIELDS = [("author", "Jörg Müller"), ("title", "Über Häfen")]


def read_example_fields(directory, content):
    path = directory / "labelled"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return [get_labelled_spans(example) for example in read_examples([path])]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_read_examples_accepts_common_encodings_and_line_endings(tmp_path, encoding):
    assert read_example_fields(tmp_path, f"\r\n{LINE}\r\n\r\n{LINE}".encode(encoding)) == [
        EXPECTED_FIELDS,
        EXPECTED_FIELDS,
    ]


def test_read_examples_accepts_convert_output(tmp_path):
    papers = [{"file": "a.pdf", "references": [RECORD]}, {"file": "b.pdf", "references": []}]
    assert read_example_fields(tmp_path, "\n".join(map(json.dumps, papers))) == [EXPECTED_FIELDS]


def test_read_examples_adjusts_spans_to_cleaned_text(tmp_path):
    record = {"text": " A.  Roe,\nThe ﬁrst tide", "spans": [[10, 23, "title"], [1, 8, "Author"]]}
    assert read_example_fields(tmp_path, json.dumps(record)) == [
        [("author", "A. Roe"), ("title", "The first tide")]
    ]


def test_read_examples_strips_whitespace_from_spans_of_clean_text(tmp_path):
    record = {"text": "Roe Ebb 1999", "spans": [[0, 4, "author"], [7, 12, "date"]]}
    assert read_example_fields(tmp_path, json.dumps(record)) == [
        [("author", "Roe"), ("date", "1999")]
    ]


def test_read_examples_parses_anystyle_xml(tmp_path):
    content = """<dataset><sequence><citation-number>1.</citation-number><author>Roe, A.</author>
        <title>Ebb &amp;
          flow.</title><container-title>In The Sea,</container-title>
        <volume>vol. 3, no. 2</volume></sequence></dataset>"""
    assert read_example_fields(tmp_path, content) == [
        [
            *(("marker", "1."), ("author", "Roe, A."), ("title", "Ebb & flow.")),
            *(("booktitle", "The Sea,"), ("volume", "vol. 3"), ("issue", "no. 2")),
        ]
    ]


@pytest.mark.parametrize(
    ("raw_text", "labels"),
    [
        ("12(3):201–219,", ["volume", "issue", "pages"]),
        ("12:201-219", ["volume", "pages"]),
        ("2010;25(6):", ["date", "volume", "issue"]),
        ("12 (1998), no. 3", ["volume", "date", "issue"]),
        ("2, 36, 1", ["volume"]),
    ],
)
def test_read_examples_splits_anystyle_volume(tmp_path, raw_text, labels):
    (example_fields,) = read_example_fields(
        tmp_path, f"<dataset><sequence><volume>{raw_text}</volume></sequence></dataset>"
    )
    assert [label for label, _ in example_fields] == labels


def test_read_examples_parses_grobid_tei(tmp_path):
    content = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><listBibl>
        <bibl><author>A. Roe</author>, <title level="m">The<lb/>Sea</title>, p.
          <biblScope unit="page">4</biblScope>. <idno type="DOI">10.1000/a</idno></bibl>
        <bibl><title level="a">Ebb</title>, in <title level="m">The Sea</title></bibl>
        </listBibl></TEI>"""
    assert read_example_fields(tmp_path, content) == [
        [("author", "A. Roe"), ("title", "The Sea"), ("pages", "4"), ("doi", "10.1000/a")],
        [("title", "Ebb"), ("booktitle", "The Sea")],
    ]


def test_read_examples_rejects_external_entity(tmp_path):
    (tmp_path / "other.txt").write_text("private")
    content = f"""<!DOCTYPE dataset [<!ENTITY x SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>
        <dataset><sequence><title>&x;</title></sequence></dataset>"""
    with pytest.raises(RefldError, match="not well-formed"):
        read_example_fields(tmp_path, content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no labelled references"),
        ("Roe, A. Tides.", "line 1: not a JSON object"),
        (f'{LINE}\n{{"text": "x"}}', "line 2: .*`spans`"),
        ('{"text": "ab", "spans": [[0, 3, "title"]]}', "line 1: .* outside the text"),
        ('{"text": "ab", "spans": [[0, 2, "title"], [1, 2, "date"]]}', "overlaps"),
        ('{"text": "ab", "spans": [[0, 2, "titel"]]}', "'titel' is not a label"),
        ('{"text": "..", "spans": [[0, 2, "title"]]}', "no labelled references"),
        (json.dumps({"text": "a" * 20_001, "spans": []}), "longer than"),
        ("<dataset><sequence>", "not well-formed"),
        (LINE.replace("ö", "o\u0308"), "inside a word"),
        ("<html/>", "neither AnyStyle"),
    ],
    ids=lambda value: value[:20],
)
def test_read_examples_reports_file_and_cause(tmp_path, content, message):
    with pytest.raises(RefldError, match=f"labelled: .*{message}"):
        read_example_fields(tmp_path, content)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(fragments=st.lists(st.text(" \n\xa0\xadﬁé´-aZ1.", min_size=1), min_size=2, max_size=6))
def test_read_examples_keeps_spans_aligned_after_cleaning(tmp_path_factory, fragments):
    text, spans = "", []
    for fragment in ["x", *fragments]:
        spans.append([len(text), len(text) + len(fragment), "note"])
        text += fragment
    (example_fields,) = read_example_fields(
        tmp_path_factory.getbasetemp(), json.dumps({"text": text, "spans": spans[::2]})
    )
    assert example_fields
    assert all(value and value == value.strip() for _, value in example_fields)


def test_evaluate_predictions_counts_tokens_and_fields():
    gold = parse_tagged_reference(
        "{author:A. Roe,} {title:Ebb and flow,} {booktitle:Proc. Sea,} {pages:pp. 1-2.}"
    )
    prediction = parse_tagged_reference(
        "{author:A. Roe, Ebb} {title:and flow}, {conference:Proc. Sea}, pp. {pages:1-2}."
    )
    scores = evaluate_predictions([gold, gold], [prediction, gold])
    assert scores.exact_matches == [False, True]
    assert scores.token_counts["title"].precision == 100
    assert scores.token_counts["title"].recall == pytest.approx(500 / 6)
    assert scores.field_counts["title"].f1 == 50
    assert scores.field_counts["pages"].f1 == scores.field_counts["booktitle"].f1 == 100

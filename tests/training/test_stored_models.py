"""A model file of format 1 loads in every later release.

Release 0.1.0 wrote `stored/1.model` (`refld train`) and the labels in `stored/1.expected.jsonl`
(`refld parse --model`). Never regenerate them.
"""

import json
from pathlib import Path

from refld.extraction.tagging import ReferenceTagger
from refld.training.examples import read_examples

MODEL_PATH = Path(__file__).parent / "stored" / "1.model"
EXPECTED_PATH = MODEL_PATH.with_suffix(".expected.jsonl")


def list_spans(reference):
    return [[span.start, span.end, span.label] for span in reference.spans]


def has_expected_labels(tagger):
    records = [json.loads(line) for line in EXPECTED_PATH.read_text("utf-8").splitlines()]
    assert len(records) == 5
    references = tagger.tag_references([record["text"] for record in records])
    return list(map(list_spans, references)) == [record["spans"] for record in records]


def test_load_model_reproduces_labels_of_format_1():
    assert has_expected_labels(ReferenceTagger.load_model(MODEL_PATH))
    assert not has_expected_labels(ReferenceTagger.load_model())


def test_load_model_retrains_format_1_for_another_base_model(tmp_path):
    path = tmp_path / "outdated.model"
    path.write_text(json.dumps(json.loads(MODEL_PATH.read_bytes()) | {"fits": "another"}))
    assert has_expected_labels(ReferenceTagger.load_model(path))


def test_read_examples_returns_every_example_of_format_1():
    examples = read_examples([MODEL_PATH])
    assert len(examples) == 6
    for example in examples:
        assert [span.label for span in example.spans] == ["identifier", "date", "title", "author"]

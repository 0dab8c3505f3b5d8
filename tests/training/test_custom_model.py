import json

import msgspec
import pytest
from support.cli import run_refld
from support.tagged_references import get_labelled_spans, make_custom_style_references

from refld.errors import RefldError
from refld.extraction.tagging import ReferenceTagger
from refld.training.evaluation import evaluate_predictions
from refld.training.examples import read_examples

HELD_OUT_REFERENCES = make_custom_style_references(20, start=60)
COMMON_STYLE_TEXTS = [
    "Roe, J. (2004). Tides of the shelf. Journal of Coastal Research, 7(2), 467-486.",
    "Aldane H, Brisk T. Salt intake in pilots. J Occup Med. 2011;53(4):12-9.",
    "Anne Corvin, The Salt Road (London: Routledge, 1987), p. 12.",
]


def write_examples(path, references):
    lines = [
        {
            "text": reference.text,
            "spans": [(span.start, span.end, span.label) for span in reference.spans],
        }
        for reference in references
    ]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def compute_field_f1(tagger):
    return (
        evaluate_predictions(
            HELD_OUT_REFERENCES,
            tagger.tag_references([reference.text for reference in HELD_OUT_REFERENCES]),
        )
        .field_counts["all"]
        .f1
    )


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    directory = tmp_path_factory.mktemp("model")
    result = run_refld(
        "train",
        write_examples(directory / "house.jsonl", make_custom_style_references(50)),
        "-o",
        directory / "house.model",
    )
    assert result.returncode == 0, result.stderr
    return directory / "house.model"


def write_modified_model(model, directory, **values):
    path = directory / "changed.model"
    path.write_bytes(msgspec.json.encode(json.loads(model.read_bytes()) | values))
    return path


def test_train_fits_new_style_without_changing_others(model):
    default_tagger, custom_tagger = ReferenceTagger.load_model(), ReferenceTagger.load_model(model)
    assert compute_field_f1(default_tagger) < 80
    assert compute_field_f1(custom_tagger) > 95
    assert list(map(get_labelled_spans, custom_tagger.tag_references(COMMON_STYLE_TEXTS))) == list(
        map(get_labelled_spans, default_tagger.tag_references(COMMON_STYLE_TEXTS))
    )


def test_model_option_applies_to_parse_and_evaluate(model, tmp_path):
    (tmp_path / "strings.txt").write_text(HELD_OUT_REFERENCES[0].text)
    parsed = run_refld(
        "parse", tmp_path / "strings.txt", "--model", model, "-o", tmp_path / "out.jsonl"
    )
    assert parsed.returncode == 0, parsed.stderr
    assert get_labelled_spans(read_examples([tmp_path / "out.jsonl"])[0]) == get_labelled_spans(
        HELD_OUT_REFERENCES[0]
    )
    gold = write_examples(tmp_path / "gold.jsonl", HELD_OUT_REFERENCES[:1])
    assert (
        "1 of 1 references are wholly right" in run_refld("evaluate", gold, "--model", model).stdout
    )
    assert "expected: [identifier MS 520]" in run_refld("evaluate", gold, "--errors").stdout


def test_load_model_retrains_for_another_base_model(model, tmp_path):
    outdated_path = write_modified_model(model, tmp_path, fits="another", corrections="")
    texts = [reference.text for reference in HELD_OUT_REFERENCES]
    assert ReferenceTagger.load_model(outdated_path).tag_references(
        texts
    ) == ReferenceTagger.load_model(model).tag_references(texts)


def test_read_examples_returns_training_examples_of_model(model):
    assert sorted(map(get_labelled_spans, read_examples([model]))) == sorted(
        map(get_labelled_spans, make_custom_style_references(50))
    )


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"version": 2}, "needs a later refld"),
        ({"format": "other"}, "not a model file"),
        ({"corrections": "AAAA"}, "corrupt"),
        ({"examples": 3}, "corrupt"),
        ({"examples": [], "fits": "another"}, "corrupt"),
    ],
)
def test_load_model_rejects_invalid_file(model, tmp_path, values, message):
    with pytest.raises(RefldError, match=f"changed.model: .*{message}"):
        ReferenceTagger.load_model(write_modified_model(model, tmp_path, **values))


def test_load_model_rejects_missing_or_truncated_file(model, tmp_path):
    with pytest.raises(RefldError, match="cannot be read"):
        ReferenceTagger.load_model(tmp_path / "cut.model")
    (tmp_path / "cut.model").write_bytes(model.read_bytes()[:500])
    with pytest.raises(RefldError, match="not a model file"):
        ReferenceTagger.load_model(tmp_path / "cut.model")


def test_train_does_not_overwrite_input(tmp_path):
    labels = write_examples(tmp_path / "house.jsonl", make_custom_style_references(2))
    original_content = labels.read_bytes()
    result = run_refld("train", labels, "-o", labels)
    assert (result.returncode, labels.read_bytes()) == (2, original_content)
    assert "not a model" in result.stderr

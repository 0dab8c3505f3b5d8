"""Trains the models that link an affiliation to a ROR record, and that compare two names.

python -m training.matching.affiliations DATA
"""

import json
import re
import sys
from pathlib import Path

import numpy as np

from refld.linking.linker import open_source
from refld.linking.organization_index import select_records
from refld.matching import organization_names
from refld.matching.institutions import find_institutions
from refld.matching.organization_features import FEATURE_NAMES
from refld.matching.organization_names import build_name_keys
from refld.matching.pair_model import PairModel
from training.matching.fitting import (
    compute_calibration_error,
    fit_boosted_trees,
    fit_logistic_regression,
    write_model,
)

FOLD_COUNT = 5
MONOTONIC_SIGNS = {
    **dict.fromkeys(("name_coverage", "matched_weight", "part_coverage", "phonetic_similarity"), 1),
    **dict.fromkeys(("is_in_order", "is_verbatim", "has_city", "has_country", "score_margin"), 1),
    **dict.fromkeys(
        ("name_margin", "institution_coverage", "is_active", "has_mentioned_parent"), 1
    ),
    **dict.fromkeys(("missing_weight", "extra_weight", "has_other_country", "part_count"), -1),
}


def read_examples(data_directory):
    """Return each training row, and its variants, with candidates, features and matched words."""
    directory = data_directory / "organisations"
    index = open_source(str(directory / "ror.json.gz")).organizations
    rows = map(json.loads, (directory / "train.jsonl").read_bytes().splitlines())
    return [
        (
            row | {"text": text, "fold": row_index % FOLD_COUNT, "is_real": text == row["text"]},
            *index.compare_candidates(text, find_institutions(text)),
        )
        for row_index, row in enumerate(rows)
        for text in generate_variants(row["text"])
    ]


def generate_variants(text):
    """Return `text`, and forms of it without commas, with abbreviations or without its address."""
    names = [name for name in find_institutions(text) if name in text]
    address_start = max((text.index(name) + len(name) for name in names), default=len(text))
    abbreviated_text = re.sub(r"\b(Univ|Inst|Technol|Acad|Sci|Nat)[a-z]+", r"\1.", text)
    variants = text, text.replace(",", " "), abbreviated_text, text[:address_start]
    return dict.fromkeys(variants)


def list_labels(examples):
    """Return whether each candidate of `examples` is a match."""
    return np.array(
        [record.uri in row["match"] for row, records, *_ in examples for record in records]
    )


def fit_model(examples):
    """Return the parameters of the model for `examples`."""
    features = np.vstack([example[2] for example in examples])
    labels = list_labels(examples)
    # The labels are older than the dump. An unlabelled record that alone has the whole name of an
    # institution is nearly always one that ROR added later, so it is no negative example.
    columns = dict(zip(FEATURE_NAMES, features.T, strict=True))
    is_unlabelled = (
        (columns["missing_weight"] < 2)
        & (columns["institution_coverage"] == 1)
        & (columns["score_margin"] > 2)
    )
    is_kept = labels | ~is_unlabelled
    return fit_boosted_trees(
        features[is_kept],
        labels[is_kept],
        FEATURE_NAMES,
        monotonic_signs=MONOTONIC_SIGNS,
        tree_count=150,
        learning_rate=0.06,
        min_leaf_size=40,
    )


def report_cross_validation(examples):
    """Print the precision and F1 of held-out folds at several thresholds."""
    models = [
        PairModel(fit_model([example for example in examples if example[0]["fold"] != fold]))
        for fold in range(FOLD_COUNT)
    ]
    examples = [example for example in examples if example[0]["is_real"]]
    scores = [
        models[row["fold"]].compute_probabilities(features) for row, _, features, _ in examples
    ]
    labels, expected_count = list_labels(examples), sum(len(row[0]["match"]) for row in examples)
    print(f"candidate recall {labels.sum() / expected_count:.3f}")
    print(f"calibration error {compute_calibration_error(np.concatenate(scores), labels):.4f}")
    for threshold in (0.4, 0.5, 0.6, 0.7, 0.8):
        outcomes = [
            record.uri in row["match"]
            for (row, records, _, index_sets), values in zip(examples, scores, strict=True)
            for record in select_records(records, values, index_sets, threshold)
        ]
        f1 = 2 * sum(outcomes) / (len(outcomes) + expected_count)
        print(f"threshold {threshold}: precision {np.mean(outcomes):.3f}, F1 {f1:.3f}")


def fit_name_model(examples):
    """Return the model for pairs of a printed institution and a candidate's name in one block.

    Equal names are always merged, so a namesake with the same words is no negative example.
    """
    pairs = {
        (printed_name, record.uri): (features, record.uri in row["match"])
        for row, records, *_ in examples
        if row["match"]
        for printed_name in find_institutions(row["text"])
        for record in records
        for name in reversed(record.names)
        if build_name_keys(name)[1] == build_name_keys(printed_name)[1]
        and (features := organization_names.extract_name_features(printed_name, name))
        and (record.uri in row["match"] or features[2] or features[3])
    }
    features, labels = (np.array(column, float) for column in zip(*pairs.values(), strict=True))
    return fit_logistic_regression(features, labels, organization_names.FEATURE_NAMES, penalty=0.3)


def main():
    examples = read_examples(Path(sys.argv[1]))
    report_cross_validation(examples)
    write_model(fit_model(examples), "affiliations")
    write_model(fit_name_model(examples), "organization-names")


if __name__ == "__main__":
    main()

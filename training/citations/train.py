"""Trains the function and polarity models, and prints their cross-validated figures.

python training/citations/train.py DATA/citations/train [--ablation]
"""

import argparse
import gzip
import json
import zlib
from functools import partial
from pathlib import Path

import msgspec
import numpy as np
from scipy import sparse
from sentences import generate_examples
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from refld.extraction.citation_labels.features import (
    extract_function_features,
    extract_polarity_features,
    find_cues,
)
from refld.extraction.citation_labels.model import MODEL_FILE_NAME, LinearModel
from refld.extraction.citation_labels.tokens import split_words

FOLD_COUNT = 10
REGULARISATION = 25
GENERATED_SENTENCE_COUNT = 600
MIN_FEATURE_COUNT = 2
MIN_WEIGHT = 0.01  # smaller weights are dropped, except those of words, which tell what is English
MIN_PRECISION = 0.9
# A threshold must reach `MIN_PRECISION` with this many standard errors to spare.
CONFIDENCE_Z_SCORE = 1.28
PRIOR_EXPONENTS = (0.3, 0.5, 0.7, 0.9, 1.0)


def build_matrix(rows, extract_features):
    """Return the binary feature matrix of `rows`, and the names of its columns."""
    word_lists = (split_words(row["text"], row["marker"]) for row in rows)
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(
        dict.fromkeys(sorted(extract_features(words, find_cues(words))), 1) for words in word_lists
    )
    is_kept = np.asarray(matrix.sum(0)).ravel() >= MIN_FEATURE_COUNT
    return matrix[:, is_kept].tocsr(), vectorizer.get_feature_names_out()[is_kept]


def fit_weights(matrix, targets, sample_weights):
    """Return the weights and biases of a model on features scaled by naive Bayes log ratios."""

    def compute_log_frequencies(is_selected):
        counts = np.asarray(matrix[is_selected].sum(0)).ravel() + 1
        return np.log(counts / counts.sum())

    log_ratios = [
        compute_log_frequencies(targets == target) - compute_log_frequencies(targets != target)
        for target in np.unique(targets)
    ]
    scales = np.abs(log_ratios).max(0)
    regression = LogisticRegression(alpha=REGULARISATION, max_iter=300)
    regression.fit(matrix @ sparse.diags(scales), targets, sample_weights)
    return regression.coef_.T * scales[:, None], regression.intercept_


def find_min_confidence(confidences, is_correct):
    """Return the lowest confidence above which the precision surely reaches `MIN_PRECISION`."""
    order = np.argsort(-confidences)
    counts = np.arange(1, len(order) + 1)
    margins = CONFIDENCE_Z_SCORE * np.sqrt(MIN_PRECISION * (1 - MIN_PRECISION) / counts)
    passing_indexes = np.flatnonzero(
        np.cumsum(is_correct[order]) / counts >= MIN_PRECISION + margins
    )
    # A single label must also be right nine times in ten, not only the labels on average.
    return (
        max(confidences[order[passing_indexes[-1]]], MIN_PRECISION) if len(passing_indexes) else 2
    )


def train_model(rows, generated_rows, field, extract_features):
    """Return the model for `field`. It is calibrated on held-out folds of the real `rows`."""
    matrix, feature_names = build_matrix(rows + generated_rows, extract_features)
    labels, all_targets = np.unique(
        [row[field] for row in rows + generated_rows], return_inverse=True
    )
    targets = all_targets[: len(rows)]
    priors = np.bincount(targets) / len(targets)
    sample_weights = np.r_[1 / (len(labels) * priors[targets]), np.ones(len(generated_rows))]
    # The citations of one sentence share a fold. Generated rows are never held out.
    folds = np.full(len(all_targets), -1)
    folds[: len(rows)] = [zlib.crc32(row["text"][:60].encode()) % FOLD_COUNT for row in rows]
    scores = np.zeros((len(rows), len(labels)))
    for fold in range(FOLD_COUNT):
        is_training = folds != fold
        weights, biases = fit_weights(
            matrix[is_training], all_targets[is_training], sample_weights[is_training]
        )
        scores[~is_training[: len(rows)]] = matrix[~is_training] @ weights + biases
    calibration = LogisticRegression(max_iter=300).fit(scores, targets)
    log_probabilities = calibration.predict_log_proba(scores)

    def compute_macro_f1(offsets):
        return f1_score(targets, (log_probabilities + offsets).argmax(1), average="macro")

    offsets = max(
        (-exponent * np.log(priors) for exponent in PRIOR_EXPONENTS), key=compute_macro_f1
    )
    print(f"{field}: cross-validated macro F1 {100 * compute_macro_f1(offsets):.1f}")
    predictions, min_confidences = (log_probabilities + offsets).argmax(1), []
    for index, label in enumerate(labels):
        confidences = np.exp(log_probabilities[predictions == index, index])
        is_correct = targets[predictions == index] == index
        min_confidences.append(float(find_min_confidence(confidences, is_correct)))
        is_sure = confidences >= min_confidences[-1]
        print(f"  {label}: {is_correct[is_sure].sum()} of {is_sure.sum()} sure ones are correct")
    weights, biases = fit_weights(matrix, all_targets, sample_weights)
    weights, biases = weights @ calibration.coef_.T, calibration.decision_function([biases])[0]
    is_kept = (np.abs(weights).max(1) >= MIN_WEIGHT) | [name.isalpha() for name in feature_names]
    return LinearModel(
        labels.tolist(),
        biases.round(3).tolist(),
        dict(zip(feature_names[is_kept].tolist(), weights[is_kept].round(3).tolist(), strict=True)),
        offsets.round(3).tolist(),
        min_confidences,
    )


def read_rows(file):
    """Return the records of the JSON Lines `file`."""
    return [json.loads(line) for line in file.read_text(encoding="utf-8").split("\n") if line]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--ablation", action="store_true", help="also train without segments")
    options = parser.parse_args()
    polarity_rows = read_rows(options.directory / "athar.jsonl")
    generated_rows = generate_examples(GENERATED_SENTENCE_COUNT)
    train_polarity = partial(train_model, polarity_rows, generated_rows, "polarity")
    function_rows = read_rows(options.directory / "scicite.jsonl")
    models = {
        "function": train_model(function_rows, [], "function", extract_function_features),
        "polarity": train_polarity(extract_polarity_features),
    }
    model_file = Path(__file__).parents[2] / "models" / MODEL_FILE_NAME
    model_file.write_bytes(gzip.compress(msgspec.json.encode(models), mtime=0))
    if options.ablation:
        print("Without discourse segments:")
        train_polarity(partial(extract_polarity_features, use_discourse=False))


if __name__ == "__main__":
    main()

"""Fits the logistic models that classify a line by its text."""

from pathlib import Path
from random import Random

import numpy as np
from scipy.sparse import csr_array

from refld.extraction.bibliography.characters import normalise_line
from refld.extraction.bibliography.line_classifier import (
    WEIGHT_SCALE,
    extract_entry_start_features,
    extract_token_features,
)
from refld.extraction.bibliography.line_tagger import LineLabel
from refld.extraction.bibliography.numbering import parse_marker
from refld.extraction.bibliography.text_buffer import Array
from refld.extraction.bibliography.tokens import TokenisedLines, iter_line_batches
from training.layout.corpora import iter_printed_lists, iter_theses
from training.layout.documents import generate_document
from training.layout.texts import LANGUAGE_WEIGHTS, TextSampler

# The features of all lines, the number of features of each line, and its class.
type Examples = tuple[Array, Array, Array]

_DOCUMENT_COUNT = 2500
_ENTRY_LABELS = (LineLabel.START, LineLabel.CONTINUATION)


def fit_text_models(data_directory: Path, sampler: TextSampler) -> dict[str, Array]:
    """Return the sorted feature keys and the weights of the three models."""
    random = Random(0)
    entry_lines = [
        (_strip_marker(text), index == 0)
        for entries in iter_printed_lists(data_directory)
        for lines in entries
        for index, text in enumerate(lines)
    ]
    other_lines = [
        text
        for name in ("body", "annex", "front", "acknowledgement")
        for text in sampler.zone_lines[name]
        if random.random() < 0.3
    ]
    reference_lines = list(sampler.zone_lines["listBibl"])
    for thesis in iter_theses(data_directory):
        reference_lines += [text for label, text in thesis if label == "ref"]
        other_lines += [text for label, text in thesis if label == "text" and random.random() < 0.3]
    for _ in range(_DOCUMENT_COUNT):
        lines, labels, _ = generate_document(sampler)
        entry_lines += [
            (
                _strip_marker(line.text) if label is LineLabel.START else normalise_line(line.text),
                label is LineLabel.START,
            )
            for line, label in zip(lines, labels, strict=True)
            if label in _ENTRY_LABELS and len(line.text) < 250
        ]
    reference_lines += [text for text, _ in entry_lines[::2]]
    front_lines = list(sampler.zone_lines["front"])
    for sampler.language in LANGUAGE_WEIGHTS:
        other_lines += [
            sampler.sample_sentence()[:80] for _ in range(1200 * (sampler.language != "en"))
        ]
        for name in ("biography", "notice") * 25 * min(LANGUAGE_WEIGHTS[sampler.language], 15):
            text = sampler.sample_phrase(name)
            front_lines += [text[start : start + 70] for start in range(0, len(text), 70)]
    models = [
        fit_model(_build_token_examples(reference_lines, other_lines), 80, 20),
        fit_model(_build_token_examples(front_lines, reference_lines[::3]), 60, 20),
    ]
    start_model = fit_model(_build_start_examples(entry_lines), 15, 3)
    line_keys, start_keys = sorted(models[0] | models[1]), sorted(start_model)
    return {
        "line_keys": np.array(line_keys, np.uint64),
        "line_weights": np.array([[m.get(key, 0) for key in line_keys] for m in models], np.int16),
        "start_keys": np.array(start_keys, np.uint64),
        "start_weights": np.array([start_model[key] for key in start_keys], np.int16),
    }


def _strip_marker(text: str) -> str:
    marker = parse_marker(text)
    return normalise_line(text[marker.length if marker else 0 :]) or "."


def _build_token_examples(positives: list[str], negatives: list[str]) -> Examples:
    features, counts = [], []
    texts = list(map(normalise_line, positives + negatives))
    for batch in iter_line_batches(len(texts)):
        tokens = TokenisedLines(texts[batch])
        features.append(extract_token_features(tokens).T.ravel())
        counts.append(2 * np.diff(tokens.line_bounds))
    classes = np.repeat([1, 0], [len(positives), len(negatives)])
    return np.concatenate(features), np.concatenate(counts), classes


def _build_start_examples(entry_lines: list[tuple[str, bool]]) -> Examples:
    texts, classes = zip(*entry_lines, strict=True)
    blocks = []
    for batch in iter_line_batches(len(texts) - 1):
        lines = texts[batch.start : batch.stop + 1]
        features = extract_entry_start_features(TokenisedLines(lines), np.arange(len(lines)) - 1)
        blocks.append(features.T[1:])
    features = np.concatenate(blocks)
    return features.ravel(), np.full(len(features), features.shape[1]), np.array(classes[1:])


def fit_model(examples: Examples, min_count: int, penalty: float) -> dict[int, int]:
    """Fit a logistic regression by Adam, and print its accuracy on every tenth block."""
    features, feature_counts, expected = examples
    keys, columns, counts = np.unique(features, return_inverse=True, return_counts=True)
    matrix = csr_array((np.ones(len(columns)), columns, np.append(0, feature_counts.cumsum())))
    matrix, keys = matrix[:, counts >= min_count], keys[counts >= min_count]
    is_held_out = np.arange(len(expected)) // 200 % 10 == 0
    weights, mean, variance = np.zeros((3, len(keys)))
    for step in range(1, 161):
        log_odds = matrix @ weights
        error = (0.5 + 0.5 * np.tanh(log_odds / 2) - expected) * ~is_held_out
        gradient = matrix.T @ error + penalty * weights
        mean, variance = 0.8 * mean + 0.2 * gradient, 0.95 * variance + 0.05 * gradient**2
        weights -= 0.15 * (1 - step / 170) * mean / (np.sqrt(variance / (1 - 0.95**step)) + 1e-6)
    accuracy = ((log_odds > 0) == expected)[is_held_out].mean()
    print(f"{len(expected)} lines, {len(keys)} features, held-out accuracy {accuracy:.1%}")
    rounded = zip(keys.tolist(), (weights * WEIGHT_SCALE).round().tolist(), strict=True)
    return {key: int(weight) for key, weight in rounded if abs(weight) >= 0.1 * WEIGHT_SCALE}

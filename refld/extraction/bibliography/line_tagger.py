"""A conditional random field that labels lines, with scores from a convolutional network.

`training/layout/network.py` fits the weights.
"""

from collections.abc import Mapping
from enum import IntEnum
from functools import cache
from importlib.resources import files

import numpy as np

from refld.extraction.bibliography.text_buffer import Array


class LineLabel(IntEnum):
    """The role of a line in a document."""

    OUTSIDE = 0
    HEADING = 1
    START = 2  # the first line of an entry
    CONTINUATION = 3
    BETWEEN_ENTRIES = 4  # a subheading, caption, footnote or running header in a list
    WITHIN_ENTRY = 5  # the same, where an entry continues after it
    AUTHOR = 6  # the names above several works that are listed by year


# The labels that may follow each label, as one digit for each.
_SUCCESSORS = ("0126", "1246", "0123456", "0123456", "1246", "35", "26")
TRANSITIONS = np.array(
    [(label, int(digit)) for label, row in enumerate(_SUCCESSORS) for digit in row]
)
DILATIONS = (1, 1, 2, 4, 8)
PADDING = 8  # rows of zeros before and after a document


def compute_activations(features: Array, weights: Mapping[str, Array]) -> list[Array]:
    """Return the output of each layer for `features`; the last has a score for each transition."""
    activations = [np.maximum(features @ weights["input"] + weights["input_bias"], 0)]
    for layer, dilation in enumerate(DILATIONS):
        hidden, kernel = activations[-1], weights[f"kernel{layer}"]
        update = hidden @ kernel[1]
        update += weights[f"bias{layer}"]
        update[dilation:] += hidden[:-dilation] @ kernel[0]
        update[:-dilation] += hidden[dilation:] @ kernel[2]
        update += hidden
        activations.append(np.maximum(update, hidden, out=update))  # hidden + ReLU(update)
    return [*activations, activations[-1] @ weights["output"] + weights["output_bias"]]


@cache
def _load_networks() -> list[dict[str, Array]]:
    """Return the weights of each network; their mean score varies less than one network's."""
    with (files("refld.models") / "lists.npz").open("rb") as file, np.load(file) as arrays:
        stacks = {name: array.astype(np.float32) for name, array in arrays.items()}
    return [dict(zip(stacks, layers, strict=True)) for layers in zip(*stacks.values(), strict=True)]


def tag_lines(features: Array, is_start: Array, *, is_list: bool = False) -> list[LineLabel]:
    """Return the most probable labels for the rows of `features`.

    The lines in the mask `is_start` start an entry. With `is_list`, no line is outside a list.
    """
    padded_features = np.zeros((len(features) + 2 * PADDING, features.shape[1]), np.float32)
    padded_features[PADDING:-PADDING] = features
    scores = np.add.reduce(
        [compute_activations(padded_features, weights)[-1] for weights in _load_networks()]
    )[PADDING : 1 - PADDING]
    # Indexed by previous label, label and line. The last line leaves the document.
    matrices = np.full((len(LineLabel), len(LineLabel), len(scores)), -np.inf, np.float32)
    matrices[TRANSITIONS[:, 0], TRANSITIONS[:, 1]] = (scores - scores.max(1, keepdims=True)).T
    is_other_label = np.arange(len(LineLabel)) != LineLabel.START.value
    matrices[:, :, :-1][:, is_other_label[:, None] & is_start] = -np.inf
    if is_list:
        matrices[:, LineLabel.OUTSIDE, :-1] = -np.inf
    return list(map(list(LineLabel).__getitem__, find_best_path(matrices)[1:-1].tolist()))


def find_best_path(matrices: Array) -> Array:
    """Return the states of the best path from state 0 through `matrices` to state 0.

    `matrices[i, j, k]` is the score from state `i` to state `j` in step `k`. Merging pairs of steps
    takes a logarithmic number of array operations, where the Viterbi algorithm takes one per step.
    """
    step_count = matrices.shape[2]
    path = np.zeros(step_count + 1, int)
    if step_count == 1:
        return path
    first, second = matrices[..., : step_count - 1 : 2].copy(), matrices[..., 1::2].copy()
    merged = (first[:, :, None] + second).max(1)
    outer_path = find_best_path(np.concatenate([merged, matrices[..., step_count // 2 * 2 :]], 2))
    path[::2] = outer_path[: step_count // 2 + 1]
    # Between the known states around each pair of steps, choose the best middle state.
    pairs = np.arange(step_count // 2)
    path[1:-1:2] = (first[path[:-2:2], :, pairs] + second[:, path[2::2], pairs].T).argmax(1)
    return path

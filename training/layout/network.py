"""Fits the line tagger by the conditional likelihood of all label sequences that a mask allows."""

import numpy as np

from refld.extraction.bibliography.line_tagger import (
    DILATIONS,
    TRANSITIONS,
    LineLabel,
    compute_activations,
)
from refld.extraction.bibliography.text_buffer import Array

_HIDDEN_SIZE = 56
_BATCH_LINE_COUNT = 2048
_CHAIN_LENGTH = 64  # a batch is cut into chains of this length for the forward-backward pass
_SEGMENT_LENGTH = 128
_LEARNING_RATE = 0.004
_WEIGHT_DECAY = 0.05
_FEATURE_DROPOUT = 0.04


def fit_network(
    features: Array, allowed_labels: Array, epoch_count: int, seed: int = 0
) -> dict[str, Array]:
    """Return the weights for `features`, given a row of allowed labels for each line."""
    random = np.random.default_rng(seed)
    shapes = {
        "input": (features.shape[1], _HIDDEN_SIZE),
        "output": (_HIDDEN_SIZE, len(TRANSITIONS)),
    }
    shapes |= {f"kernel{layer}": (3, _HIDDEN_SIZE, _HIDDEN_SIZE) for layer in range(len(DILATIONS))}
    weights = {
        name: random.normal(0, 0.12 if name == "input" else 0.03, shape)
        for name, shape in shapes.items()
    }
    weights |= {"input_bias": np.zeros(_HIDDEN_SIZE), "output_bias": np.zeros(len(TRANSITIONS))}
    weights |= {f"bias{layer}": np.zeros(_HIDDEN_SIZE) for layer in range(len(DILATIONS))}
    weights = {name: array.astype(np.float32) for name, array in weights.items()}
    moments = {name: np.zeros((2, *array.shape), np.float32) for name, array in weights.items()}
    step_count, losses = epoch_count * len(features) // _BATCH_LINE_COUNT, []
    for step in range(1, step_count + 1):
        starts = random.integers(
            len(features) - _SEGMENT_LENGTH, size=_BATCH_LINE_COUNT // _SEGMENT_LENGTH
        )
        rows = starts[:, None] + np.arange(_SEGMENT_LENGTH)
        is_kept = random.random((len(starts), 1, features.shape[1])) > _FEATURE_DROPOUT
        batch = (features[rows].astype(np.float32) * is_kept).reshape(_BATCH_LINE_COUNT, -1)
        activations = compute_activations(batch, weights)
        loss, score_gradient = _compute_loss(activations[-1], allowed_labels[rows.ravel()])
        rate = _LEARNING_RATE * min(step / 100, 1.02 - step / step_count)
        for name, gradient in _backpropagate(batch, activations, score_gradient, weights).items():
            mean, variance = moments[name]
            mean += 0.1 * (gradient - mean)
            variance += 0.01 * (gradient**2 - variance)
            update = mean / (np.sqrt(variance / (1 - 0.99**step)) + 1e-8)
            weights[name] -= rate * (update + _WEIGHT_DECAY * weights[name])
        losses.append(loss)
        if step % (step_count // 5) == 0:
            print(f"step {step}: loss {np.mean(losses[-200:]):.4f} per line", flush=True)
    return weights


def _compute_loss(scores: Array, allowed_labels: Array) -> tuple[float, Array]:
    """Return the negative log likelihood per line, and its gradient for `scores`."""
    label_count, chain_count = len(LineLabel), len(scores) // _CHAIN_LENGTH
    sources, targets = TRANSITIONS.T
    potentials = np.exp(np.maximum(scores - scores.max(1, keepdims=True), -30))
    # The first half of the chains is unconstrained. No label is impossible, as a few are wrong.
    potentials = np.concatenate(
        [potentials, potentials * (allowed_labels[:, targets] + np.float32(1e-9))]
    )
    potentials = (
        potentials.reshape(2 * chain_count, _CHAIN_LENGTH, -1).transpose(1, 0, 2).astype(float)
    )
    from_source, to_target = np.eye(label_count)[sources], np.eye(label_count)[targets]
    forward = np.ones((_CHAIN_LENGTH + 1, 2 * chain_count, label_count))
    backward, totals = np.ones_like(forward), np.ones((_CHAIN_LENGTH, 2 * chain_count, 1))
    for index in range(_CHAIN_LENGTH):
        values = (forward[index][:, sources] * potentials[index]) @ to_target
        totals[index] = values.sum(1, keepdims=True)
        forward[index + 1] = values / totals[index]
    for index in reversed(range(_CHAIN_LENGTH)):
        backward[index] = (
            (backward[index + 1][:, targets] * potentials[index]) @ from_source / totals[index]
        )
    marginals = forward[:-1][..., sources] * potentials * backward[1:][..., targets] / totals
    # The first line of a chain has no known predecessor, so it is not trained on.
    marginals[0] = 0
    free, constrained = marginals.transpose(1, 0, 2).reshape(2, len(scores), -1)
    log_totals = np.log(totals).sum((0, 2)).reshape(2, -1).sum(1)
    return (log_totals[0] - log_totals[1]) / len(scores), (
        (free - constrained) / len(scores)
    ).astype(np.float32)


def _backpropagate(
    features: Array, activations: list[Array], gradient: Array, weights: dict[str, Array]
) -> dict[str, Array]:
    gradients = {"output": activations[-2].T @ gradient, "output_bias": gradient.sum(0)}
    gradient = gradient @ weights["output"].T
    for layer, dilation in reversed(list(enumerate(DILATIONS))):
        hidden, kernel = activations[layer], weights[f"kernel{layer}"]
        update = gradient * (activations[layer + 1] > hidden)
        gradients[f"bias{layer}"] = update.sum(0)
        gradients[f"kernel{layer}"] = np.array(
            [
                hidden[:-dilation].T @ update[dilation:],
                hidden.T @ update,
                hidden[dilation:].T @ update[:-dilation],
            ]
        )
        gradient += update @ kernel[1].T
        gradient[:-dilation] += update[dilation:] @ kernel[0].T
        gradient[dilation:] += update[:-dilation] @ kernel[2].T
    gradient *= activations[0] > 0
    return gradients | {"input": features.T @ gradient, "input_bias": gradient.sum(0)}

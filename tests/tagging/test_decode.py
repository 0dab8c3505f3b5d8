from itertools import product
from random import Random

import numpy as np
import pycrfsuite
import pytest
from support.tagged_references import make_custom_style_references, parse_tagged_reference

from refld.extraction.tagging.batch_tokens import tokenise_texts
from refld.extraction.tagging.crfsuite_training import read_crfsuite_weights, train_crfsuite_model
from refld.extraction.tagging.decode import compute_marginals, decode_paths, run_viterbi
from refld.extraction.tagging.feature_templates import FEATURE_COUNT
from refld.extraction.tagging.features import FeatureEncoder
from refld.extraction.tagging.model import WEIGHT_SCALE, CrfModel
from refld.extraction.tagging.states import STATE_NAMES, convert_spans_to_states
from training.noise import add_noise

ARTICLE_TEMPLATE = (
    "{{author:Roe, A.}} ({{date:19{0}}}). {{title:Tides}}. {{journal:Sea}} {{volume:{0}}}."
)


def list_attributes(encoded):
    attributes = [list(map(str, features)) for features in encoded.features.T.tolist()]
    batch = encoded.batch
    return [
        attributes[first : last + 1]
        for first, last in zip(batch.first_indexes, batch.last_indexes, strict=True)
    ]


def test_decode_paths_matches_crfsuite(tagger, tmp_path):
    examples = make_custom_style_references(12) + [
        parse_tagged_reference(ARTICLE_TEMPLATE.format(index)) for index in range(10, 22)
    ]
    encoder, path = FeatureEncoder(tagger.model.lexicon), tmp_path / "model.crfsuite"
    training_attributes = list_attributes(
        encoder.encode_references(tokenise_texts([example.text for example in examples]))
    )
    states = [convert_spans_to_states(example.text, example.spans) for example in examples]
    # Every state must occur: our decoder gives probability to states unknown to CRFsuite.
    sequences = [
        *zip(training_attributes, states, strict=True),
        ([["0"]] * len(STATE_NAMES), range(len(STATE_NAMES))),
    ]
    train_crfsuite_model(sequences, path, "lbfgs", {"max_iterations": 30})

    random = Random(0)
    texts = [add_noise(example, random).text for example in examples * 3]
    texts += [" ".join(random.choices(text.split(), k=4)) + " x" for text in texts]
    encoded = encoder.encode_references(tokenise_texts(texts))
    model = CrfModel(tagger.model.lexicon, read_crfsuite_weights(path))
    paths = decode_paths(
        model.compute_state_scores(encoded.features), model.transitions, encoded.batch.lengths
    )
    # covers both decoding branches
    assert paths.probabilities.min() < 0.5 < paths.probabilities.max()

    match_count = 0
    with pycrfsuite.Tagger().open(str(path)) as crfsuite_tagger:
        for index, (attributes, first) in enumerate(
            zip(list_attributes(encoded), encoded.batch.first_indexes, strict=True)
        ):
            crfsuite_states, decoded_states = (
                crfsuite_tagger.tag(attributes),
                list(map(str, paths.states[first : first + len(attributes)])),
            )
            match_count += decoded_states == crfsuite_states
            # Our weights are rounded to 1/256, so the paths can differ only in a near tie.
            assert crfsuite_tagger.probability(decoded_states) == pytest.approx(
                crfsuite_tagger.probability(crfsuite_states), rel=0.03
            )
            assert paths.probabilities[index] == pytest.approx(
                crfsuite_tagger.probability(decoded_states), abs=0.03
            )
            assert paths.marginals[first] == pytest.approx(
                crfsuite_tagger.marginal(decoded_states[0], 0), abs=0.03
            )
    assert match_count >= 0.95 * len(texts)


@pytest.mark.parametrize("seed", range(5))
def test_decode_paths_matches_brute_force(seed):
    random = np.random.default_rng(seed)
    lengths = np.array([1, 9, 3, 9, 2])
    scores = random.integers(-600, 600, (lengths.sum(), 2))
    transitions = random.integers(-400, 400, (2, 2))
    paths = decode_paths(scores, transitions, lengths)
    for index, (end, length) in enumerate(zip(lengths.cumsum(), lengths, strict=True)):
        all_paths = np.array(list(product(range(2), repeat=length)))
        totals = scores[np.arange(end - length, end), all_paths].sum(axis=1)
        totals += transitions[all_paths[:, :-1], all_paths[:, 1:]].sum(axis=1)
        probabilities = np.exp(totals / WEIGHT_SCALE) / np.exp(totals / WEIGHT_SCALE).sum()
        best_path = all_paths[totals.argmax()]
        assert paths.states[end - length : end].tolist() == best_path.tolist()
        assert paths.probabilities[index] == pytest.approx(probabilities.max())
        assert paths.marginals[end - length : end] == pytest.approx(
            probabilities @ (all_paths == best_path)
        )


@pytest.mark.parametrize("seed", range(5))
def test_decode_paths_matches_full_viterbi(seed):
    random = np.random.default_rng(seed)
    lengths = random.integers(1, 30, 200)
    scores = random.integers(-8, 8, (lengths.sum(), 6)) * WEIGHT_SCALE  # coarse, to produce ties
    transitions = random.integers(-2, 3, (6, 6)) * WEIGHT_SCALE
    best_path = run_viterbi(scores, transitions, lengths).tolist()
    assert decode_paths(scores, transitions, lengths, search=False).states.tolist() != best_path
    assert decode_paths(scores, transitions, lengths).states.tolist() == best_path


@pytest.mark.parametrize("offset", [-60, 0, 60])
def test_compute_marginals_matches_log_space_on_long_references(offset):
    random = np.random.default_rng(0)
    scores = random.integers(-3000, 3000, (400, 5)) + offset * WEIGHT_SCALE
    transitions = random.integers(-1000, 2000, (5, 5))
    forward, backward = np.zeros((2, *scores.shape))
    for index in range(1, len(scores)):
        forward[index] = np.logaddexp.reduce(
            forward[index - 1] + (scores[index - 1] + transitions.T) / WEIGHT_SCALE, axis=1
        )
        backward[-index - 1] = np.logaddexp.reduce(
            backward[-index] + (scores[-index] + transitions) / WEIGHT_SCALE, axis=1
        )
    log_weights = forward + backward + scores / WEIGHT_SCALE
    expected = np.exp(log_weights - np.logaddexp.reduce(log_weights, axis=1, keepdims=True))
    marginals = compute_marginals(scores, transitions, np.array([len(scores)]))
    assert marginals == pytest.approx(expected, abs=1e-8)


def test_feature_encoder_gives_templates_disjoint_ranges(tagger):
    texts = [example.text for example in make_custom_style_references(5)] + [
        "See ibid. (“the” 1999), p. 4 in: X “y”"
    ]
    features = (
        FeatureEncoder(tagger.model.lexicon).encode_references(tokenise_texts(texts)).features
    )
    categorical_features = features[features.min(axis=1) >= FEATURE_COUNT // 2]
    assert len(categorical_features) > 1
    assert (categorical_features.max(axis=1)[:-1] < categorical_features.min(axis=1)[1:]).all()
    assert features.min() >= 0
    assert features.max() < FEATURE_COUNT

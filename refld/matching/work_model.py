"""The trained weights of the evidence about two works.

A candidate can be wrong in three ways, and a logistic regression weighs a match against each. The
odds against a match are the sum of the three, so a perfect title cannot offset another year and
venue, nor the reverse. `training/matching/train_works.py` writes the models.
"""

from collections.abc import Iterable
from functools import cache
from math import exp, log
from typing import NamedTuple

import numpy as np

from refld.matching.match_record import MatchEvidence
from refld.matching.pair_model import load_pair_model

# These may only raise the probability of a match.
SUPPORTING_FEATURES = (
    *("same_title", "shared_title_words", "inexact_title_at_same_page"),
    *("shared_authors", "same_first_author"),
    *("shared_given_name", "same_year", "same_volume", "same_page", "same_page_one"),
    *("same_venue", "same_track", "same_type", "same_last_page", "in_press"),
)
# These may only lower it.
OPPOSING_FEATURES = (
    *("title_distance", "missing_title_letters", "unlisted_title_words", "uncited_title_words"),
    *("reworded_title", "replaced_word", "unpaired_number", "notice", "no_shared_author"),
    *("unlisted_authors", "uncited_authors", "adjacent_year", "adjacent_edition", "other_year"),
    *("other_volume", "other_page", "other_page_one", "other_issue", "other_venue"),
    *("unlisted_track", "uncited_track", "other_type", "other_type_in_same_venue"),
    *("other_inferred_type", "unpublished_type", "title_without_subtitle"),
    *("no_title", "unlisted_phrase", "uncited_phrase", "short_title", "unexplained_acronym"),
)
FEATURE_NAMES = SUPPORTING_FEATURES + OPPOSING_FEATURES


class LogOdds(NamedTuple):
    """The log-odds of a match against each kind of wrong candidate. Each has a model file."""

    other_work: float  # by the same authors, in the same issue, or on the same topic
    similar_title: float  # a sequel, a companion paper, an erratum or a namesake
    other_version: float  # the preprint, report, poster, conference or journal version

    def combine_odds(self) -> float:
        """Return the log-odds of a match against all three."""
        lowest = min(self)
        return lowest - log(sum([exp(lowest - value) for value in self]))


def get_model_name(alternative: str) -> str:
    """Return the name of the model for `alternative`, a field of `LogOdds`."""
    return f"works-{alternative.replace('_', '-')}"


def compute_log_odds(evidence: Iterable[MatchEvidence]) -> LogOdds:
    """Return the log-odds for `evidence`. With so few features, this is faster than NumPy."""
    (first, second, third), weights = _load_weights()
    for feature, _, value in evidence:
        first_weight, second_weight, third_weight = weights[feature]
        first += first_weight * value
        second += second_weight * value
        third += third_weight * value
    return LogOdds(first, second, third)


@cache
def _load_weights() -> tuple[list[float], dict[str, list[float]]]:
    """Return the bias of each model, and each feature's weight in each model."""
    count = len(FEATURE_NAMES)
    models = [load_pair_model(get_model_name(name), FEATURE_NAMES) for name in LogOdds._fields]
    outputs = np.array([model.compute_log_odds(np.eye(count + 1, count)) for model in models]).T
    biases = outputs[-1]
    return biases.tolist(), dict(zip(FEATURE_NAMES, (outputs[:-1] - biases).tolist(), strict=True))

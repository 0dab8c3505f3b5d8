"""The probability that two profiles are one person, and the reasons for it."""

import numpy as np

from refld.matching.pair_model import Describer, FloatArray, PairModel, Reason, load_pair_model
from refld.matching.person_features import PersonFeatures
from refld.matching.person_frequencies import MIN_COMMON_NAMESAKE_COUNT

MODEL_NAME = "people"
# The training data has neither affiliations nor citations, so these log-odds are set by hand.
FIXED_WEIGHTS = {"same_affiliation": 2.5, "self_citation": 4.0}
# Large clusters of one field overlap by chance, and the training data has few such namesakes.
_SIZE_PENALTY = 0.15
_MAX_LOG_ODDS = 20  # so that no probability is rounded to 1
_FULL_NAME_DIVISOR = 20_000  # turns `full_name_frequency` into a number of namesakes
_MIN_SIMILAR_TOPIC = 0.1
_MIN_SIMILAR_VENUE = 0.5
_RARE_FIRST_NAME_COUNT = 20
_FEW_TEAM_COUNT = 3


def load_person_model() -> PairModel:
    return load_pair_model(MODEL_NAME, PersonFeatures._fields)


def compute_match_probabilities(model: PairModel, features: FloatArray) -> FloatArray:
    """Return the probability of a match for each row of `PersonFeatures` in `features`."""
    log_odds = model.compute_log_odds(features) - _compute_size_penalties(features)
    return 1 / (1 + np.exp(-log_odds.clip(-_MAX_LOG_ODDS, _MAX_LOG_ODDS)))


def list_match_reasons(features: PersonFeatures) -> list[Reason]:
    """Return the reasons for and against a match, the strongest first."""
    row = np.array(features, float)
    reasons = load_person_model().list_reasons(row, _build_describers(features))
    if penalty := round(float(_compute_size_penalties(row[None])[0]), 1):
        reasons.append(Reason(-penalty, "both have several works, and the name is ambiguous"))
    return sorted(reasons, key=lambda reason: -abs(reason.weight))


def _compute_size_penalties(features: FloatArray) -> FloatArray:
    """Return log-odds that grow with the smaller cluster and with the ambiguity of the name."""
    pair = PersonFeatures(*features.T)
    namesake_counts = np.where(
        pair.spelled_side_count == 2,
        np.fmin(pair.namesake_frequency, pair.full_name_frequency / _FULL_NAME_DIVISOR),
        pair.namesake_frequency + pair.rival_name_count,
    )
    penalties: FloatArray = np.log1p(namesake_counts) * np.log(pair.min_mention_count)
    return _SIZE_PENALTY * penalties


def _build_describers(pair: PersonFeatures) -> dict[str, Describer]:
    """Features that measure one thing share a description, so that their weights are summed."""
    is_common = pair.namesake_frequency >= MIN_COMMON_NAMESAKE_COUNT
    is_similar_venue = pair.same_venue or pair.venue_similarity >= _MIN_SIMILAR_VENUE
    descriptions = {
        ("family_similarity",): "the same family name"
        if pair.family_similarity == 1
        else "the family names differ in spelling or in a part",
        ("given_similarity", "spelled_side_count"): _describe_given_names(pair),
        ("same_middle_count",): "the same middle initial" if pair.same_middle_count > 0 else None,
        ("extra_middle_count",): "only one has a middle name" if pair.extra_middle_count else None,
        ("family_frequency", "namesake_frequency"): "a common name"
        if is_common
        else "an uncommon name",
        ("first_name_frequency",): "a rare given name"
        if pair.first_name_frequency < _RARE_FIRST_NAME_COUNT
        else "a common given name",
        (
            *("coauthor_count", "coauthor_weight", "coauthor_share"),
            *("coauthor_weight_per_pair", "coauthor_weight_per_work"),
        ): f"{_format_count(pair.coauthor_count, 'co-author')} in common",
        ("topic_similarity", "topic_weight"): "titles on similar topics"
        if pair.topic_similarity >= _MIN_SIMILAR_TOPIC
        else "titles with few words in common",
        ("venue_similarity", "same_venue"): "the same or similar venues"
        if is_similar_venue
        else "different venues",
        ("year_gap",): f"published {_format_count(pair.year_gap, 'year')} apart"
        if pair.year_gap
        else "published in the same years",
        ("block_size", "block_team_count", "block_share"): "few teams have an author of this name"
        if pair.block_team_count <= _FEW_TEAM_COUNT
        else "many teams have an author of this name",
        ("rival_name_count", "rival_name_share"): "the initial also stands for other names here"
        if pair.rival_name_count
        else "the initial stands for no other name here",
        ("same_affiliation",): "the same affiliation",
        ("self_citation",): "cited by, or in a paper by, an author of this name",
    }
    return {
        name: _build_constant_describer(text)
        for names, text in descriptions.items()
        for name in names
    }


def _build_constant_describer(text: str | None) -> Describer:
    return lambda _: text


def _describe_given_names(pair: PersonFeatures) -> str:
    if np.isnan(pair.given_similarity):
        return "only the initial can be compared"
    return "the same given name" if pair.given_similarity == 1 else "variants of one given name"


def _format_count(count: float, noun: str) -> str:
    return f"{int(count) or 'no'} {noun}{'s' if count > 1 else ''}"

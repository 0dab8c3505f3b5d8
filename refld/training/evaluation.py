"""Precision, recall and F1 of labelled fields."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from refld.extraction.tagging.field_keywords import PAGE_UNITS
from refld.extraction.tagging.spans import append_field_spans
from refld.extraction.tagging.tokens import find_token_offsets, split_tokens_and_gaps
from refld.records.references import Span, TaggedReference

# Most corpora use only the coarse label; the fine label then does not count as an error.
_COARSE_LABEL_BY_FINE_LABEL = {
    **dict.fromkeys(("conference", "workshop"), "booktitle"),
    **dict.fromkeys(("doi", "arxiv", "pmid", "isbn"), "identifier"),
}


@dataclass
class MatchCounts:
    """Counts of correct, predicted and expected items."""

    correct_count: int = 0
    predicted_count: int = 0
    expected_count: int = 0

    def add_counts(self, correct_count: int, predicted_count: int, expected_count: int) -> None:
        """Add `correct_count`, `predicted_count` and `expected_count` to the totals."""
        self.correct_count += correct_count
        self.predicted_count += predicted_count
        self.expected_count += expected_count

    @property
    def precision(self) -> float:
        """The precision, in per cent."""
        return 100 * self.correct_count / (self.predicted_count or 1)

    @property
    def recall(self) -> float:
        """The recall, in per cent."""
        return 100 * self.correct_count / (self.expected_count or 1)

    @property
    def f1(self) -> float:
        """The F1 score, in per cent."""
        return 200 * self.correct_count / (self.predicted_count + self.expected_count or 1)


@dataclass
class EvaluationScores:
    """Counts by label, with totals under "all". A field is correct if all its tokens are."""

    token_counts: dict[str, MatchCounts] = field(default_factory=lambda: defaultdict(MatchCounts))
    field_counts: dict[str, MatchCounts] = field(default_factory=lambda: defaultdict(MatchCounts))
    exact_matches: list[bool] = field(default_factory=list)  # for each reference


def evaluate_predictions(
    gold: Sequence[TaggedReference], predictions: Sequence[TaggedReference]
) -> EvaluationScores:
    """Score `predictions` against `gold` pairwise, ignoring keywords and punctuation."""
    gold_labels = {span.label for reference in gold for span in reference.spans}
    label_mapping = {
        fine: coarse
        for fine, coarse in _COARSE_LABEL_BY_FINE_LABEL.items()
        if fine not in gold_labels
    }
    scores = EvaluationScores()
    for gold_reference, prediction in zip(gold, predictions, strict=True):
        expected, predicted = (
            _count_tokens_by_label(gold_reference, label_mapping),
            _count_tokens_by_label(prediction, label_mapping),
        )
        scores.exact_matches.append(expected == predicted)
        for label in expected.keys() | predicted.keys():
            expected_tokens, predicted_tokens = (
                expected.get(label, Counter()),
                predicted.get(label, Counter()),
            )
            for name in (label, "all"):
                scores.token_counts[name].add_counts(
                    (expected_tokens & predicted_tokens).total(),
                    predicted_tokens.total(),
                    expected_tokens.total(),
                )
                scores.field_counts[name].add_counts(
                    expected_tokens == predicted_tokens,
                    bool(predicted_tokens),
                    bool(expected_tokens),
                )
    return scores


def _count_tokens_by_label(
    reference: TaggedReference, label_mapping: dict[str, str]
) -> dict[str, Counter[str]]:
    tokens_by_label: dict[str, Counter[str]] = defaultdict(Counter)
    for span in reference.spans:
        value = reference.text[span.start : span.end]
        trimmed: list[Span] = []
        if span.label != "etal" and (token_offsets := find_token_offsets(value)):
            append_field_spans(
                trimmed, value, token_offsets[0][0], token_offsets[-1][1], span.label, 1.0
            )
        for part in trimmed:
            ignored = PAGE_UNITS if part.label == "pages" else ()
            tokens = [
                token
                for token in split_tokens_and_gaps(value[part.start : part.end])[1::2]
                if token.lower() not in ignored
            ]
            if tokens and part.label != "etal":
                tokens_by_label[label_mapping.get(span.label, span.label)].update(tokens)
    return tokens_by_label

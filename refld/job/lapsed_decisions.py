"""Warns of the decisions that no longer apply after an upgrade or a change of model.

A decision names references by their text, and another release may delimit a citation so differently
that `review/carry_over.py` finds no successor, or several.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from pathlib import Path

from refld.records.dataset import Dataset
from refld.review import decision_types as types
from refld.review.keys import build_reference_key, format_checksum_alias, format_metadata_alias
from refld.review.log import find_line_numbers


def describe_lapsed_decisions(
    decisions: Sequence[types.Decision],
    applied_edits: Collection[types.Decision],
    file: Path,
    dataset: Dataset,
) -> list[str]:
    """Return a warning if any of `decisions` from `file` names no reference in `dataset`.

    `applied_edits` are the splits, joins and drops that matched. The warning has line numbers and
    no text, because a decision may quote a withheld paper.
    """
    dropped_texts = [each.text for each in applied_edits if isinstance(each, types.DropDecision)]
    keys = set(map(build_reference_key, chain(_iter_texts(dataset), dropped_texts)))
    lapsed_decisions = {
        each for each in decisions if each not in applied_edits and not _is_applicable(each, keys)
    }
    if not (line_numbers := lapsed_decisions and find_line_numbers(file, lapsed_decisions)):
        return []
    return [
        f"{file}: the papers were extracted again, and no reference is clearly that of the "
        f"decision on line {', '.join(map(str, line_numbers))}; decide again if it is still needed"
    ]


def _iter_texts(dataset: Dataset) -> Iterator[str]:
    """Yield every text by which a decision can name a reference or a paper of `dataset`."""
    for citing_paper in dataset.iter_papers():
        paper = citing_paper.paper
        yield format_checksum_alias(paper.content_id or "")
        yield format_metadata_alias(paper.work)
        for reference in paper.references:
            yield reference.text
            yield from reference.former_texts


def _is_applicable(decision: types.Decision, keys: Collection[str]) -> bool:
    def count_matches(texts: Sequence[str]) -> int:
        return sum(build_reference_key(text) in keys for text in texts)

    match decision:
        case types.RelabelDecision():
            return count_matches([decision.text]) > 0
        case types.AcceptLinkDecision() | types.RejectLinkDecision() | types.EditDecision():
            return count_matches(decision.texts) > 0
        case types.MergeDecision():
            return count_matches(decision.texts) > 1
        case types.SeparateDecision():
            return count_matches(decision.texts) > 0 and count_matches(decision.others) > 0
        case types.SplitDecision() | types.DropDecision():
            return False
        case _:
            return True  # the others name entities

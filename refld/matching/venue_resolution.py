"""Clusters the names of venues into journals and conference series."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from msgspec.structs import replace

from refld.matching.pair_model import FloatArray, IndexArray
from refld.matching.resolver import Constraints, Linkage, Resolution, ScoredPair, resolve_mentions
from refld.matching.venue_parsing import VenueName
from refld.matching.venue_scorer import (
    build_name_keys,
    find_group_contradiction,
    score_name_pairs,
)
from refld.util.union_find import group_indices

MIN_PROBABILITY = 0.6
MIN_DUPLICATE_PROBABILITY = 0.2  # for a curator's review
_MAX_NEIGHBOUR_COUNT = 20
_MIN_ACRONYM_SHARE = 0.7  # of the works that print an acronym, for one series to own it
_AMBIGUOUS_PROBABILITY = 0.5
_MIN_OWN_RATIO = 3  # of the works of a series alone to those of its joint meetings
# One sure pair joins two clusters, however much their other names differ.
_PASSES: tuple[tuple[float, Linkage], ...] = ((0.9, "single"), (MIN_PROBABILITY, "scored-average"))


class CountedName(NamedTuple):
    name: VenueName
    initials: tuple[str, ...]
    work_count: int


def build_connection_keys(name: VenueName, initials: Iterable[str]) -> list[str]:
    """Return keys of which `name` shares one with each name that can affect its cluster."""
    # The initials of journals would connect most of them, so only long ones are used.
    initials = [each for each in initials if name.category == "event" or len(each) > 3]
    return [*build_name_keys(name), *name.acronyms, *initials, *filter(None, [name.identity])]


def resolve_names(entries: Sequence[CountedName]) -> Resolution:
    """Return the journal or series of each of `entries`, which are sorted and distinct."""
    names = [entry.name for entry in entries]
    blocks, identities = defaultdict(list), defaultdict(list)
    for index, name in enumerate(names):
        for key in (*build_name_keys(name), *name.acronyms) if name.words else ():
            blocks[key].append(index)
        if name.identity:
            identities[name.identity].append(index)

    scores: FloatArray | None = None

    def score_pairs(first: IndexArray, second: IndexArray) -> FloatArray:
        nonlocal scores  # both passes have the same pairs
        if scores is None:
            pairs = list(zip(first.tolist(), second.tolist(), strict=True))
            scores = score_name_pairs((names[one], names[other]) for one, other in pairs)
            _lower_ambiguous_scores(names, pairs, scores)
        return scores

    def can_merge(first: list[int], second: list[int]) -> bool:
        groups = [[names[index] for index in indices] for indices in (first, second)]
        identities = {name.identity for group in groups for name in group} - {""}
        return len(identities) < 2 and not find_group_contradiction(*groups)

    groups = [*identities.values(), *_group_equal_names(names)]
    for threshold, linkage in _PASSES:
        labels, near_matches = resolve_mentions(
            len(names),
            blocks.values(),
            score_pairs,
            threshold,
            Constraints(groups, can_merge=can_merge),
            linkage=linkage,
            max_neighbour_count=_MAX_NEIGHBOUR_COUNT,
            min_near_probability=MIN_DUPLICATE_PROBABILITY,
        )
        groups = list(group_indices(labels))
    near_matches += _attach_acronyms(entries, labels)
    return Resolution(labels, near_matches)


def _group_equal_names(names: Sequence[VenueName]) -> list[list[int]]:
    """Return the names that differ only in that some lack the acronym or identity of the others."""
    groups = defaultdict(list)
    for index, name in enumerate(names):
        if name.words:
            markers = frozenset(name.markers) - {"proceedings", "subtitle"}
            groups[name.category, name.words, markers].append(index)
    return [
        indices
        for indices in groups.values()
        if len({names[i].identity or names[i].acronyms for i in indices} - {()}) < 2
    ]


def _lower_ambiguous_scores(
    names: Sequence[VenueName], pairs: Sequence[tuple[int, int]], scores: FloatArray
) -> None:
    """Keep "J. Phys." out of both "Journal of Physics" and "Journal of Physiology"."""
    scores_by_pair = dict(zip(pairs, scores.tolist(), strict=True))
    lengths = [sum(map(len, name.words)) for name in names]
    expansions = defaultdict(list)
    for row, (pair, score) in enumerate(scores_by_pair.items()):
        short, long = sorted(pair, key=lengths.__getitem__)
        if score >= MIN_PROBABILITY and lengths[short] < lengths[long]:
            expansions[short].append((long, row))
    for short, matches in expansions.items():
        rivals = [
            (one, other)
            for (one, _), (other, _) in combinations(sorted(matches), 2)
            if scores_by_pair.get((one, other), 1) < MIN_DUPLICATE_PROBABILITY
            and not (names[one].identity and names[one].identity == names[other].identity)
        ]
        if rivals and not names[short].acronyms:
            scores[[row for _, row in matches]] = _AMBIGUOUS_PROBABILITY


def _attach_acronyms(entries: Sequence[CountedName], labels: list[int]) -> list[ScoredPair]:
    """Give each bare acronym the label of the name that it stands for. Return the ambiguous ones.

    A name that is printed with the acronym counts before one whose initials only fit it.
    """
    printed: dict[str, list[int]] = defaultdict(list)
    derived: dict[str, list[int]] = defaultdict(list)
    bare_indices = []
    for index, (name, initials, _) in enumerate(entries):
        if not (name.words or name.identity):
            bare_indices.append(index)
            continue
        for acronym in name.acronyms:
            printed[acronym].append(index)
        for acronym in initials:
            if name.category == "event" or len(acronym) > 3:
                derived[acronym].append(index)
    ambiguous_pairs = []
    bare_labels: dict[tuple[tuple[str, ...], bool], int] = {}
    joint_counts: Counter[str] = Counter()
    for name, _, work_count in (entries[index] for index in bare_indices):
        joint_counts.update(dict.fromkeys(name.acronyms if name.acronyms[1:] else (), work_count))
    # A joint meeting is resolved after the single acronyms.
    for index in sorted(bare_indices, key=lambda index: len(entries[index].name.acronyms)):
        name = entries[index].name
        votes = _count_votes(entries, labels, name, printed, is_joint=len(name.acronyms) > 1)
        if len(name.acronyms) > 1:
            # It joins its first series, unless that is mostly a partner of others, as "HLT" is.
            first = name.acronyms[0]
            own_votes = _count_votes(
                entries, labels, replace(name, acronyms=(first,)), printed, is_joint=True
            )
            votes = own_votes if own_votes.total() > _MIN_OWN_RATIO * joint_counts[first] else votes
        votes = votes or _count_votes(entries, labels, name, derived, same_category=True)
        label, count = min(votes.items(), key=lambda item: (-item[1], item[0]), default=(0, 0))
        if count and (len(name.acronyms) > 1 or count >= _MIN_ACRONYM_SHARE * votes.total()):
            labels[index] = label
        else:
            key = tuple(sorted(name.acronyms)), "workshop" in name.markers
            labels[index] = bare_labels.setdefault(key, index)
            ambiguous_pairs += [
                ScoredPair(share, labels[index], other)
                for other, count in votes.items()
                if (share := count / votes.total()) >= MIN_DUPLICATE_PROBABILITY
            ]
        if len(name.acronyms) == 1:
            printed[name.acronyms[0] + " alone"].append(index)
    return ambiguous_pairs


def _count_votes(
    entries: Sequence[CountedName],
    labels: Sequence[int],
    name: VenueName,
    holders: dict[str, list[int]],
    *,
    same_category: bool = False,
    is_joint: bool = False,
) -> Counter[int]:
    """Return, by label, the number of works whose venue has an acronym of `name`."""
    keys = list(name.acronyms)
    keys += [f"{key} alone" for key in keys] if is_joint else []
    votes: Counter[int] = Counter()
    for index in (index for key in keys for index in holders.get(key, ())):
        other = entries[index].name
        # "ACL Workshops" is not ACL.
        if ("workshop" not in name.markers or "workshop" in other.markers) and (
            other.category == name.category or not (same_category or len(keys[0]) < 3)
        ):
            votes[labels[index]] += entries[index].work_count
    return votes

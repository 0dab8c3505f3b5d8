"""Compares the authors of a cited work with those of a candidate."""

from collections import Counter
from collections.abc import Sequence
from math import log1p

from refld.matching.match_record import MatchEvidence, MatchRecord
from refld.matching.names import (
    are_given_names_compatible,
    build_family_name_key,
    split_given_names,
)
from refld.matching.similarity import (
    compute_monge_elkan_similarity,
    compute_phonetic_similarity,
    compute_word_similarity,
)
from refld.records.works import AgentName
from refld.text.folding import extract_words


def compare_authors(
    cited: MatchRecord, candidate: MatchRecord, title: Sequence[str]
) -> list[MatchEvidence]:
    """Return the evidence from the author names of `cited` and `candidate`.

    The candidate's names are searched in the whole raw reference except `title`, so that wrongly
    labelled names still match.
    """
    if not candidate.names:
        return []
    if cited.family_name_keys == candidate.family_name_keys:
        return [
            MatchEvidence("same_first_author", ""),
            MatchEvidence("shared_authors", "same authors", _scale_count(len(candidate.names))),
        ]
    title_words = set(title)
    cited_words = [
        *cited.family_name_keys,
        *(word for word in cited.text_words if word not in title_words),
    ]
    cited_word_set, concatenated_words = set(cited_words), "".join(cited_words)
    match_count = sum(
        family in cited_word_set
        or (len(family) > 4 and family in concatenated_words)
        or any(compute_word_similarity(family, word) for word in cited_word_set)
        for family in candidate.family_name_keys
    )
    name_words = extract_words(" ".join(name.full_name for name in candidate.names))
    person_keys = [
        key for key, name in zip(cited.family_name_keys, cited.names, strict=True) if name.family
    ]
    if not match_count:
        # Given and family names are often swapped.
        if any(len(word) > 3 and word in cited_word_set for word in name_words):
            return [MatchEvidence("shared_given_name", "an author's given name is cited")]
        return [MatchEvidence("no_shared_author", "no author in common")] if person_keys else []
    author_count = len(candidate.names)
    evidence = [
        MatchEvidence(
            "shared_authors",
            f"{match_count} of {author_count} listed authors are cited",
            _scale_count(match_count),
        )
    ]
    if cited.family_name_keys[:1] == candidate.family_name_keys[:1]:
        evidence.append(MatchEvidence("same_first_author", ""))
    if match_count < author_count and not cited.work.et_al:
        evidence.append(MatchEvidence("uncited_authors", "", 1 - match_count / author_count))
    if len(person_keys) > match_count and not candidate.work.et_al:
        comparable_keys = [key for key in person_keys if len(key) > 2]
        unmatched_share = 1 - compute_monge_elkan_similarity(
            comparable_keys, name_words + candidate.text_words, compute_word_similarity
        )
        if unmatched_share * len(comparable_keys) > 0.5:
            evidence.append(
                MatchEvidence("unlisted_authors", "a cited author is not listed", unmatched_share)
            )
    return evidence


def _scale_count(author_count: int) -> float:
    return log1p(min(author_count, 4))


def align_authors(cited: Sequence[AgentName], candidate: Sequence[AgentName]) -> list[int | None]:
    """Return the index in `candidate` of each `cited` author, or None without a unique match."""
    indices_by_family: dict[str, list[int]] = {}
    for index, name in enumerate(candidate):
        indices_by_family.setdefault(build_family_name_key(name), []).append(index)
    aligned_indices: list[int | None] = []
    for position, name in enumerate(cited):
        family = build_family_name_key(name)
        family_matches = indices_by_family.get(family, [])
        if (
            not family_matches
            and position < len(candidate)
            and _is_spelling_variant(family, candidate[position])
        ):
            family_matches = [position]
        compatible_indices = [
            index for index in family_matches if _has_compatible_first_name(name, candidate[index])
        ]
        if len(compatible_indices) > 1:
            compatible_indices = (
                [position]
                if position in compatible_indices and len(cited) == len(candidate)
                else []
            )
        aligned_indices.append(compatible_indices[0] if compatible_indices else None)
    index_counts = Counter(aligned_indices)
    return [index if index_counts[index] == 1 else None for index in aligned_indices]


def _is_spelling_variant(family: str, name: AgentName) -> bool:
    key = build_family_name_key(name)
    return (
        bool(compute_word_similarity(family, key))
        and compute_phonetic_similarity(family, key) > 0.9
    )


def _has_compatible_first_name(first: AgentName, second: AgentName) -> bool:
    return are_given_names_compatible(
        split_given_names(first.given or "")[:1], split_given_names(second.given or "")[:1]
    )

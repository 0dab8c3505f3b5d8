"""Gives the values that a curator has reviewed precedence over those of other references."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from refld.entities.canonical_values import complete_values
from refld.entities.work_clusters import PINPOINT_CITED_TYPES
from refld.entities.work_mentions import WorkMention
from refld.matching.venue_names import extract_name_words, is_name_abbreviation
from refld.records.works import AgentName, Work
from refld.review import DecisionSet
from refld.text.folding import fold_to_alphanumeric


def apply_value_decisions(
    work: Work, mentions: Sequence[WorkMention], decisions: DecisionSet
) -> Work:
    """Return `work` with the values of its relabelled `mentions`, and then with its edits.

    A citing paper's own values outrank a relabelled reference to it.
    """
    described = [mention for mention in mentions if mention.role != "short form"]
    if len(described) > 1 and all(mention.role == "reference" for mention in described):
        reviewed_works = {
            index: mention.work
            for mention in described
            if (index := decisions.get_relabel_index(mention.relabelled_text or mention.text))
            is not None
        }
        work = merge_reviewed_values(work, reviewed_works)
    return decisions.edit_work((text for m in described for text in m.aliases), work)


def merge_reviewed_values(work: Work, reviewed_works: Mapping[int, Work]) -> Work:
    """Return `work` overridden by `reviewed_works`, which are keyed by their decision's index."""
    for index in sorted(reviewed_works):
        work = complete_values(_expand_abbreviations(reviewed_works[index], work), [work])
    return work


def _expand_abbreviations(reviewed: Work, merged: Work) -> Work:
    """Return `reviewed` with the values of `merged` that it only abbreviates.

    Pages and a DOI that `merged` omits are those of a quotation or of the containing book.
    """
    if _is_abbreviated_list(reviewed.authors, merged.authors, has_more=reviewed.et_al):
        reviewed = replace(reviewed, authors=merged.authors, et_al=merged.et_al)
    short, full = (extract_name_words(work.container or "") for work in (reviewed, merged))
    if short and full and is_name_abbreviation(short, full):
        reviewed = replace(reviewed, container=merged.container)
    if not merged.first_page and reviewed.type in PINPOINT_CITED_TYPES:
        reviewed = replace(reviewed, first_page=None, last_page=None)
    if not merged.doi and reviewed.container == merged.container:
        reviewed = replace(reviewed, doi=None)
    return reviewed


def _is_abbreviated_list(
    short: Sequence[AgentName], full: Sequence[AgentName], *, has_more: bool
) -> bool:
    if len(full) < len(short) or (len(full) > len(short) and not has_more):
        return False
    return all(
        fold_to_alphanumeric(first.sort_name) == fold_to_alphanumeric(second.sort_name)
        and fold_to_alphanumeric(second.given or "").startswith(
            fold_to_alphanumeric(first.given or "")[:1]
        )
        for first, second in zip(short, full, strict=False)
    )

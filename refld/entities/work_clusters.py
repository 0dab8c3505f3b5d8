"""Groups a batch of mentions into works."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from refld.entities.canonical_values import complete_values, select_canonical_values
from refld.entities.work_mentions import POSITION_BIT_COUNT, WorkMention
from refld.matching.work_clustering import cluster_works
from refld.records.links import LinkResult
from refld.records.works import Work
from refld.review import DecisionSet

# The pages in a reference to one of these say what was read, not where the work is printed.
PINPOINT_CITED_TYPES = ("book", "thesis", "report", "webpage")


class WorkCluster(Struct, frozen=True, gc=False):
    """One work, and every mention that describes it or refers to it."""

    mention_ids: tuple[int, ...]  # full descriptions first
    work: Work
    paper_id: int | None = None  # the id of the mention by which a citing paper describes itself
    links: tuple[LinkResult, ...] = ()
    year_letters: tuple[tuple[int, str], ...] = ()  # (id of the citing paper, letter)


class ClusteredBatch(Struct, frozen=True):
    mentions: dict[int, WorkMention]
    clusters: list[WorkCluster]  # in the order of their first mentions
    separated_pairs: list[tuple[int, int]]  # the mentions that a curator keeps apart


def build_work_clusters(
    mentions: dict[int, WorkMention],
    blocks: Sequence[Sequence[int]],
    decisions: DecisionSet,
    *,
    is_from_strings: bool,
) -> ClusteredBatch:
    """Cluster `mentions`, which are sorted by `sort_key`, comparing the ids within `blocks`."""
    ids = [key for key, mention in mentions.items() if mention.role != "short form"]
    described = [mentions[mention_id] for mention_id in ids]
    together, apart = decisions.build_cluster_constraints(mention.aliases for mention in described)
    # A file of strings may combine several lists, so its year letters are not comparable.
    list_ids = {
        index: ids[index] >> POSITION_BIT_COUNT
        for index, mention in enumerate(described)
        if mention.work.year_suffix and mention.role == "reference"
    }
    indices = {mention_id: index for index, mention_id in enumerate(ids)}
    labels = cluster_works(
        [mention.work for mention in described],
        ["" if mention.role == "paper" else mention.text for mention in described],
        must_link=together,
        cannot_link=apart,
        list_ids=None if is_from_strings else list_ids,
        blocks=[sorted(map(indices.__getitem__, block)) for block in blocks],
    )
    paper_indices = [index for index, mention in enumerate(described) if mention.role == "paper"]
    paper_counts = Counter(labels[index] for index in paper_indices)
    for index in paper_indices:
        # Two papers called "Editorial": a reference to one of them could mean either.
        if paper_counts[labels[index]] > 1:
            labels[index] = -1 - index
    ids_by_label: dict[int, list[int]] = {}
    for mention_id, label in zip(ids, labels, strict=True):
        ids_by_label.setdefault(label, []).append(mention_id)
    unresolved = []
    for mention_id, mention in mentions.items() if len(ids) < len(mentions) else ():
        if mention.antecedent_id:
            ids_by_label[labels[indices[mention.antecedent_id]]].append(mention_id)
        elif mention.role == "short form":
            # It cites an unknown work, and a node of its own states nothing false.
            work = replace(mention.work, first_page=None, last_page=None)
            unresolved.append(WorkCluster((mention_id,), work))
    clusters = [_build_cluster(members, mentions) for members in ids_by_label.values()]
    return ClusteredBatch(mentions, clusters + unresolved, [(ids[a], ids[b]) for a, b in apart])


def _build_cluster(mention_ids: list[int], mentions: dict[int, WorkMention]) -> WorkCluster:
    paper_id, cited, short_forms, year_letters = None, [], [], []
    for mention_id in mention_ids:
        mention = mentions[mention_id]
        if mention.role == "paper":
            paper_id = mention_id
        elif mention.role == "short form":
            short_forms.append(mention.work)
        else:
            cited.append(mention.work)
            if mention.work.year_suffix:
                year_letters.append((mention_id >> POSITION_BIT_COUNT, mention.work.year_suffix))
    own_work = None if paper_id is None else mentions[paper_id].work
    if own_work is not None:
        work = complete_values(own_work, cited)
    else:
        work = cited[0] if len(cited) == 1 else select_canonical_values(cited)
    if (
        work.first_page
        and work.type in PINPOINT_CITED_TYPES
        and not (own_work and own_work.first_page)
    ):
        work = replace(work, first_page=None, last_page=None)
    for short_form in short_forms:
        if not (work.title and work.year and work.authors):
            core = Work(title=short_form.title, year=short_form.year, authors=short_form.authors)
            work = work.fill_missing_fields(core)
    return WorkCluster(tuple(mention_ids), work, paper_id, (), tuple(year_letters))

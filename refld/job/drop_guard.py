"""Decides whether a run loses too much of a dataset. Pure functions of per-paper summaries."""

from collections.abc import Container, Sequence

from msgspec import Struct
from msgspec.structs import replace

# A loss is refused if it exceeds both a count and a share. The second pair protects small datasets.
MAX_LOST_PAPER_COUNT = 5
MAX_LOST_REFERENCE_COUNT = 50
MAX_LOST_SHARE = 0.1
MAX_SMALL_LOST_PAPER_COUNT = 1
MAX_SMALL_LOST_REFERENCE_COUNT = 9
MIN_SMALL_LOST_SHARE = 0.5


class PaperSummary(Struct, frozen=True):
    """One published paper."""

    path: str  # its URI, relative to the base
    identifiers: frozenset[str]  # checksums, and digests of its file name and repository URIs
    reference_count: int
    has_repository_uri: bool = False
    content_digest: str = ""  # empty if it is known only from an output or a state of format 1
    contribution_reference_count: int = 0  # of all the papers of a volume


class Loss(Struct, frozen=True):
    """The difference between the last run's papers and the present run's."""

    previous: list[PaperSummary]
    missing: list[PaperSummary]
    reduced: list[tuple[PaperSummary, PaperSummary]]  # (previous, present) with fewer references
    added: list[PaperSummary]
    present_reference_count: int

    @property
    def emptied(self) -> list[PaperSummary]:
        """The papers that had references and now have none."""
        return [old_paper for old_paper, new_paper in self.reduced if not new_paper.reference_count]


def compute_loss(
    previous_papers: Sequence[PaperSummary],
    papers: Sequence[PaperSummary],
    merged_paths: Container[str],
) -> Loss:
    """Compare `previous_papers`, which must not include withheld papers, with `papers`.

    `merged_paths` holds the paths that redirect to another paper.
    """
    papers_by_path = {paper.path: paper for paper in papers}
    previous_paths = {paper.path for paper in previous_papers}
    missing, reduced = [], []
    for old_paper in previous_papers:
        new_paper = papers_by_path.get(old_paper.path)
        if new_paper is None and old_paper.path not in merged_paths:
            missing.append(old_paper)
        elif new_paper:
            # The references of a file that was one paper have moved to its contributions.
            count = new_paper.reference_count + new_paper.contribution_reference_count
            if count < old_paper.reference_count:
                reduced.append((old_paper, replace(new_paper, reference_count=count)))
    added = [paper for paper in papers if paper.path not in previous_paths]
    return Loss(list(previous_papers), missing, reduced, added, _count_references(papers))


def describe_excessive_loss(loss: Loss) -> str | None:
    """Return a phrase such as "3 of its 4 papers" if `loss` exceeds a limit, else None."""
    paper_count, reference_count = len(loss.previous), _count_references(loss.previous)
    if _exceeds_paper_limit(len(loss.missing), len(loss.added), paper_count):
        return f"{len(loss.missing)} of its {paper_count} papers"
    if reference_count and not loss.present_reference_count:
        return f"all of its {reference_count} references"
    lost_count = sum(
        old_paper.reference_count - new_paper.reference_count
        for old_paper, new_paper in loss.reduced
    )
    # Deleting one paper is allowed, however long its reference list is.
    if len(loss.missing) > 1:
        lost_count += max(0, _count_references(loss.missing) - _count_references(loss.added))
    is_widespread = len(loss.missing) + len(loss.reduced) > 1
    if (
        _exceeds_paper_limit(len(loss.missing) + len(loss.emptied), len(loss.added), paper_count)
        or (
            is_widespread
            and lost_count > max(MAX_LOST_REFERENCE_COUNT, MAX_LOST_SHARE * reference_count)
        )
        or (
            lost_count > MAX_SMALL_LOST_REFERENCE_COUNT
            and lost_count >= MIN_SMALL_LOST_SHARE * reference_count
        )
    ):
        return f"{lost_count} of its {reference_count} references"
    return None


def _exceeds_paper_limit(lost_count: int, added_count: int, paper_count: int) -> bool:
    net_count = lost_count - added_count
    return lost_count > max(MAX_LOST_PAPER_COUNT, MAX_LOST_SHARE * paper_count) or (
        net_count > MAX_SMALL_LOST_PAPER_COUNT and net_count >= MIN_SMALL_LOST_SHARE * paper_count
    )


def _count_references(papers: Sequence[PaperSummary]) -> int:
    return sum(paper.reference_count for paper in papers)

"""Finds the inputs that are one paper: the same file twice, or one paper in two formats."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from refld.matching.work_blocking import build_blocking_keys
from refld.matching.work_clustering import cluster_works
from refld.readers.format_priority import FORMAT_PRIORITY
from refld.records.papers import Paper
from refld.records.works import Work
from refld.text.folding import extract_words, fold_to_alphanumeric
from refld.uris.paper_identity import MIN_DISTINCTIVE_TITLE_WORDS
from refld.util.blocking_keys import KeyType, get_key_type, hash_key

_MIN_DISTINCTIVE_REFERENCE_COUNT = 10


@dataclass(slots=True)
class DeduplicatedPaper:
    """A paper with the metadata and checksums of its duplicates, or else a duplicate."""

    paper: Paper
    checksums: list[str]
    duplicate_of: int | None = None


def build_paper_keys(paper: Paper) -> list[int]:
    """Return blocking keys, one of which `paper` shares with each of its duplicates."""
    keys = [
        key for key in build_blocking_keys(paper.work) if get_key_type(key) != KeyType.CONNECTION
    ]
    return keys + [hash_key(identifier) for identifier in _iter_identifiers(paper)]


def merge_duplicates(papers: Sequence[Paper]) -> list[DeduplicatedPaper]:
    """Return each of `papers`. All but the best version of a paper get that version's index."""
    results = [DeduplicatedPaper(p, [p.content_id] if p.content_id else []) for p in papers]
    if len(papers) == 1:
        return results
    own_labels, cited_labels = _label_works(papers)
    kept_by_key: dict[Hashable, list[int]] = {}
    for index in sorted(range(len(papers)), key=lambda index: _build_priority_key(papers[index])):
        keys = [own_labels[index], *_iter_identifiers(papers[index])]
        for kept in (kept for key in keys for kept in kept_by_key.get(key, ())):
            if _is_duplicate(
                results[index], cited_labels[index], results[kept], cited_labels[kept]
            ):
                results[index].duplicate_of = kept
                results[kept] = _merge_metadata(results[kept], results[index])
                break
        else:
            for key in keys:
                kept_by_key.setdefault(key, []).append(index)
    return results


def _iter_identifiers(paper: Paper) -> Iterator[str]:
    yield from filter(None, (paper.content_id, paper.record, paper.work.doi, *paper.same_as))
    if _has_distinctive_title(paper.work):
        yield fold_to_alphanumeric(paper.work.title or "")


def _has_distinctive_title(work: Work) -> bool:
    return len(extract_words(work.title or "")) >= MIN_DISTINCTIVE_TITLE_WORDS


def _label_works(papers: Sequence[Paper]) -> tuple[list[int], list[set[int]]]:
    """Cluster `papers` with their references. Return each one's label, and the labels it cites."""
    references = [
        (index, reference)
        for index, paper in enumerate(papers)
        for reference in paper.references
        if not (reference.short_form or reference.problem)
    ]
    labels = cluster_works(
        [paper.work for paper in papers] + [reference.work for _, reference in references],
        [""] * len(papers) + [reference.text for _, reference in references],
        list_ids={
            position: index
            for position, (index, reference) in enumerate(references, len(papers))
            if reference.work.year_suffix
        },
    )
    cited_labels: list[set[int]] = [set() for _ in papers]
    for (index, _), label in zip(references, labels[len(papers) :], strict=True):
        cited_labels[index].add(label)
    return labels[: len(papers)], cited_labels


def _build_priority_key(paper: Paper) -> tuple[bool, int, int, bool]:
    """Prefer a version with references, the better format, the longer list, a file of its own."""
    is_ranked = paper.format in FORMAT_PRIORITY
    rank = FORMAT_PRIORITY.index(paper.format) if is_ranked else len(FORMAT_PRIORITY)
    return not paper.references, rank, -len(paper.references), bool(paper.file_pages)


def _is_duplicate(
    candidate: DeduplicatedPaper, cited: set[int], kept: DeduplicatedPaper, kept_cited: set[int]
) -> bool:
    """Return whether `candidate` repeats `kept`. Ambiguous evidence gives False."""
    paper, kept_paper = candidate.paper, kept.paper
    work, kept_work = paper.work, kept_paper.work
    has_same_title = fold_to_alphanumeric(work.title or "") == fold_to_alphanumeric(
        kept_work.title or ""
    )
    has_same_handle = not set(paper.same_as).isdisjoint(kept_paper.same_as)
    are_two_items = bool(paper.same_as and kept_paper.same_as) and not has_same_handle
    if paper.is_volume or kept_paper.is_volume:
        # A volume cites nothing, so only its content shows that it is a copy.
        return paper.is_volume == kept_paper.is_volume and paper.content_id in kept.checksums
    if paper.content_id in kept.checksums:
        # A repository may attach one scan of a whole issue to the record of each article.
        return has_same_title or not are_two_items
    if paper.file_pages and paper.checksum == kept_paper.checksum:
        return False
    if work.doi and kept_work.doi and work.doi != kept_work.doi:
        return False
    has_same_format, shared_count = paper.format == kept_paper.format, len(cited & kept_cited)
    # Two readers never segment a list identically. One reader does, so there a difference is real.
    is_covered = shared_count >= len(cited) * (0.9 if has_same_format else 0.6)
    has_same_identifier = has_same_handle or (bool(work.doi) and work.doi == kept_work.doi)
    has_same_record = paper.record and paper.record == kept_paper.record
    if has_same_record or (work.title and has_same_title and has_same_identifier):
        return is_covered or not has_same_format  # the chapters of a thesis are files of one item
    if has_same_identifier:
        return bool(cited) and is_covered
    if _has_metadata_conflict(work, kept_work):
        return False
    is_distinctive = _has_distinctive_title(work)
    if not cited:
        has_authors = bool(work.authors and kept_work.authors)
        return has_same_title and is_distinctive and has_authors and not are_two_items
    if are_two_items or (not is_distinctive and len(cited) < _MIN_DISTINCTIVE_REFERENCE_COUNT):
        return cited == kept_cited and (is_distinctive or not are_two_items)
    # A journal version repeats the list of its conference paper, and adds to it.
    return is_covered and shared_count >= len(kept_cited) * 0.6


def _has_metadata_conflict(first: Work, second: Work) -> bool:
    first_words, second_words = (
        {word for name in work.authors for word in extract_words(name.full_name) if len(word) > 1}
        for work in (first, second)
    )
    has_other_authors = bool(first_words and second_words) and first_words.isdisjoint(second_words)
    return has_other_authors or bool(
        first.year and second.year and abs(first.year - second.year) > 1
    )


def _merge_metadata(kept: DeduplicatedPaper, duplicate: DeduplicatedPaper) -> DeduplicatedPaper:
    primary, fallback = kept.paper, duplicate.paper
    if fallback.same_as and not primary.same_as:  # a repository's record outranks the page
        primary, fallback = fallback, primary
    paper = replace(
        kept.paper,
        work=primary.work.fill_missing_fields(fallback.work),
        details=primary.details.fill_missing_fields(fallback.details),
        same_as=tuple(sorted({*primary.same_as, *fallback.same_as})),
    )
    return DeduplicatedPaper(paper, sorted({*kept.checksums, *duplicate.checksums}))

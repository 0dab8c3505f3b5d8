"""Clusters the references that cite one work: deduplicates them, then resolves each component."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from zlib import crc32

from msgspec.structs import astuple

from refld.matching.match_record import MatchRecord
from refld.matching.scorer import compare_records
from refld.matching.work_blocking import find_blocks
from refld.matching.work_profiles import build_profile
from refld.matching.work_resolution import WorkResolver
from refld.records.works import Work
from refld.text.folding import extract_words
from refld.util.union_find import UnionFind, group_duplicate_indices

_DISTINCTIVE_WORD_THRESHOLD = 7


def cluster_works(
    works: Sequence[Work],
    texts: Sequence[str],
    *,
    must_link: Iterable[tuple[int, int]] = (),
    cannot_link: Iterable[tuple[int, int]] = (),
    list_ids: Mapping[int, int] | None = None,
    blocks: Iterable[Sequence[int]] | None = None,
) -> list[int]:
    """Return the index of the cluster representative of each of `works`, for any input order.

    `texts` are the raw references, or "" for a citing paper. `must_link` and `cannot_link` are
    index pairs from a curator's decisions. `list_ids` maps the index of a work with a year letter
    to its reference list; works without an entry come from a file of strings, which may combine
    several lists. `blocks` are the indices that share each blocking key, if they are precomputed.
    """
    must_link, cannot_link = list(must_link), list(cannot_link)
    curated = set(chain(*must_link, *cannot_link))
    blocks = [each for each in (find_blocks(works) if blocks is None else blocks) if len(each) > 1]
    # Equal works share a block if they have a title.
    candidates = set(chain(*blocks)).union(i for i, work in enumerate(works) if not work.title)
    originals, sizes = _merge_exact_duplicates(works, texts, candidates - curated)
    shared_blocks = [
        members
        for block in blocks
        if len(members := [index for index in block if sizes[index]]) > 1
    ]
    year_letters: dict[int, dict[int, str]] = defaultdict(dict)
    for index, list_id in (list_ids or {}).items():
        year_letters[originals[index]][list_id] = works[index].year_suffix or ""
    labels = list(range(len(works)))
    # One component is resolved at a time, so only its normalised records are in memory.
    for component in _split_components(len(works), shared_blocks, must_link, cannot_link):
        indices = _sort_indices(set(chain(*chain(*component))), works, texts, curated)
        mentions = {index: mention for mention, index in enumerate(indices)}
        profiles = [
            build_profile(
                mention,
                MatchRecord(works[index], texts[index]),
                sizes[index],
                year_letters.get(index, {}),
            )
            for index, mention in mentions.items()
        ]
        groups = (
            {tuple(sorted(map(mentions.__getitem__, group))) for group in groups}
            for groups in component
        )
        for index, label in zip(
            indices, WorkResolver(profiles, *groups).resolve_labels(), strict=True
        ):
            labels[index] = indices[label]
    return [labels[original] for original in originals]


def _split_components(
    work_count: int, *group_lists: Sequence[Sequence[int]]
) -> Iterable[list[list[Sequence[int]]]]:
    """Return, for each component that the groups connect, its part of each of `group_lists`."""
    partition = UnionFind(work_count)
    partition.merge_groups(chain(*group_lists))
    components: dict[int, list[list[Sequence[int]]]] = defaultdict(
        lambda: [[] for _ in group_lists]
    )
    for list_index, groups in enumerate(group_lists):
        for group in groups:
            components[partition.find_root(group[0])][list_index].append(group)
    return components.values()


def _sort_indices(
    indices: set[int], works: Sequence[Work], texts: Sequence[str], curated: set[int]
) -> list[int]:
    """Sort the most complete work first. Ties are broken by content, never by index."""
    has_equal_texts = len({texts[index] for index in indices}) < len(indices)

    def build_sort_key(index: int) -> tuple[bool, int, int, str, int]:
        work = works[index]
        core_values = work.doi, work.year, work.title, work.authors, work.container, work.first_page
        core_count, value_count = sum(map(bool, core_values)), sum(map(bool, astuple(work)))
        checksum = crc32(repr(work).encode()) if has_equal_texts else 0
        return index not in curated, -core_count, -value_count, texts[index], checksum

    return sorted(indices, key=build_sort_key)


def _merge_exact_duplicates(
    works: Sequence[Work], texts: Sequence[str], candidates: set[int]
) -> tuple[list[int], list[int]]:
    """Return the copy that stands for each of `works`, and each one's size: 0 if not compared."""
    originals, sizes = list(range(len(works))), [1] * len(works)
    keys = (work if index in candidates else None for index, work in enumerate(works))
    for indices in group_duplicate_indices(keys):
        for copies in _split_copies(indices, works, texts):
            original = min(copies, key=texts.__getitem__)
            is_unambiguous = _is_unambiguous_work(works[original], {texts[copy] for copy in copies})
            for copy in copies:
                originals[copy], sizes[copy] = original if is_unambiguous else copy, 0
            sizes[original] = len(copies) if is_unambiguous else 0
    return originals, sizes


def _split_copies(
    copies: list[int], works: Sequence[Work], texts: Sequence[str]
) -> list[list[int]]:
    """Group the indices of equal works by any part number or subtitle that only the text has."""
    work = works[copies[0]]
    if work.container and work.type not in ("book", "report", "thesis"):
        return [copies]
    records = {text: MatchRecord(work, text) for text in {texts[copy] for copy in copies}}
    groups = defaultdict(list)
    for copy in copies:
        record = records[texts[copy]]
        groups[frozenset(record.designators.items()), record.title_suffix].append(copy)
    return [group for group in groups.values() if len(group) > 1]


def _is_unambiguous_work(work: Work, texts: set[str]) -> bool:
    """Return whether references with the values `work` and `texts` identify a single work."""
    record = MatchRecord(work)
    if work.doi or work.url or len(record.title_words) > _DISTINCTIVE_WORD_THRESHOLD:
        return True
    # Identical long texts cite one work, even if they were tagged incorrectly.
    long_words = (
        [word for word in extract_words(min(texts)) if len(word) > 3] if len(texts) == 1 else []
    )
    return len(long_words) > _DISTINCTIVE_WORD_THRESHOLD or compare_records(record, record).is_match

"""Brings a dataset's tables up to date with its inputs, recomputing only what a change touches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

from msgspec.structs import replace

from refld.entities.decided_works import encode_name_digests, list_decided_works
from refld.entities.decision_index import DecisionIndex
from refld.entities.link_table import LinkSource
from refld.entities.paper_table import PaperLoaders, ReferencePaths, StoredPaper
from refld.entities.tables import DatasetTables
from refld.entities.work_mentions import build_work_mentions, get_mention_ids
from refld.entities.works import WorkResolver
from refld.records.papers import Paper
from refld.review import DecisionSet
from refld.settings import ProceedingsSettings
from refld.storage.tables import encode_record
from refld.uris.history import (
    EnteringPaper,
    HistoryMatcher,
    build_match_hints,
    build_paper_history,
    compute_handle_digests,
)
from refld.uris.references import ReferenceUriAssigner
from refld.uris.rows import STRINGS_PATH, PaperRow, ReferenceRow, decode_reference_rows
from refld.util.fingerprint import compute_stage_fingerprint
from refld.util.hashing import compute_record_digest


@dataclass(frozen=True)
class AssemblyOptions:
    """Everything besides the papers that the content of a dataset depends on."""

    sources: Sequence[LinkSource]
    decisions: DecisionSet
    include_mentions: bool = False
    is_from_strings: bool = False
    proceedings: ProceedingsSettings | None = None


def update_dataset(tables: DatasetTables, loaders: PaperLoaders, options: AssemblyOptions) -> None:
    """Make `tables` describe the papers of `loaders`, as a rebuild from the same history would.

    People, venues and organisations stay pending until `tables.related.resolve_pending`.
    """
    decisions = DecisionIndex(options.decisions)
    tables.changes.start_revision()
    _apply_options(tables, options, decisions)
    departed_papers, entering_ids = tables.papers.synchronise_papers(
        loaders, decisions.compute_signature
    )
    tables.remove_mentions(departed_papers)
    replaced_paths, inherited_rows = _enter_papers(tables, entering_ids, decisions)
    resolver = WorkResolver(tables, options.sources, options.decisions, options.is_from_strings)
    changed_ids = resolver.resolve_pending()
    tables.delete_released_works()
    assigner = ReferenceUriAssigner(
        tables.registry, tables.publications.__contains__, include_mentions=options.include_mentions
    )
    for path in replaced_paths:
        if path not in tables.publications:
            tables.allocator.retire_path(path, owner=path)
        assigner.retire_references(
            decode_reference_rows(tables.registry.papers[path].references), path
        )
    for paper in tables.papers.get_sorted(changed_ids.union(entering_ids)):
        _register_paper(tables, paper, assigner)
    for paper_id, rows in inherited_rows.items():
        new_paths = tables.papers.get_reference_paths(paper_id).references
        for row, new_path in zip(rows, new_paths, strict=True):
            if row and new_path and row.path in tables.registry.deprecated:
                tables.allocator.retire_path(row.path, owner=row.path, successor=new_path)
    tables.vacated_papers.clear()


def _apply_options(
    tables: DatasetTables, options: AssemblyOptions, decisions: DecisionIndex
) -> None:
    """Invalidate what was computed with other code, options, decisions or source versions."""
    cache_key = compute_record_digest(
        compute_stage_fingerprint("assembly"),
        [source.name for source in options.sources],
        options.include_mentions,
    )
    if tables.properties.get("cache key") != cache_key:
        tables.clear_derived_tables()
    elif tables.properties.get("link decisions") != decisions.link_digest:
        # A decision may name a citing paper by its merged values, which no signature covers.
        paper_ids = () if options.is_from_strings else tables.papers.list_published_ids()
        tables.work_mentions.mark_pending(get_mention_ids(paper_id)[0] for paper_id in paper_ids)
    tables.properties.put_many(
        [("cache key", cache_key), ("link decisions", decisions.link_digest)]
    )
    _apply_entity_options(tables, options)
    tables.work_mentions.mark_pending(tables.links.delete_outdated(options.sources))


def _apply_entity_options(tables: DatasetTables, options: AssemblyOptions) -> None:
    """Make pending the people, venues and organisations that a change of `options` concerns."""
    related, proceedings = tables.related, options.proceedings
    related.set_options(options.decisions, proceedings)
    proceedings_digest = compute_record_digest(proceedings)
    name_digests = encode_name_digests(options.decisions)
    if tables.properties.get("proceedings") != proceedings_digest:
        tables.changes.mark_everything()
        related.clear()
    else:
        old_digests = tables.properties.get("entity decisions")
        related.mark_pending(
            list_decided_works(tables.publications, old_digests, name_digests, proceedings)
        )
    tables.properties.put_many(
        [("proceedings", proceedings_digest), ("entity decisions", name_digests)]
    )


def _enter_papers(
    tables: DatasetTables, paper_ids: Sequence[int], decisions: DecisionIndex
) -> tuple[list[str], dict[int, list[ReferenceRow | None]]]:
    """Add the work mentions of `paper_ids`.

    Returns the paths of the papers that they replace, and the result of `_match_contributions`.
    """
    stored = tables.papers.get_sorted(paper_ids)
    entering = {
        paper.id: EnteringPaper(
            paper.entry.head,
            paper.entry.checksums,
            compute_record_digest(paper.entry),
            partial(tables.papers.get_references, paper.id),
        )
        for paper in stored
        if not paper.entry.head.is_strings
    }
    vacated_paths = set(tables.vacated_papers.list_paths()) - {STRINGS_PATH}
    matcher = HistoryMatcher(tables.registry, set(tables.papers.list_paths()), vacated_paths)
    matches = matcher.match_papers(list(entering.values()))
    paths_by_id = {key: matches.get(paper, []) for key, paper in entering.items()}

    def iter_previous_paths() -> Iterator[tuple[Paper, list[str]]]:
        for paper in (*stored, *tables.papers.iter_duplicates()):
            kept = tables.papers.get_paper(paper.duplicate_of) if paper.duplicate_of else paper
            paths = [path for path in paths_by_id.get(kept.id, ()) if path in vacated_paths]
            yield paper.entry.head, [kept.path] if kept.path else paths

    replaced_paths = matcher.find_replaced(iter_previous_paths())
    inherited_rows: dict[int, list[ReferenceRow | None]] = {}
    for paper_id, entry, _, _ in stored:
        references, paths = (
            tables.papers.get_references(paper_id),
            paths_by_id.get(paper_id, [STRINGS_PATH]),
        )
        history = build_paper_history(tables.registry, paths, entry.head.content_id, references)
        tables.papers.store_history(paper_id, history)
        # A volume precedes its contributions in `stored`.
        if entry.head.is_volume and history.unmatched_rows:
            inherited_rows |= _match_contributions(tables, entry.head, paths)
        if not paths and paper_id in inherited_rows:
            history = replace(history, matched_rows=inherited_rows[paper_id])
        tables.work_mentions.add_mentions(
            build_work_mentions(paper_id, entry, references, history, decisions)
        )
    return replaced_paths, inherited_rows


def _match_contributions(
    tables: DatasetTables, volume: Paper, paths: list[str]
) -> dict[int, list[ReferenceRow | None]]:
    """Return, by paper id, the rows at `paths` that the contributions of `volume` now cite.

    When a file that was one paper is split, the cited works keep their URIs, and those of the
    references redirect. A contribution that is a duplicate is represented by the kept paper.
    """
    papers = [
        tables.papers.get_paper(paper.duplicate_of) if paper.duplicate_of else paper
        for paper in tables.papers.list_contributions(volume)
    ]
    papers = list({paper.id: paper for paper in papers}.values())
    references = [item for paper in papers for item in tables.papers.get_references(paper.id)]
    history = build_paper_history(tables.registry, paths, volume.content_id, references)
    rows = iter(history.matched_rows)
    return {paper.id: list(islice(rows, paper.entry.reference_count)) for paper in papers}


def _register_paper(
    tables: DatasetTables, paper: StoredPaper, assigner: ReferenceUriAssigner
) -> None:
    """Assign the URIs of the references of `paper`, and write its history row."""
    head, references = paper.entry.head, tables.papers.get_references(paper.id)
    if paper.path:
        history = build_paper_history(tables.registry, [paper.path], head.content_id, references)
    else:
        history = tables.papers.pop_history(paper.id)
    mention_ids = get_mention_ids(paper.id, len(references))
    assignments = tables.work_mentions.get_assignments(mention_ids)
    own, *cited = (assignments[key][0] if key in assignments else None for key in mention_ids)
    path = (own and own.path) or STRINGS_PATH
    rows = assigner.assign_paths(path, references, cited, history)
    for old_path in history.paths:
        tables.registry.delete_paper(old_path)
    row = PaperRow(
        paper.entry.checksums,
        compute_handle_digests(head.same_as),
        [] if head.is_strings else build_match_hints(head.work, head.file),
        encode_record([row for row in rows if row]),
        compute_record_digest(paper.entry),
    )
    tables.registry.store_paper(path, row)
    cited_paths = [assignment.path if assignment else None for assignment in cited]
    reference_paths = ReferencePaths([row.path if row else None for row in rows], cited_paths)
    tables.papers.store_paths(paper.id, path, reference_paths)
    # The description of each contribution has the URI of its volume.
    contribution_paths = (row.path for row in tables.papers.list_contributions(head))
    tables.changes.mark_paths([path, *filter(None, contribution_paths)])

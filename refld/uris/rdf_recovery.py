"""Reads the URI history of an RDF output. Its triples are staged on disk, in any order."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from functools import lru_cache
from itertools import batched
from pathlib import Path

from pyoxigraph import NamedNode, parse

from refld.rdf.terms import (
    BIBO,
    BIRO,
    C4O,
    CITO,
    DC,
    DCTERMS,
    FOAF,
    FRBR,
    OWL,
    RDF,
    REFLD,
    SWC,
    SWRC,
)
from refld.rdf.write import RDF_FORMATS
from refld.records.dataset import SENTENCE_SUFFIX
from refld.records.links import LinkCandidate, LinkResult
from refld.records.works import AgentName, Work
from refld.storage.database import StateDatabase
from refld.storage.tables import Schema, encode_record
from refld.uris.history import build_match_hints, compute_handle_digests
from refld.uris.rows import (
    STRINGS_PATH,
    HistoryChunk,
    LinksRow,
    PaperRow,
    RelatedEntitiesRow,
    WorkRow,
)
from refld.uris.work_identity import build_reference_row

_CHUNK_SIZE = 500
_SUBJECT_CACHE_SIZE = 2_000
_ALLOCATED_PATH_PATTERN = re.compile(
    r"(?:publication|reference|person|organization|venue|event|series)/[0-9a-f]{12}(?![^/])"
)
_REFERENCE_PATH_PATTERN = re.compile(r".*?reference/[0-9a-f]{12}")
_RECOVERED_PREDICATES = frozenset(
    (
        *(BIBO.authorList, BIBO.editorList, BIBO.translator, BIBO.doi, DC.title, FRBR.part),
        *(BIRO.references, C4O.hasContent, FOAF.name, FOAF.givenName, FOAF.familyName),
        *(SWC.isPartOf, SWRC.publisher, SWRC.organization, SWRC.school, SWRC.institution),
        *(OWL.sameAs, DCTERMS.isReplacedBy, REFLD.retiredFrom, REFLD.checksum, REFLD.shortForm),
        *(SWRC.year, SWRC.journal, SWRC.booktitle, SWRC.volume, SWRC.pages, SWRC.edition),
        *(OWL.deprecated, DCTERMS.isPartOf, SWC.relatedToEvent),
        *(REFLD.affiliation, REFLD.institution),
        *(REFLD.link, REFLD.source, REFLD.outcome, REFLD.target, REFLD.score, REFLD.reason),
    )
)
_PREDICATE_IDS = {
    predicate: index for index, predicate in enumerate((RDF.Seq, *_RECOVERED_PREDICATES))
}
_SCHEMA = """
    CREATE TABLE triple (subject TEXT, predicate INTEGER, position INTEGER, value TEXT);
    CREATE TABLE typed_subject (type TEXT, path TEXT, suffix TEXT)
"""


def iter_rdf_history(output: Path) -> Iterator[HistoryChunk]:
    """Yield the history in `output`, and then raise its first syntax error, if any."""
    with closing(StateDatabase.create_temporary()) as database:
        graph = _StagedGraph(database.get_schema())
        try:
            graph.load_file(output)
        except SyntaxError, UnicodeError:
            yield from graph.iter_chunks()
            raise
        yield from graph.iter_chunks()


class _StagedGraph:
    """The triples that identify an output's URIs, with paths in place of the URIs."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._get_properties = lru_cache(_SUBJECT_CACHE_SIZE)(self._load_properties)
        schema.execute_script(_SCHEMA)

    def load_file(self, output: Path) -> None:
        self._schema.execute_many("INSERT INTO triple VALUES (?, ?, ?, ?)", self._iter_rows(output))

    def iter_chunks(self) -> Iterator[HistoryChunk]:
        self._schema.execute("CREATE INDEX triple_subject ON triple (subject)")
        for paths in self._iter_batches("paper"):
            papers = {path: self._build_paper_row(path) for path in paths}
            yield HistoryChunk(papers, published=list(paths))
        query = "SELECT subject FROM triple WHERE predicate = ? AND subject GLOB 'reference/*'"
        if strings := self._schema.select_column(query, _PREDICATE_IDS[BIRO.references]):
            row = PaperRow([], [], [], self._encode_reference_rows(strings))
            yield HistoryChunk({STRINGS_PATH: row})
        yield from map(self._build_retired_chunk, self._iter_batches("retired"))
        yield from map(self._build_works_chunk, self._iter_batches("work"))
        query = (
            "SELECT path, group_concat(suffix, ' ') FROM typed_subject "
            "WHERE type = 'mention' GROUP BY path"
        )
        for rows in batched(self._schema.execute(query), _CHUNK_SIZE, strict=False):
            yield HistoryChunk(mentions={path: suffixes.split() for path, suffixes in rows})

    def _iter_rows(self, output: Path) -> Iterator[tuple[str, int, int, str]]:
        for subject, predicate, term, _ in parse(
            path=output, format=RDF_FORMATS[output.suffix.lower()]
        ):
            if not (match := _ALLOCATED_PATH_PATTERN.search(subject.value)):
                continue
            base_uri, path = subject.value[: match.start()], subject.value[match.start() :]
            value = getattr(term, "value", "")
            if predicate == RDF.type:
                self._add_type(path, value)
            elif (predicate_id := _PREDICATE_IDS.get(predicate)) is not None:
                if predicate in (OWL.deprecated, DCTERMS.isReplacedBy):
                    self._add_subject("retired", path)
                is_external = predicate in (OWL.sameAs, REFLD.target)
                yield path, predicate_id, 0, value if is_external else value.removeprefix(base_uri)
            elif (position := predicate.value.removeprefix(f"{RDF.namespace}_")).isdecimal():
                yield path, _PREDICATE_IDS[RDF.Seq], int(position[:9]), value.removeprefix(base_uri)

    def _add_type(self, path: str, type_uri: str) -> None:
        if type_uri == REFLD.Paper.value:
            self._add_subject("paper", path)
        elif type_uri.startswith(SWRC.namespace) and path.startswith("publication/"):
            self._add_subject("work", path)
        elif type_uri in (C4O.InTextReferencePointer.value, CITO.Citation.value) and (
            match := _REFERENCE_PATH_PATTERN.match(path)
        ):
            self._add_subject("mention", match[0], suffix := path[match.end() :])
            if type_uri != CITO.Citation.value:
                self._add_subject("mention", match[0], suffix + SENTENCE_SUFFIX)

    def _add_subject(self, subject_type: str, path: str, suffix: str = "") -> None:
        query = "INSERT INTO typed_subject VALUES (?, ?, ?)"
        self._schema.execute(query, subject_type, path, suffix)

    def _iter_batches(self, subject_type: str) -> Iterator[tuple[str, ...]]:
        query = "SELECT DISTINCT path FROM typed_subject WHERE type = ?"
        paths = (path for (path,) in self._schema.execute(query, subject_type))
        return batched(paths, _CHUNK_SIZE, strict=False)

    def _load_properties(self, subject: str) -> dict[int, list[str]]:
        properties = defaultdict(list)
        query = "SELECT predicate, value FROM triple WHERE subject = ? ORDER BY position, rowid"
        for predicate_id, value in self._schema.execute(query, subject):
            properties[predicate_id].append(value)
        return properties

    def _get_values(self, subject: str, predicate: NamedNode) -> list[str]:
        return self._get_properties(subject).get(_PREDICATE_IDS[predicate], [])

    def _get_value(self, subject: str, predicate: NamedNode) -> str | None:
        return next(iter(self._get_values(subject, predicate)), None)

    def _build_retired_chunk(self, paths: tuple[str, ...]) -> HistoryChunk:
        chunk = HistoryChunk()
        for path in paths:
            if successor := self._get_value(path, DCTERMS.isReplacedBy):
                chunk.successors[path] = successor
            else:
                chunk.deprecated[path] = self._get_value(path, REFLD.retiredFrom) or path
        return chunk

    def _build_works_chunk(self, paths: tuple[str, ...]) -> HistoryChunk:
        chunk = HistoryChunk()
        for path in paths:
            chunk.works[path] = WorkRow(work := self._build_work(path))
            chunk.related[path] = self._build_entities_row(path)
            if links := self._build_links(path):
                chunk.links[path] = LinksRow(work.authors, links)
        return chunk

    def _build_work(self, path: str) -> Work:
        year = self._get_value(path, SWRC.year) or ""
        first_page, _, last_page = (self._get_value(path, SWRC.pages) or "").partition("-")
        return Work(
            authors=tuple(
                map(self._build_agent_name, self._get_values(path + "/authors", RDF.Seq))
            ),
            title=self._get_value(path, DC.title),
            container=self._get_value(path, SWRC.journal) or self._get_value(path, SWRC.booktitle),
            year=int(year) if year.isdecimal() else None,
            volume=self._get_value(path, SWRC.volume),
            first_page=first_page or None,
            last_page=last_page or None,
            edition=self._get_value(path, SWRC.edition),
            doi=self._get_value(path, BIBO.doi),
        )

    def _build_paper_row(self, paper: str) -> PaperRow:
        work = Work(title=self._get_value(paper, DC.title), doi=self._get_value(paper, BIBO.doi))
        references = self._encode_reference_rows(self._get_values(paper, FRBR.part))
        checksums, handles = (
            self._get_values(paper, REFLD.checksum),
            self._get_values(paper, OWL.sameAs),
        )
        return PaperRow(
            checksums, compute_handle_digests(handles), build_match_hints(work, None), references
        )

    def _encode_reference_rows(self, paths: list[str]) -> bytes:
        works_by_reference = {path: self._get_value(path, BIRO.references) or "" for path in paths}
        fully_cited_works = {
            works_by_reference[path] for path in paths if not self._get_value(path, REFLD.shortForm)
        }
        rows = []
        for path, work in works_by_reference.items():
            has_antecedent = self._get_value(path, REFLD.shortForm) and work in fully_cited_works
            claim, target = ("", work) if has_antecedent else (work, "")
            rows.append(
                build_reference_row(
                    self._get_value(path, C4O.hasContent) or "", path, claim, target
                )
            )
        return encode_record(rows)

    def _build_entities_row(self, work: str) -> RelatedEntitiesRow:
        list_suffixes = [
            suffix for suffix in ("/authors", "/editors") if self._get_value(work + suffix, RDF.Seq)
        ]
        agents = [
            agent for suffix in list_suffixes for agent in self._get_values(work + suffix, RDF.Seq)
        ]
        agents += self._get_values(work, BIBO.translator)
        predicates = SWRC.publisher, SWRC.organization, SWRC.school, SWRC.institution
        organizations = [
            path for predicate in predicates for path in self._get_values(work, predicate)
        ]
        affiliations = self._get_values(work, REFLD.affiliation)
        organizations += (
            path for node in affiliations for path in self._get_values(node, REFLD.institution)
        )
        parts = [
            path.removeprefix(work) for path in (*self._get_values(work, REFLD.link), *affiliations)
        ]
        people = [(self._build_agent_name(agent), agent) for agent in agents]
        venue = self._get_value(work, SWC.isPartOf)
        if venue and venue.startswith("publication/"):
            venue = self._get_value(venue, SWC.isPartOf)  # the journal of an issue
        parents = [
            path
            for predicate in (SWC.relatedToEvent, DCTERMS.isPartOf)
            for path in self._get_values(venue or "", predicate)
        ]
        return RelatedEntitiesRow(people, venue, organizations + parts + list_suffixes, parents)

    def _build_agent_name(self, agent: str) -> AgentName:
        if agent.startswith("organization/"):
            return AgentName(name=self._get_value(agent, FOAF.name))
        return AgentName(
            self._get_value(agent, FOAF.givenName), self._get_value(agent, FOAF.familyName)
        )

    def _build_links(self, work: str) -> list[LinkResult]:
        people = self._get_values(work + "/authors", RDF.Seq)
        authors = tuple(next(iter(self._get_values(person, OWL.sameAs)), None) for person in people)
        candidates_by_source: dict[str, list[LinkCandidate]] = defaultdict(list)
        for node in self._get_values(work, REFLD.link):
            target = self._get_value(node, REFLD.target)
            if target and self._get_value(node, REFLD.outcome) == "linked":
                score, reasons = (
                    float(self._get_value(node, REFLD.score) or 0),
                    self._get_values(node, REFLD.reason),
                )
                candidate = LinkCandidate(target, target, score, tuple(reasons), authors)
                candidates_by_source[self._get_value(node, REFLD.source) or ""].append(candidate)
        return [
            LinkResult(source, "linked", tuple(candidates))
            for source, candidates in candidates_by_source.items()
        ]

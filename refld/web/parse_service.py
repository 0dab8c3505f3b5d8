"""Parsing of submitted references and papers, without the served graph, state or decisions."""

import io
from typing import Any

from fastapi import HTTPException, UploadFile
from msgspec import json
from pydantic import BaseModel, Field

from refld.api import Conversion, convert_items, convert_strings, write
from refld.export.jsonl import iter_reference_records
from refld.inputs.file_types import PAPER_SUFFIXES, detect_paper_suffix, get_suffix
from refld.job.link_sources import open_link_sources
from refld.job.pasted_notes import are_notes
from refld.job.progress import ProgressReporter
from refld.job.reference_strings import split_records
from refld.records.dataset import Dataset
from refld.records.papers import FAILURE_STATUSES, InputDocument
from refld.settings import Settings
from refld.text.decoding import decode_text
from refld.web.options import ServerOptions
from refld.web.rate_limit import ConcurrencyLimiter
from refld.workers.local_pipeline import get_pipeline

_MAX_SAMPLE_COUNT = 20
_MAX_SAMPLE_LENGTH = 1_000


# The model name is a schema key in the published OpenAPI description.
class Parsed(BaseModel):
    """The references that were sent, or that were found in the paper."""

    title: str | None = Field(description="The paper's or the volume's own title.")
    warnings: list[str] = Field(description="Warnings about the paper or a link source.")
    references: list[dict[str, Any]] = Field(description="As in refld's JSON Lines, in order.")
    jsonld: dict[str, Any] = Field(description="The paper and what it cites, as RDF.")


class ParseService:
    """Runs conversions with `settings` under a concurrency limit."""

    def __init__(self, settings: Settings, base_uri: str, options: ServerOptions) -> None:
        # Settings specific to the served collection, such as its proceedings, are omitted.
        self._settings = Settings(
            base=base_uri,
            link=settings.link,
            jobs=1,
            contexts=settings.contexts,
            ocr=settings.ocr,
            model=settings.model,
            limits=settings.limits,
        )
        self._max_reference_count = options.max_reference_count
        self._string_limiter = ConcurrencyLimiter(1)
        # Queries are rate-limited per conversion, so two conversions would double a source's load.
        self._paper_limiter = self._string_limiter if settings.link else ConcurrencyLimiter(2)
        # Fail at startup on an invalid model or source, and index catalogues before the first
        # request.
        with open_link_sources(settings.link, ProgressReporter()):
            get_pipeline(settings.model)

    def parse_strings(self, texts: list[str]) -> Conversion:
        """Parse the reference strings `texts`.

        Raise `HTTPException` 422 if there are none, 413 if there are too many, and 503 if the queue
        is full.
        """
        if not texts:
            raise HTTPException(422, "There are no references to parse.")
        if len(texts) > self._max_reference_count:
            raise HTTPException(
                413, f"Send at most {self._max_reference_count:,} references at a time."
            )
        with self._string_limiter.acquire_slot():
            return convert_strings(texts, self._settings)

    def parse_pasted_text(self, text: str) -> Conversion:
        """Parse `text` as a list of references, or as a paper if it is a series of notes."""
        texts = [record.text for record in split_records(text)]
        if len(texts) <= self._max_reference_count and are_notes(texts):
            return self.parse_upload(UploadFile(io.BytesIO(text.encode()), filename="notes.txt"))
        return self.parse_strings(texts)

    def parse_upload(self, file: UploadFile) -> Conversion:
        """Convert the uploaded paper `file`.

        Input collection is skipped, because an archive or an export could refer to local files.
        Raise `HTTPException` 415 for an unsupported file type, 422 for an unreadable file, and 503
        if the queue is full.
        """
        file_name = (file.filename or "upload")[-200:]
        suffix = get_suffix(file_name) if get_suffix(file_name) in PAPER_SUFFIXES else None
        suffix = suffix or detect_paper_suffix("upload", file.content_type)
        if suffix is None:
            raise HTTPException(415, f"{file_name}: send one of {', '.join(PAPER_SUFFIXES)}.")
        with self._paper_limiter.acquire_slot():
            conversion = convert_items(
                [InputDocument(file_name, file.file.read, suffix)], self._settings
            )
        if not conversion.report.papers:
            raise HTTPException(422, f"{file_name}: not a paper in a supported format.")
        if (outcome := conversion.report.papers[0]).status in FAILURE_STATUSES:
            raise HTTPException(422, f"{file_name}: {outcome.problem}")
        if suffix == ".txt" and not outcome.references:
            file.file.seek(0)
            return self._parse_bare_list(decode_text(file.file.read())) or conversion
        return conversion

    def _parse_bare_list(self, text: str) -> Conversion | None:
        """Parse `text` as pasted references, or return None if most of its lines are prose."""
        texts = [record.text for record in split_records(text)]
        sample = get_pipeline(self._settings.model).parse_references(
            [text[:_MAX_SAMPLE_LENGTH] for text in texts[:_MAX_SAMPLE_COUNT]]
        )
        reference_count = sum(bool(item.work.year and item.work.contributors) for item in sample)
        return self.parse_strings(texts) if reference_count * 2 > len(sample) else None


def serialize_dataset(dataset: Dataset, extension: str) -> bytes:
    """Return `dataset` in the output format of `extension`, which has no leading dot."""
    output_buffer = io.BytesIO()
    write(dataset, output_buffer, f".{extension}")
    return output_buffer.getvalue()


def build_parse_response(conversion: Conversion) -> Parsed:
    """Return the API response body for `conversion`, which has several papers for a volume."""
    dataset, report = conversion
    papers = list(dataset.iter_papers())
    is_volume = len(papers) > 1
    records = [
        record | ({"paper": paper.uri} if is_volume else {})
        for paper in papers
        for record in iter_reference_records(dataset, paper)
    ]
    failed_source_names = (name for name, source in report.sources.items() if source.problem)
    jsonld = json.decode(serialize_dataset(dataset, "jsonld"))
    return Parsed(
        title=papers[0].paper.work.container if is_volume else papers[0].paper.work.title,
        warnings=[
            *dict.fromkeys(warning for paper in papers for warning in paper.paper.warnings),
            *(f"{name} was unavailable." for name in failed_source_names),
        ],
        references=json.decode(json.encode(records)),
        jsonld=jsonld if isinstance(jsonld, dict) else {"@graph": jsonld},
    )

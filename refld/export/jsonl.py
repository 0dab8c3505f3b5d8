"""JSON Lines: a line for each paper, or for each reference when strings were parsed."""

from collections.abc import Iterator
from typing import Any, BinaryIO

from msgspec import json, to_builtins
from msgspec.structs import replace

from refld.records.dataset import CitingPaper, Dataset, get_linked_uris
from refld.records.references import Mention


def write_jsonl(dataset: Dataset, stream: BinaryIO) -> None:
    """Write `dataset` to `stream` as JSON Lines."""
    encode_json = json.Encoder().encode
    for citing_paper in dataset.iter_papers():
        references = iter_reference_records(dataset, citing_paper)
        records = (
            references
            if dataset.is_from_strings
            else [_build_paper_record(dataset, citing_paper, references)]
        )
        stream.writelines(encode_json(record) + b"\n" for record in records)


def iter_reference_records(dataset: Dataset, citing_paper: CitingPaper) -> Iterator[dict[str, Any]]:
    """Yield the JSON Lines record of each reference of `citing_paper`."""
    links_by_uri = dataset.get_links(citing_paper.cited_uris)
    for reference, uri in zip(citing_paper.paper.references, citing_paper.cited_uris, strict=True):
        links = links_by_uri.get(uri or "")
        record = {
            "text": reference.text,
            "spans": [(span.start, span.end, span.label) for span in reference.spans],
            "authors": (),
            **to_builtins(reference.work),
            "confidence": reference.confidence,
            "span_confidence": [span.confidence for span in reference.spans],
            "uri": uri,
            "same_as": get_linked_uris(links) if links else (),
            "mentions": list(map(_build_mention_record, reference.mentions)),
        }
        if links:
            record["links"] = links
        for key in ("marker", "page", "in_note", "short_form", "problem"):
            if value := getattr(reference, key):
                record[key] = value
        yield record


def _build_mention_record(mention: Mention) -> dict[str, Any]:
    record: dict[str, Any] = to_builtins(mention)
    labels = record.pop("labels")
    return record | (labels or {})


def _build_paper_record(
    dataset: Dataset, citing_paper: CitingPaper, references: Iterator[dict[str, Any]]
) -> dict[str, Any]:
    paper = citing_paper.paper
    links = dataset.get_links([citing_paper.uri]).get(citing_paper.uri or "", ())
    return {
        "file": paper.file,
        "status": paper.status,
        "problem": paper.problem,
        "warnings": paper.warnings,
        "format": paper.format,
        "checksum": paper.checksum,
        "uri": citing_paper.uri,
        "known_as": paper.same_as,
        "same_as": get_linked_uris(links),
        "title": None,
        "authors": (),
        "year": None,
        "doi": None,
        **to_builtins(paper.work),
        **to_builtins(paper.details),
        **({"file_pages": paper.file_pages} if paper.file_pages else {}),
        **_build_volume_field(dataset, citing_paper.volume_uri),
        "references": list(references),
    }


def _build_volume_field(dataset: Dataset, uri: str | None) -> dict[str, Any]:
    if not uri:
        return {}
    volume = dataset.publications[uri]
    values = to_builtins(replace(volume.work, type=None, container=None))
    return {"part_of": {"uri": uri, "known_as": volume.same_as, **values}}

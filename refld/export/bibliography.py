"""Helpers shared by the non-RDF output formats."""

import hashlib
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from msgspec.structs import replace

from refld.records.dataset import CitingPaper, Dataset, Publication
from refld.records.papers import PaperDetails
from refld.records.references import Reference
from refld.records.works import AgentName, Work
from refld.text.folding import fold_to_alphanumeric

_KEY_NAME_LENGTH = 20
_KEY_HASH_LENGTH = 6


class BibliographyItem(NamedTuple):
    """One work of a bibliography."""

    citation_key: str
    publication: Publication
    raw_text: str | None  # the reference text, if the work has no title
    details: PaperDetails = PaperDetails()  # of a citing paper


def iter_bibliography_items(dataset: Dataset) -> Iterator[BibliographyItem]:
    """Yield each citing and cited work of `dataset`, sorted by URI.

    An untitled node that only unresolved short forms cite is no work, and is skipped.
    """
    raw_texts, details_by_uri, volume_uris = _collect_paper_values(dataset)
    used_keys: set[str] = set()
    for uri, publication in dataset.publications.items():
        if not (publication.work.title or uri in raw_texts or uri in details_by_uri):
            continue
        if uri in volume_uris:  # it has the type and the container of its papers
            work = replace(publication.work, type="book", container=None)
            publication = replace(publication, work=work)
        # The hash keeps a key the same when another work by that author in that year is added.
        digest = hashlib.sha256(uri.encode()).hexdigest()
        key_prefix = _build_key_prefix(publication.work)
        key = f"{key_prefix}-{digest[:_KEY_HASH_LENGTH]}"
        if key in used_keys:
            key = f"{key_prefix}-{digest}"
        used_keys.add(key)
        yield BibliographyItem(
            key, publication, raw_texts.get(uri), details_by_uri.get(uri, PaperDetails())
        )


def iter_cited_works(
    dataset: Dataset, citing_paper: CitingPaper
) -> Iterator[tuple[Reference, Publication | None]]:
    """Yield each reference of `citing_paper`, and the work of `dataset` that it cites, if any."""
    for reference, uri in zip_longest(citing_paper.paper.references, citing_paper.cited_uris):
        yield reference, dataset.publications.get(uri) if uri else None


def format_inverted_name(name: AgentName) -> str:
    """Return `name` as "Roe, J., Jr.", or an organisation's name unchanged."""
    return name.name or ", ".join(filter(None, (name.family, name.given, name.suffix)))


def get_work_url(work: Work) -> str | None:
    """Return the URL of `work`, or else that of its arXiv record."""
    return work.url or (work.arxiv and f"https://arxiv.org/abs/{work.arxiv}")


def format_page_range(work: Work, dash: str) -> str | None:
    """Return the first and last page of `work` joined by `dash`, or None if it has neither."""
    return dash.join(filter(None, (work.first_page, work.last_page))) or None


def _build_key_prefix(work: Work) -> str:
    family_name = next((name.sort_name for name in work.authors or work.editors), "")
    return f"{fold_to_alphanumeric(family_name)[:_KEY_NAME_LENGTH] or 'anon'}{work.year or ''}"


def _collect_paper_values(
    dataset: Dataset,
) -> tuple[dict[str, str], dict[str, PaperDetails], set[str | None]]:
    """Return each untitled work's reference and each paper's details by URI, and volume URIs."""
    untitled_uris = {
        uri for uri, publication in dataset.publications.items() if not publication.work.title
    }
    raw_texts: dict[str, str] = {}
    details_by_uri: dict[str, PaperDetails] = {}
    volume_uris = set()
    for citing_paper in dataset.iter_papers():
        volume_uris.add(citing_paper.volume_uri)
        paper = citing_paper.paper
        if citing_paper.uri and paper.status != "duplicate":
            details_by_uri[citing_paper.uri] = paper.details
        for reference, uri in zip(paper.references, citing_paper.cited_uris, strict=False):
            if uri in untitled_uris and not reference.short_form:
                raw_texts.setdefault(uri, reference.text)
    return raw_texts, details_by_uri, volume_uris

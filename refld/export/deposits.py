"""What the deposit formats share: their papers, cited works, required settings and archives."""

import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import PurePosixPath
from typing import IO, BinaryIO, NamedTuple, Protocol
from urllib.parse import unquote

from msgspec.structs import replace

from refld.errors import RefldError
from refld.export.bibliography import iter_cited_works
from refld.export.xml_elements import Element, write_document
from refld.records.dataset import CitingPaper, Dataset, Publication
from refld.records.references import Reference
from refld.records.works import Work
from refld.settings import Settings

_DOI_PATTERN = re.compile(r"10\.\d{4,9}/\S{1,200}")  # the form that Crossref accepts
_LINKED_DOI_PATTERN = re.compile(r"https?://(?:dx\.)?doi\.org/")
_MAX_NAMED_FILE_COUNT = 5


class ConfiguredDataset(Dataset, Protocol):
    """A dataset with the settings of its run."""

    settings: Settings


class DepositPaper(NamedTuple):
    """A citing paper, with the values that the graph has for it."""

    citing_paper: CitingPaper
    work: Work


class Citation(NamedTuple):
    """A paper's first reference to a work, and the merged values of that work."""

    reference: Reference
    work: Work
    uri: str | None


def iter_citations(dataset: Dataset, citing_paper: CitingPaper) -> Iterator[Citation]:
    """Yield one citation for each work that `citing_paper` cites, in the order of its references.

    An unresolved short form without a title identifies no work, and is skipped.
    """
    seen_uris = set()
    for reference, cited in iter_cited_works(dataset, citing_paper):
        if cited is None:
            yield Citation(reference, Work(), None)
        elif cited.uri not in seen_uris and (cited.work.title or not reference.short_form):
            seen_uris.add(cited.uri)
            yield Citation(reference, get_deposit_values(cited), cited.uri)


def get_deposit_values(publication: Publication) -> Work:
    """Return the values of `publication`, with a DOI only if it is printed or surely linked."""
    linked_dois = {
        unquote(uri[match.end() :]).lower()
        for uri in (*publication.same_as, *publication.linked_uris)
        if (match := _LINKED_DOI_PATTERN.match(uri))
    }
    doi = publication.work.doi or (linked_dois.pop() if len(linked_dois) == 1 else "")
    return replace(publication.work, doi=doi if _DOI_PATTERN.fullmatch(doi) else None)


class PaperSelection:
    """Iterates over the papers of a dataset that have the values which a format requires."""

    def __init__(
        self, dataset: Dataset, get_required_values: Callable[[DepositPaper], dict[str, object]]
    ) -> None:
        """`get_required_values` returns each required value of a paper, by its name."""
        self._dataset, self._get_required_values = dataset, get_required_values
        self._files_by_missing_value: dict[str, list[str]] = {}

    def __iter__(self) -> Iterator[DepositPaper]:
        """Yield the complete papers. Raise `RefldError` if there is none."""
        if self._dataset.is_from_strings:
            raise RefldError("this format describes citing papers, so it needs `refld convert`")
        paper_count = 0
        for citing_paper in self._dataset.iter_papers():
            if not citing_paper.uri or citing_paper.paper.status == "duplicate":
                continue
            publication = self._dataset.publications[citing_paper.uri]
            paper = DepositPaper(citing_paper, get_deposit_values(publication))
            values = self._get_required_values(paper)
            if missing_names := " or ".join(name for name, value in values.items() if not value):
                files = self._files_by_missing_value.setdefault(missing_names, [])
                files.append(citing_paper.paper.file)
            else:
                paper_count += 1
                yield paper
        if not paper_count:
            causes = "; ".join(self.list_warnings()) or "no paper was read"
            raise RefldError(f"there is nothing to deposit: {causes}")

    def list_warnings(self) -> list[str]:
        """Return a warning for each group of papers that the iteration has omitted."""
        return [
            f"the deposit omits {len(files)} {'paper' if len(files) == 1 else 'papers'} with no "
            f"{missing_names} ({', '.join(files[:_MAX_NAMED_FILE_COUNT])}"
            f"{', ...' if len(files) > _MAX_NAMED_FILE_COUNT else ''}); "
            "the --metadata table can supply a paper's own values"
            for missing_names, files in self._files_by_missing_value.items()
        ]


def require_settings(section: str, **values: object) -> None:
    """Raise `RefldError` if one of `values`, the keys of the table `section`, is empty."""
    if missing_keys := [key.replace("_", "-") for key, value in values.items() if not value]:
        raise RefldError(
            f"this format needs {' and '.join(missing_keys)} in the [{section}] table of the "
            "--settings file"
        )


def open_archive_member(archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    """Open the new member `name` for writing. It has a fixed date, so that bytes are repeatable."""
    member = zipfile.ZipInfo(name)
    member.compress_type, member.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
    return archive.open(member, "w", force_zip64=True)


def write_paper_archive(documents: Iterable[tuple[CitingPaper, Element]], stream: BinaryIO) -> None:
    """Write a ZIP archive of `documents` to `stream`, each named after its paper's file and URI."""
    with zipfile.ZipFile(stream, "w") as archive:
        for citing_paper, document in documents:
            stem = re.sub(r"[^\w-]+", "_", PurePosixPath(citing_paper.paper.file).stem)[:60]
            name = f"{stem}-{citing_paper.uri[-12:]}" if citing_paper.uri else "references"
            with open_archive_member(archive, f"{name}.xml") as member_stream:
                write_document(document, member_stream)


def write_single_document(
    documents: Iterable[tuple[CitingPaper, Element]], stream: BinaryIO
) -> None:
    """Write the only one of `documents` to `stream`. Raise `RefldError` if there are more."""
    first_documents = list(islice(documents, 2))
    if len(first_documents) > 1:
        raise RefldError("this format has one XML file for each paper; name the output .zip")
    write_document(first_documents[0][1], stream)

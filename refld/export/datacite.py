"""DataCite's metadata kernel 4: a record for each paper, with its `relatedIdentifiers`."""

from collections.abc import Callable, Iterable, Sequence
from typing import BinaryIO

from lxml import etree

from refld.export.bibliography import format_inverted_name
from refld.export.deposits import (
    Citation,
    ConfiguredDataset,
    DepositPaper,
    PaperSelection,
    iter_citations,
    write_paper_archive,
    write_single_document,
)
from refld.export.xml_elements import Element, add_element, add_values
from refld.records.dataset import CitingPaper
from refld.records.works import AgentName, Work, WorkType

_NAMESPACE = "http://datacite.org/schema/kernel-4"
_RESOURCE_TYPES: dict[WorkType | None, str] = {
    "article": "JournalArticle",
    "conference-paper": "ConferencePaper",
    "workshop-paper": "ConferencePaper",
    "chapter": "BookChapter",
    "book": "Book",
    "thesis": "Dissertation",
    "report": "Report",
    "preprint": "Preprint",
    "software": "Software",
    "dataset": "Dataset",
    "standard": "Standard",
}


def write_datacite_archive(dataset: ConfiguredDataset, stream: BinaryIO) -> list[str]:
    """Write a ZIP archive of one record for each paper, and return warnings about omitted ones."""
    return _write_records(dataset, stream, write_paper_archive)


def write_datacite_document(dataset: ConfiguredDataset, stream: BinaryIO) -> list[str]:
    """Write the record of the only paper that has a DOI, and return warnings about the others."""
    return _write_records(dataset, stream, write_single_document)


def _write_records(
    dataset: ConfiguredDataset,
    stream: BinaryIO,
    write_documents: Callable[[Iterable[tuple[CitingPaper, Element]], BinaryIO], None],
) -> list[str]:
    papers = PaperSelection(
        dataset,
        lambda paper: {
            "DOI": paper.work.doi,
            "title": paper.work.title,
            "authors": paper.work.authors or paper.work.editors,
            "year": paper.work.year,
            "publisher (or [deposit] depositor)": _get_publisher(dataset, paper.work),
        },
    )
    write_documents(
        ((paper.citing_paper, _build_record(dataset, paper)) for paper in papers), stream
    )
    return papers.list_warnings()


def _get_publisher(dataset: ConfiguredDataset, work: Work) -> str | None:
    volume, deposit = dataset.settings.proceedings, dataset.settings.deposit
    return work.publisher or (volume and volume.publisher) or deposit.depositor


def _build_record(dataset: ConfiguredDataset, paper: DepositPaper) -> Element:
    work, details = paper.work, paper.citing_paper.paper.details
    resource = etree.Element("resource", xmlns=_NAMESPACE)
    add_element(resource, "identifier", work.doi, identifierType="DOI")
    _add_creators(add_element(resource, "creators"), work.authors or work.editors)
    add_element(add_element(resource, "titles"), "title", work.title)
    add_element(resource, "publisher", _get_publisher(dataset, work))
    add_element(resource, "publicationYear", f"{work.year:04}")
    add_element(
        resource, "resourceType", resourceTypeGeneral=_RESOURCE_TYPES.get(work.type, "Text")
    )
    add_values(add_element(resource, "subjects"), "subject", *details.keywords, *details.subjects)
    add_values(resource, "language", details.language)
    add_values(add_element(resource, "rightsList"), "rights", details.license)
    descriptions = add_element(resource, "descriptions")
    add_values(descriptions, "description", details.abstract, descriptionType="Abstract")
    identifiers = add_element(resource, "relatedIdentifiers")
    items = add_element(resource, "relatedItems")
    for citation in iter_citations(dataset, paper.citing_paper):
        _add_citation(identifiers, items, citation)
    return resource


def _add_creators(creators: Element, names: Sequence[AgentName]) -> None:
    for name in names:
        creator = add_element(creators, "creator")
        name_type = "Organizational" if name.name else "Personal"
        add_element(creator, "creatorName", format_inverted_name(name), nameType=name_type)
        add_values(creator, "givenName", name.given)
        add_values(creator, "familyName", name.family)
        orcid_uri = name.orcid and f"https://orcid.org/{name.orcid}"
        add_values(creator, "nameIdentifier", orcid_uri, nameIdentifierScheme="ORCID")
        add_values(creator, "affiliation", *(affiliation.text for affiliation in name.affiliations))


def _add_citation(identifiers: Element, items: Element, citation: Citation) -> None:
    """Append `citation` to `identifiers`, or to `items` if its work has no identifier."""
    work = citation.work
    values = {
        "DOI": work.doi,
        "arXiv": work.arxiv and f"arXiv:{work.arxiv}",
        "PMID": work.pmid,
        "ISBN": work.isbn if work.type == "book" else None,  # a chapter has its book's
        "URL": work.url,
    }
    if identifier_type := next(filter(values.get, values), None):
        add_element(
            identifiers,
            "relatedIdentifier",
            values[identifier_type],
            relatedIdentifierType=identifier_type,
            relationType="References",
        )
        return
    item_type = _RESOURCE_TYPES.get(work.type, "Text")
    item = add_element(items, "relatedItem", relatedItemType=item_type, relationType="References")
    add_element(add_element(item, "titles"), "title", work.title or citation.reference.text)
    add_values(item, "publicationYear", f"{work.year:04}" if work.year else None)

"""A JATS `ref-list` for each paper, with the printed text and the values of each reference."""

from collections.abc import Iterator
from typing import BinaryIO

from lxml import etree

from refld.export.bibliography import iter_cited_works
from refld.export.deposits import (
    PaperSelection,
    get_deposit_values,
    write_paper_archive,
    write_single_document,
)
from refld.export.xml_elements import Element, add_element, add_values
from refld.records.dataset import CitingPaper, Dataset
from refld.records.references import Reference
from refld.records.works import Work, WorkType

_PUBLICATION_TYPES: dict[WorkType | None, str] = {
    "article": "journal",
    "conference-paper": "confproc",
    "workshop-paper": "confproc",
    "chapter": "book",
    "dataset": "data",
    "standard": "std",
    None: "other",
}


def write_jats_archive(dataset: Dataset, stream: BinaryIO) -> None:
    """Write a ZIP archive of one `ref-list` for each paper of `dataset`."""
    write_paper_archive(_iter_reference_lists(dataset), stream)


def write_jats_document(dataset: Dataset, stream: BinaryIO) -> None:
    """Write the `ref-list` of the only paper of `dataset`, or of its strings, to `stream`."""
    write_single_document(_iter_reference_lists(dataset), stream)


def _iter_reference_lists(dataset: Dataset) -> Iterator[tuple[CitingPaper, Element]]:
    citing_papers = (
        dataset.iter_papers()
        if dataset.is_from_strings
        else (paper.citing_paper for paper in PaperSelection(dataset, lambda _: {}))
    )
    for citing_paper in citing_papers:
        reference_list = etree.Element("ref-list")
        for position, (reference, cited) in enumerate(iter_cited_works(dataset, citing_paper), 1):
            work = get_deposit_values(cited) if cited else Work()
            _add_reference(add_element(reference_list, "ref", id=f"ref{position}"), reference, work)
        yield citing_paper, reference_list


def _add_reference(element: Element, reference: Reference, work: Work) -> None:
    """Append the printed `reference` and the values of the cited `work` to the `ref` `element`."""
    add_values(element, "label", reference.marker)
    attributes = {"publication-type": _PUBLICATION_TYPES.get(work.type, work.type)}
    alternatives = add_element(element, "citation-alternatives")
    add_element(alternatives, "mixed-citation", reference.text, **attributes)
    citation = etree.Element("element-citation")
    _add_names(citation, work)
    _add_fields(citation, work)
    if len(citation):
        citation.attrib.update(alternatives[0].attrib)
        alternatives.append(citation)


def _add_names(citation: Element, work: Work) -> None:
    groups = ("author", work.authors), ("editor", work.editors), ("translator", work.translators)
    for role, names in groups:
        if not names:
            continue
        group = add_element(citation, "person-group", **{"person-group-type": role})
        for name in names:
            if name.name:
                add_element(group, "collab", name.name)
                continue
            person = add_element(group, "name")
            add_element(person, "surname", name.sort_name)
            add_values(person, "given-names", name.given if name.family else None)
            add_values(person, "suffix", name.suffix)
        if role == "author" and work.et_al:
            add_element(group, "etal")


def _add_fields(citation: Element, work: Work) -> None:
    part_tag = "part-title" if work.type == "chapter" else "article-title"
    is_part = bool(work.container) or work.type in ("article", "preprint")
    fields = {
        part_tag: work.title if is_part else None,
        "source": work.container if is_part else work.title,
        "series": work.series,
        "edition": work.edition,
        "publisher-loc": work.location,
        "publisher-name": work.publisher,
        "institution": work.court or work.organization,
        "year": str(work.year or ""),
        "month": str(work.month or ""),
        "day": str(work.day or ""),
        "volume": work.volume,
        "issue": work.issue,
        "fpage": work.first_page,
        "lpage": work.last_page,
        "elocation-id": work.article_number,
        "comment": work.genre,
        "isbn": work.isbn,
        "issn": work.issn,
        "uri": work.url,
    }
    for tag, value in fields.items():
        add_values(citation, tag, value)
    identifiers = {
        "doi": work.doi,
        "pmid": work.pmid,
        "arxiv": work.arxiv,
        "other": work.ecli or work.number,
    }
    for identifier_type, value in identifiers.items():
        add_values(citation, "pub-id", value, **{"pub-id-type": identifier_type})

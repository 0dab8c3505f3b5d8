"""Crossref's resource deposit, which adds a `citation_list` to registered DOIs."""

from typing import BinaryIO

from lxml import etree

from refld.export.deposits import (
    Citation,
    ConfiguredDataset,
    PaperSelection,
    iter_citations,
    require_settings,
)
from refld.export.xml_elements import Element, add_element, add_values
from refld.records.dataset import CitingPaper, Dataset
from refld.settings import DepositSettings
from refld.util.hashing import compute_digest

_VERSION = "4.5.0"
_NAMESPACE = f"http://www.crossref.org/doi_resources_schema/{_VERSION}"
MAX_NUMBER_LENGTH = 32  # of a volume, an issue or a page


def write_reference_deposit(dataset: ConfiguredDataset, stream: BinaryIO) -> list[str]:
    """Write the references of the papers that have a DOI, and return warnings about the others."""
    head = build_head(dataset.settings.deposit, compute_digest(dataset.base_uri))
    # An empty `citation_list` would delete the references that Crossref already has.
    papers = PaperSelection(
        dataset,
        lambda paper: {"DOI": paper.work.doi, "references": paper.citing_paper.paper.references},
    )
    with etree.xmlfile(stream, encoding="utf-8") as writer:
        writer.write_declaration()
        with writer.element("doi_batch", xmlns=_NAMESPACE, version=_VERSION):
            writer.write("\n", head, pretty_print=True)
            with writer.element("body"):
                for citing_paper, work in papers:
                    element = etree.Element("doi_citations")
                    add_element(element, "doi", work.doi)
                    add_citation_list(element, dataset, citing_paper)
                    writer.write("\n", element, pretty_print=True)
    stream.write(b"\n")
    return papers.list_warnings()


def build_head(deposit: DepositSettings, batch_id: str, timestamp: str | None = None) -> Element:
    """Return the `head` of a deposit. Raise `RefldError` if `deposit` has no depositor or email."""
    require_settings("deposit", depositor=deposit.depositor, email=deposit.email)
    head = etree.Element("head")
    add_element(head, "doi_batch_id", f"refld-{batch_id}")
    add_values(head, "timestamp", timestamp)
    depositor = add_element(head, "depositor")
    add_element(depositor, "depositor_name", deposit.depositor)
    add_element(depositor, "email_address", deposit.email)
    return head


def add_citation_list(parent: Element, dataset: Dataset, citing_paper: CitingPaper) -> None:
    """Append the `citation_list` of `citing_paper` to `parent`."""
    citation_list = add_element(parent, "citation_list")
    for position, citation in enumerate(iter_citations(dataset, citing_paper), 1):
        _add_citation_fields(add_element(citation_list, "citation", key=f"ref{position}"), citation)


def _add_citation_fields(element: Element, citation: Citation) -> None:
    work = citation.work
    if work.type == "article":
        add_values(element, "journal_title", work.container)
    else:
        add_values(element, "volume_title", work.title if work.type == "book" else work.container)
    add_values(element, "author", *(name.sort_name for name in work.authors[:1]))
    numbers = {
        "volume": work.volume,
        "issue": work.issue,
        "first_page": work.first_page,
        "elocation_id": work.article_number,
    }
    for tag, number in numbers.items():
        if number and len(number) <= MAX_NUMBER_LENGTH:
            add_element(element, tag, number)
    add_values(element, "cYear", str(work.year or ""))
    add_values(element, "doi", work.doi)
    add_values(element, "article_title", None if work.type == "book" else work.title)
    add_element(element, "unstructured_citation", citation.reference.text)

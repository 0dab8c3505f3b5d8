"""Crossref's metadata deposit, which registers the DOIs of a proceedings volume."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import BinaryIO

from lxml import etree

from refld.export.crossref_references import MAX_NUMBER_LENGTH, add_citation_list, build_head
from refld.export.deposits import ConfiguredDataset, DepositPaper, PaperSelection, require_settings
from refld.export.xml_elements import Element, add_element, add_values
from refld.extraction.normalisation.names import split_names
from refld.records.dataset import Dataset
from refld.records.works import AgentName
from refld.settings import ProceedingsSettings
from refld.text.metadata_fields import parse_name_fields

_VERSION = "5.5.0"
_NAMESPACE = f"http://www.crossref.org/schema/{_VERSION}"
_JATS_NAMESPACE = "http://www.ncbi.nlm.nih.gov/JATS1"
_MAX_NAME_LENGTH = 200
_MAX_INSTITUTION_LENGTH = 1024


def write_deposit(dataset: ConfiguredDataset, stream: BinaryIO) -> list[str]:
    """Write the volume and its papers to `stream`, and return warnings about omitted papers."""
    deposit, volume = (
        dataset.settings.deposit,
        dataset.settings.proceedings or ProceedingsSettings(""),
    )
    require_settings(
        "proceedings",
        title=volume.title,
        year=volume.publication_year,
        event=volume.event,
        publisher=volume.publisher,
        uri=volume.uri or not volume.doi,
    )
    # Crossref ignores a deposit whose timestamp is not greater than that of the last one.
    timestamp = str(deposit.timestamp or datetime.now(UTC).strftime("%Y%m%d%H%M%S"))
    head = build_head(deposit, timestamp, timestamp)
    add_element(head, "registrant", deposit.registrant or deposit.depositor)
    papers = PaperSelection(
        dataset,
        lambda paper: {
            "DOI": paper.work.doi,
            "title": paper.work.title,
            "URI": _get_landing_page(paper),
        },
    )
    with etree.xmlfile(stream, encoding="utf-8") as writer:
        writer.write_declaration()
        with writer.element("doi_batch", xmlns=_NAMESPACE, version=_VERSION):
            writer.write("\n", head, pretty_print=True)
            with writer.element("body"), writer.element("conference"):
                writer.write("\n", *_build_volume_elements(volume), pretty_print=True)
                for paper in papers:
                    writer.write(_build_paper_element(dataset, paper), pretty_print=True)
    stream.write(b"\n")
    return papers.list_warnings()


def _get_landing_page(paper: DepositPaper) -> str | None:
    """Return the URL to which the DOI of `paper` resolves."""
    record = paper.citing_paper.paper
    urls = filter(None, (*record.same_as, record.details.full_text_url))
    return next((url for url in urls if url.startswith("http") and "doi.org/" not in url), None)


def _build_volume_elements(volume: ProceedingsSettings) -> list[Element]:
    conference = etree.Element("conference")
    _add_contributors(conference, parse_name_fields(volume.editors, split_names), "editor")
    event = add_element(conference, "event_metadata")
    add_element(event, "conference_name", volume.event)
    add_values(event, "conference_location", volume.place)
    date_parts = {
        f"{prefix}_{unit}": str(getattr(date, unit))
        for prefix, date in (("start", volume.start_date), ("end", volume.end_date))
        for unit in ("year", "month", "day")
        if date
    }
    if date_parts:
        add_element(event, "conference_date", **date_parts)
    metadata = add_element(conference, "proceedings_metadata")
    add_element(metadata, "proceedings_title", volume.title)
    add_element(add_element(metadata, "publisher"), "publisher_name", volume.publisher)
    add_element(add_element(metadata, "publication_date"), "year", str(volume.publication_year))
    if volume.isbn:
        add_element(metadata, "isbn", volume.isbn)
    else:
        add_element(metadata, "noisbn", reason="archive_volume")
    if volume.doi:
        _add_doi_data(metadata, volume.doi, volume.uri)
    return list(conference)


def _build_paper_element(dataset: Dataset, paper: DepositPaper) -> Element:
    citing_paper, work = paper
    element = etree.Element("conference_paper")
    _add_contributors(element, work.authors, "author")
    add_element(add_element(element, "titles"), "title", work.title)
    if abstract := citing_paper.paper.details.abstract:
        add_element(add_element(element, "abstract", xmlns=_JATS_NAMESPACE), "p", abstract)
    if work.year:
        add_element(add_element(element, "publication_date"), "year", str(work.year))
    if work.first_page and len(work.first_page + (work.last_page or "")) <= MAX_NUMBER_LENGTH:
        pages = add_element(element, "pages")
        add_element(pages, "first_page", work.first_page)
        add_values(pages, "last_page", work.last_page)
    _add_doi_data(element, work.doi, _get_landing_page(paper))
    if citing_paper.paper.references:
        add_citation_list(element, dataset, citing_paper)
    return element


def _add_doi_data(parent: Element, doi: str | None, url: str | None) -> None:
    doi_data = add_element(parent, "doi_data")
    add_element(doi_data, "doi", doi)
    add_element(doi_data, "resource", url)


def _add_contributors(parent: Element, names: Sequence[AgentName], role: str) -> None:
    if not names:
        return
    contributors = add_element(parent, "contributors")
    for index, name in enumerate(names):
        attributes = {"sequence": "additional" if index else "first", "contributor_role": role}
        if name.name:
            add_element(contributors, "organization", name.name[:_MAX_NAME_LENGTH], **attributes)
            continue
        person = add_element(contributors, "person_name", **attributes)
        add_values(person, "given_name", (name.given or "")[:_MAX_NAME_LENGTH])
        add_element(person, "surname", name.sort_name[:_MAX_NAME_LENGTH])
        add_values(person, "suffix", name.suffix)
        if name.affiliations:
            affiliations = add_element(person, "affiliations")
            for affiliation in name.affiliations:
                institution = add_element(affiliations, "institution")
                text = affiliation.text[:_MAX_INSTITUTION_LENGTH]
                add_element(institution, "institution_name", text)
                ror_ids = (uri for uri in affiliation.same_as if uri.startswith("https://ror.org/"))
                add_values(institution, "institution_id", *ror_ids, type="ror")
        add_values(person, "ORCID", name.orcid and f"https://orcid.org/{name.orcid}")

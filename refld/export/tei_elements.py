"""TEI elements for a work and for a paper's header, in GROBID's layout."""

from collections.abc import Sequence

from lxml import etree

from refld.export.xml_elements import Element, add_element, add_values, set_attributes
from refld.records.papers import PaperDetails
from refld.records.works import CONTRIBUTION_TYPES, AgentName, Work

TEI_NAMESPACE = "http://www.tei-c.org/ns/1.0"
XML_LANGUAGE_ATTRIBUTE = "{http://www.w3.org/XML/1998/namespace}lang"
_IDNO_TYPES = {"doi": "DOI", "arxiv": "arXiv", "pmid": "PMID", "ecli": "ECLI", "number": "number"}


def build_header(
    title: str | None, source: Element, details: PaperDetails, license_text: str | None = None
) -> Element:
    """Return a `teiHeader` whose `sourceDesc` is `source`.

    `license_text` is the dataset's licence, which applies if `details` has none.
    """
    header = etree.Element("teiHeader")
    set_attributes(header, **{XML_LANGUAGE_ATTRIBUTE: details.language})
    description = add_element(header, "fileDesc")
    add_element(add_element(description, "titleStmt"), "title", title, level="a", type="main")
    statement = add_element(description, "publicationStmt")
    if details.license:
        add_element(statement, "publisher")
        add_element(add_element(statement, "availability"), "licence", details.license)
    else:
        add_element(statement, "p", license_text)
    add_element(description, "sourceDesc").append(source)
    profile = etree.Element("profileDesc")
    if details.keywords or details.subjects:
        keywords = add_element(add_element(profile, "textClass"), "keywords")
        add_values(keywords, "term", *details.keywords)
        add_values(keywords, "term", *details.subjects, type="subject")
    if details.abstract:
        add_element(add_element(profile, "abstract"), "p", details.abstract)
    if len(profile):
        header.append(profile)
    return header


def build_bibl_struct(
    work: Work, uri: str | None, same_as: Sequence[str], *, is_analytic: bool = False
) -> Element:
    """Return the `biblStruct` of `work`, which has the URI `uri` and the other URIs `same_as`."""
    bibl_struct = etree.Element("biblStruct")
    set_attributes(bibl_struct, type=work.type, corresp=uri, sameAs=" ".join(same_as[:1]))
    is_analytic = is_analytic or bool(work.container) or work.type in CONTRIBUTION_TYPES
    # In `monogr`, TEI requires a title, then identifiers and pointers, and only then people.
    work_element = add_element(bibl_struct, "analytic" if is_analytic else "monogr")
    if work.title or not is_analytic:
        level = "a" if is_analytic else "m"
        add_element(work_element, "title", work.title, level=level, type="main")
    if is_analytic:
        _add_names(work_element, "author", work.authors)
    for field, idno_type in _IDNO_TYPES.items():
        add_values(work_element, "idno", getattr(work, field), type=idno_type)
    add_values(work_element, "idno", uri, *same_as, type="URI")
    if work.url:
        add_element(work_element, "ptr", target=work.url)
    monograph = add_element(bibl_struct, "monogr") if is_analytic else work_element
    if is_analytic:
        add_element(
            monograph, "title", work.container, level="j" if work.type == "article" else "m"
        )
    add_values(monograph, "idno", work.isbn, type="ISBN")
    add_values(monograph, "idno", work.issn, type="ISSN")
    _add_names(monograph, "author", () if is_analytic else work.authors)
    _add_names(monograph, "editor", work.editors)
    _add_names(monograph, "editor", work.translators, role="translator")
    add_values(monograph, "edition", work.edition)
    _add_imprint(monograph, work)
    if work.series:
        add_element(add_element(bibl_struct, "series"), "title", work.series, level="s")
    add_values(bibl_struct, "note", work.genre, type="report_type")
    add_values(bibl_struct, "note", work.court, type="court")
    return bibl_struct


def _add_imprint(monograph: Element, work: Work) -> None:
    imprint = add_element(monograph, "imprint")
    add_values(imprint, "publisher", work.publisher, work.organization)
    add_values(imprint, "pubPlace", work.location)
    add_values(imprint, "biblScope", work.volume, unit="volume")
    add_values(imprint, "biblScope", work.issue, unit="issue")
    if work.first_page and work.last_page:
        page_range = {"from": work.first_page, "to": work.last_page}
        add_element(imprint, "biblScope", unit="page", **page_range)
    else:
        add_values(imprint, "biblScope", work.first_page or work.article_number, unit="page")
    if work.year:
        add_element(imprint, "date", str(work.year), type="published", when=work.iso_date)
    elif not len(imprint):  # TEI allows no empty imprint
        add_element(imprint, "date")


def _add_names(parent: Element, tag: str, names: Sequence[AgentName], **attributes: str) -> None:
    for name in names:
        agent = add_element(parent, tag, None, **attributes)
        if name.name:
            add_element(agent, "orgName", name.name)
            continue
        person = add_element(agent, "persName")
        add_values(person, "forename", name.given)
        add_values(person, "surname", name.family)
        add_values(person, "genName", name.suffix)
        add_values(agent, "idno", name.orcid, type="ORCID")
        for affiliation in name.affiliations:
            element = add_element(agent, "affiliation")
            add_element(element, "note", affiliation.text, type="raw_affiliation")
            add_values(element, "orgName", affiliation.institution, type="institution")
            add_values(element, "idno", *affiliation.same_as, type="URI")

"""Reads TEI, mainly GROBID's. Tagged fields are used if the raw text is absent or too long."""

from msgspec.structs import replace

from refld.limits import MAX_REFERENCE_LENGTH
from refld.readers.passage_builder import (
    ElementRole,
    PassageBuilder,
    build_role_table,
    render_element,
)
from refld.readers.structured_references import build_entry_from_raw_text, build_entry_from_work
from refld.readers.tei_header import parse_affiliations, parse_header_details
from refld.records.documents import Document
from refld.records.references import RawReference
from refld.records.works import AgentName, Work
from refld.text.identifiers import find_arxiv_id, find_doi, find_orcid, find_url
from refld.text.markup import (
    Element,
    find_element_texts,
    find_first_text,
    get_element_text,
    normalise_markup_text,
)
from refld.text.metadata_fields import build_person_name, extract_year, parse_page_range
from refld.text.paper_details import attach_affiliations

_TEI_ROLES = build_role_table(
    block="p div ab item row figure figDesc lg abstract",
    heading="head",
    spaced="cell lb l s forename surname",
    skipped="listBibl formula label fw",
    note="note",
)
_RAW_TYPE = "raw_reference"
_ENTRY_TAGS = ("bibl", "biblStruct", "biblFull")


def read_tei(root: Element) -> Document:
    """Return the document for `root`. Lists in the TEI header describe the file and are skipped."""
    lists = [
        node
        for node in root.iterfind("text//listBibl")
        if not list(node.iterancestors("note", *_ENTRY_TAGS))
    ]
    entries = [
        replace(entry, key=node.get("id"), list_index=number)
        for number, reference_list in enumerate(lists)
        for node in reference_list
        if node.tag in _ENTRY_TAGS and (entry := _parse_entry(node)).text
    ]
    known_keys = {entry.key for entry in entries}

    def get_keys(element: Element) -> list[str]:
        targets = (element.get("target") or element.get("corresp") or "").split()
        return [key for target in targets if (key := target.removeprefix("#")) in known_keys]

    def get_role(element: Element) -> ElementRole | None:
        if element.tag == "head" and next(element.iterancestors()).tag == "figure":
            return "block"
        if element.tag == "listBibl" and next(element.iterancestors("note"), None) is not None:
            return None
        return (
            "superscript"
            if element.get("rend", "").startswith("sup")
            else _TEI_ROLES.get(element.tag)
        )

    builder = PassageBuilder()
    for part in (*root.iterfind("teiHeader//abstract"), *root.iterfind("text")):
        render_element(part, builder, get_role, get_keys).end_paragraph()
    byline = tuple(
        name
        for node in root.iterfind("teiHeader/fileDesc")
        for name in _extract_unstructured_authors(node)
    )
    advisors = _parse_contributors(
        root, "teiHeader//editor[@role='advisor']", "teiHeader//editor[@role='supervisor']"
    )
    return builder.populate_document(
        Document(
            "tei",
            entries=tuple(entries),
            work=_parse_header_metadata(root),
            byline=byline,
            details=parse_header_details(root, advisors),
        )
    )


def _parse_entry(element: Element) -> RawReference:
    raw_text = find_first_text(element, f"note[@type='{_RAW_TYPE}']")
    if raw_text and len(raw_text) > MAX_REFERENCE_LENGTH and _parse_work(element).title:
        raw_text = None
    if raw_text is None and element.tag == "biblStruct":
        notes = (
            get_element_text(node)
            for node in element.iterfind("note")
            if node.get("type") != _RAW_TYPE
        )
        return build_entry_from_work(
            _parse_work(element),
            _extract_unstructured_authors(element),
            " ".join(filter(None, notes)) or None,
        )
    builder = render_element(
        element, PassageBuilder(), lambda node: "spaced" if node.tag == "lb" else None, lambda _: []
    )
    entry = build_entry_from_raw_text(raw_text or builder.join_paragraphs().text)
    return replace(entry, marker=element.get("n") or entry.marker)


def _extract_unstructured_authors(element: Element) -> list[str]:
    """Return the authors of `element` if they are plain text, else an empty list."""
    authors = element.findall("*/author")
    is_split = any(node.find(".//surname") is not None for node in authors)
    return (
        []
        if is_split
        else [
            name
            for node in authors
            if (
                name := find_first_text(node, "persName", "name")
                or normalise_markup_text(node.text or "")
            )
        ]
    )


def _parse_contributors(element: Element, *paths: str) -> tuple[AgentName, ...]:
    names: list[AgentName] = []
    for node in next(filter(None, map(element.findall, paths)), ()):
        family = " ".join(
            find_element_texts(node, ".//nameLink") + find_element_texts(node, ".//surname")
        )
        orcid = find_orcid(find_first_text(node, "idno[@type='ORCID']") or "")
        if family:
            person = build_person_name(
                " ".join(find_element_texts(node, ".//forename")),
                family,
                find_first_text(node, ".//genName"),
                orcid,
            )
            names += attach_affiliations(person, parse_affiliations(node))
        elif name := find_first_text(node, "orgName"):
            names.append(AgentName(name=name))
    return tuple(names)


def _parse_work(entry: Element) -> Work:
    def get_scope(unit: str) -> str | None:
        element = entry.find(f".//biblScope[@unit='{unit}']")
        if element is None:
            return None
        return get_element_text(element) or "-".join(
            filter(None, (element.get("from"), element.get("to")))
        )

    def get_identifier(identifier_type: str) -> str:
        elements = (
            node for node in entry.iter("idno") if node.get("type", "").lower() == identifier_type
        )
        return get_element_text(next(elements, None))

    title, container = (
        find_first_text(entry, "analytic/title"),
        find_first_text(entry, "monogr/title"),
    )
    journal = find_first_text(entry, "monogr/title[@level='j']")
    dates = (node.get("when") or get_element_text(node) for node in entry.iter("date"))
    first_page, last_page = parse_page_range(get_scope("page"))
    return Work(
        type="article" if journal else None,
        authors=_parse_contributors(entry, "analytic/author", "monogr/author"),
        editors=_parse_contributors(entry, "*/editor"),
        title=title or (None if journal else container),
        container=journal or (container if title else None),
        year=extract_year(next(dates, None)),
        volume=get_scope("volume"),
        issue=get_scope("issue"),
        first_page=first_page,
        last_page=last_page,
        publisher=find_first_text(entry, ".//publisher"),
        location=find_first_text(entry, ".//pubPlace"),
        doi=find_doi(get_identifier("doi")),
        arxiv=find_arxiv_id(f"arXiv:{get_identifier('arxiv')}"),
        pmid=get_identifier("pmid") or None,
        url=next((find_url(node.get("target", "")) for node in entry.iter("ptr")), None),
    )


def _parse_header_metadata(root: Element) -> Work:
    source = root.find("teiHeader//sourceDesc/biblStruct")
    statement = Work(
        authors=_parse_contributors(root, "teiHeader//titleStmt/author"),
        title=find_first_text(root, "teiHeader//titleStmt/title"),
    )
    if source is None:
        return statement
    source_work = _parse_work(source)
    if any(author.affiliations for author in source_work.authors):
        statement = replace(statement, authors=())
    return statement.fill_missing_fields(source_work)

"""Reads JATS and the earlier NLM formats. Tagged fields are used without labelling."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from refld.readers.jats_front import (
    NAME_TAGS,
    parse_article_details,
    parse_article_metadata,
    parse_name,
)
from refld.readers.passage_builder import (
    ElementRole,
    PassageBuilder,
    build_role_table,
    render_element,
)
from refld.readers.structured_references import (
    append_link_identifiers,
    build_aligned_entry,
    build_entry_from_markup,
    build_entry_from_work,
    get_container_label,
    split_entry_number,
)
from refld.records.documents import Document
from refld.records.references import RawReference
from refld.records.works import AgentName, Work
from refld.text.identifiers import (
    find_arxiv_id,
    find_doi,
    find_isbn,
    find_issn,
    find_url,
)
from refld.text.markup import (
    Element,
    find_element_texts,
    find_first_text,
    get_element_text,
    remove_elements,
)
from refld.text.metadata_fields import (
    extract_year,
    infer_work_type,
    parse_page_range,
)

_JATS_ROLES = build_role_table(
    block="p sec tr list-item caption def-item disp-quote abstract ack fn-group table-wrap fig",
    heading="title",
    superscript="sup",
    spaced="td th break",
    skipped="ref-list label tex-math disp-formula object-id annotation graphic",
    note="fn",
)
_CITATION_TAGS = ("mixed-citation", "element-citation", "nlm-citation", "citation")
_TITLE_TAGS = ("article-title", "chapter-title", "part-title", "data-title")
_DATE_PATHS = ("year", "date/year", "string-date/year", "date", "string-date", "conf-date")
_ARXIV_ID_PATH = "pub-id[@pub-id-type='arxiv']"
_LABELS_BY_TAG = {
    **dict.fromkeys(_TITLE_TAGS, "title"),
    **dict.fromkeys(("fpage", "lpage", "page-range", "elocation-id"), "pages"),
    **{tag: tag for tag in ("volume", "issue", "edition", "series", "etal", "isbn")},
    "year": "date",
    "conf-name": "conference",
    "publisher-name": "publisher",
    "publisher-loc": "location",
    "institution": "organization",
}


def read_jats(article: Element) -> Document:
    """Return the document for `article`, excluding attached reviews and translations."""
    remove_elements(
        [*article.iter("sub-article", "response"), *article.iterfind(".//table-wrap-foot//label")]
    )
    # The alternatives are one name in several scripts.
    remove_elements(
        name
        for alternatives in article.iter(
            "name-alternatives", "collab-alternatives", "collab-name-alternatives"
        )
        for name in sorted(alternatives, key=lambda node: node.tag == "string-name")[1:]
    )
    details = parse_article_details(article)
    entries = [
        replace(entry, list_index=number)
        for number, reference_list in enumerate(
            node for node in article.iter("ref-list") if node.find("ref") is not None
        )
        for reference in reference_list.iterfind("ref")
        for entry in _iter_entries(reference)
    ]
    # A citation may point at a whole reference, or at one of the works in it.
    reference_ids = {
        node.get("id"): reference.get("id", "")
        for reference in article.iter("ref")
        for node in reference.iter(*_CITATION_TAGS)
    }

    def get_role(element: Element) -> ElementRole | None:
        parent = element.getparent()
        if element.tag == "title" and parent is not None and parent.tag == "caption":
            return "block"
        # If there is a reference list, notes hold funding and similar text, not references.
        return "block" if entries and element.tag == "fn" else _JATS_ROLES.get(element.tag)

    def get_keys(element: Element) -> list[str]:
        targets = element.get("rid", "").split() if element.tag == "xref" else []
        return [
            reference_ids.get(target, target)
            for target in targets
            if element.get("ref-type") in ("bibr", "ref", None)
        ]

    for note in article.iter("fn"):
        note.set("n", (find_first_text(note, "label") or "").strip(".)"))
    for node in article.iter(*_CITATION_TAGS):
        _insert_separators(node)
    builder = PassageBuilder()
    for path in (
        "front/*/abstract",
        "body",
        "book-body",
        "book-part",
        "floats-group",
        "back",
        "book-back",
    ):
        for part in article.iterfind(path):
            render_element(part, builder, get_role, get_keys).end_paragraph()
    work, byline = parse_article_metadata(article)
    return builder.populate_document(
        Document("jats", entries=tuple(entries), work=work, byline=byline, details=details)
    )


def _iter_entries(reference: Element) -> Iterator[RawReference]:
    """Yield an entry per work in `reference`, merging a mixed and a structured citation."""
    citations = list(reference.iter(*_CITATION_TAGS))
    mixed_citations = [citation for citation in citations if citation.tag == "mixed-citation"]
    structured = [citation for citation in citations if citation.tag != "mixed-citation"]
    if (
        reference.find("citation-alternatives") is not None
        or len(mixed_citations) == len(structured) == 1
    ):
        pairs = (
            [(next(iter(mixed_citations), None), [*structured, *mixed_citations][0])]
            if citations
            else []
        )
    else:
        pairs = [
            (citation if _has_inline_text(citation) else None, citation) for citation in citations
        ]
    label = (find_first_text(reference, "label") or "").strip("[]().") or None
    remove_elements(reference.iter("label"))
    for text, fields in pairs or [(reference, reference)]:
        entry = _parse_entry(text, fields)
        if entry.text:
            yield replace(entry, key=reference.get("id"), marker=label or entry.marker)


def _has_inline_text(citation: Element) -> bool:
    """Return whether `citation` has untagged text.

    The oldest tag set has one element for mixed and structured citations.
    """
    texts = (citation.text, *(child.tail for child in citation))
    return any((text or "").strip() for text in texts)


def _parse_entry(text_element: Element | None, fields: Element) -> RawReference:
    work = _parse_cited_work(fields)
    # Some publishers tag only the journal and the year, and the rest must then be labelled.
    is_complete = bool((work.authors or work.editors) and (work.title or work.container))
    _insert_separators(fields)
    if text_element is None and (is_complete or work.title):
        groups = [
            element
            for element in fields.iter("person-group")
            if element.get("person-group-type") in ("author", None)
        ]
        unsplit_names = (
            []
            if work.authors
            else [get_element_text(element) for element in groups or fields.findall("string-name")]
        )
        return build_entry_from_work(
            work, unsplit_names, " ".join(find_element_texts(fields, "comment")) or None
        )
    text_element = fields if text_element is None else text_element
    if is_complete and text_element is fields:
        labels = _LABELS_BY_TAG | {
            "source": get_container_label(work) if work.container else "title"
        }
        builder = render_element(
            text_element,
            PassageBuilder(),
            _get_citation_element_role,
            lambda element: _get_field_labels(element, labels),
        )
        return build_entry_from_markup(builder.join_paragraphs(), work)
    marker, text = split_entry_number(
        render_element(text_element, PassageBuilder(), _get_citation_element_role, lambda _: [])
        .join_paragraphs()
        .text
    )
    if is_complete:
        return replace(build_aligned_entry(text, work), marker=marker)
    text = append_link_identifiers(text, [work.doi or "", *_extract_links(fields)])
    return RawReference(
        f"{text} PMID: {work.pmid}" if work.pmid and work.pmid not in text else text, marker
    )


def _get_citation_element_role(element: Element) -> ElementRole | None:
    """Return "skipped" if `element` is TeX source or a non-DOI ID that an archive appended."""
    is_hidden = element.tag in ("pub-id", "object-id") and element.get("pub-id-type") != "doi"
    return "skipped" if is_hidden or element.tag == "tex-math" else None


def _insert_separators(citation: Element) -> None:
    """Insert into `citation` the spaces and commas that a style sheet would generate."""
    for element in citation.iter(
        *NAME_TAGS, *_LABELS_BY_TAG, "surname", "given-names", "source", "person-group"
    ):
        following = element.getnext()
        if following is not None and not (element.tail or "").strip():
            is_listed = element.tag in NAME_TAGS and following.tag in NAME_TAGS
            element.tail = ", " if is_listed else "–" if following.tag == "lpage" else " "
    for element in citation.iter("pub-id"):
        element.text = f" {(element.text or '').strip()}"


def _get_field_labels(element: Element, labels: dict[str, str]) -> list[str]:
    if element.tag in NAME_TAGS:
        role = _get_contributor_role(element)
        return [role if role in ("editor", "translator") else "author"]
    label = "doi" if element.get("pub-id-type") == "doi" else labels.get(str(element.tag))
    return [label] if label else []


def _get_contributor_role(name: Element) -> str:
    groups = (group.get("person-group-type") for group in name.iterancestors("person-group"))
    role = next(groups, None) or "author"
    return "editor" if "editor" in role or role == "transed" else role


def _extract_links(citation: Element) -> list[str]:
    return [link.get("href") or get_element_text(link) for link in citation.iter("ext-link", "uri")]


def _find_linked_pmid(citation: Element) -> str | None:
    links = citation.iterfind(".//ext-link[@ext-link-type='pmid']")
    values = (value for link in links for value in (link.get("href", ""), get_element_text(link)))
    return next(filter(str.isdecimal, values), None)


def _parse_contributors(citation: Element, *roles: str) -> tuple[AgentName, ...]:
    parsed_names = [
        parse_name(contributor)
        for contributor in list(citation.iter(*NAME_TAGS))
        if _get_contributor_role(contributor) in roles
    ]
    # An unsplit name would be dropped, so in that case all names are parsed from the text.
    return (
        tuple(name for contributor in parsed_names for name in contributor)
        if all(parsed_names)
        else ()
    )


def _parse_cited_work(citation: Element) -> Work:
    def find_value(*tags: str) -> str | None:
        return find_first_text(citation, *(f".//{tag}" for tag in tags))

    work_type = infer_work_type([citation.get("publication-type"), citation.get("citation-type")])
    title, source = find_value(*_TITLE_TAGS), find_value("source", "conf-name")
    if (
        title is None
        and work_type != "article"
        and not (work_type is None and find_value("volume"))
    ):
        title, source = find_value("source"), find_value("conf-name")
    date, links = find_first_text(citation, *_DATE_PATHS) or "", _extract_links(citation)
    suffix = re.fullmatch(r"(?:\d{4}|n\. ?d\.|in press)[ \-]?([a-z])", date)
    first_page, last_page = parse_page_range(
        find_value("fpage", "page-range", "elocation-id"), find_value("lpage")
    )
    dois = (
        find_doi(text)
        for text in (
            find_value("pub-id[@pub-id-type='doi']") or "",
            *links,
            get_element_text(citation.find("comment")),
        )
    )
    return Work(
        type="chapter" if work_type == "book" and title and source else work_type,
        authors=_parse_contributors(
            citation, "author", "allauthors", "inventor", "compiler", "curator"
        ),
        et_al=citation.find(".//etal") is not None,
        editors=_parse_contributors(citation, "editor"),
        translators=_parse_contributors(citation, "translator"),
        title=title and title.removesuffix("."),
        container=source,
        series=find_value("series"),
        year=extract_year(date),
        year_suffix=suffix[1] if suffix else None,
        volume=find_value("volume"),
        issue=find_value("issue"),
        first_page=first_page,
        last_page=last_page,
        edition=find_value("edition"),
        publisher=find_value("publisher-name"),
        organization=find_value("institution"),
        location=find_value("publisher-loc", "conf-loc"),
        doi=next(filter(None, dois), None),
        arxiv=find_arxiv_id(
            " ".join([f"arXiv:{find_first_text(citation, _ARXIV_ID_PATH)}", *links])
        ),
        pmid=find_value("pub-id[@pub-id-type='pmid']") or _find_linked_pmid(citation),
        isbn=find_isbn(find_value("isbn", "pub-id[@pub-id-type='isbn']") or ""),
        issn=find_issn(f"ISSN {find_value('issn', 'issn-l')}"),
        url=next((find_url(text) for text in links if not find_doi(text)), None),
    )

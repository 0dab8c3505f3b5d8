"""Parses the front matter of a JATS document: the paper's metadata, authors and details."""

from copy import deepcopy

from refld.records.papers import PaperDetails
from refld.records.works import Affiliation, AgentName, Work
from refld.text.identifiers import find_doi, find_issn, find_orcid
from refld.text.markup import (
    Element,
    find_element_texts,
    find_first_text,
    get_block_text,
    get_element_text,
    normalise_markup_text,
    remove_elements,
)
from refld.text.metadata_fields import build_person_name, extract_year, parse_page_range
from refld.text.paper_details import attach_affiliations, build_affiliation, build_paper_details

_GROUP_NAME_TAGS = ("collab", "collab-name")
NAME_TAGS = ("name", "string-name", *_GROUP_NAME_TAGS)
_AFFILIATION_TAGS = ("aff", "aff-alternatives")
_ADVISOR_TYPES = ("advisor", "supervisor")


def parse_name(element: Element, orcid: str | None = None) -> tuple[AgentName, ...]:
    if element.tag in _GROUP_NAME_TAGS:
        remove_elements(element.iter("contrib-group", "xref"))
        return (AgentName(name=name),) if (name := get_element_text(element)) else ()
    given, family, suffix = (
        find_first_text(element, tag) for tag in ("given-names", "surname", "suffix")
    )
    return build_person_name(given, family, suffix, orcid)


def _find_metadata(article: Element) -> Element:
    return next(
        article.iter("article-meta", "book-part-meta", "book-meta"), article.makeelement("none")
    )


def parse_article_metadata(article: Element) -> tuple[Work, tuple[str, ...]]:
    """Return the work for `article`, and its byline if any name is not split into parts."""
    meta = _find_metadata(article)
    affiliation_index = _AffiliationIndex(meta)
    remove_elements(
        element for title in meta.iterfind("title-group") for element in title.iter("xref", "fn")
    )
    authors: list[AgentName] = []
    byline: list[str] = []
    for element in meta.findall("contrib-group/contrib"):
        name = next(element.iter(*NAME_TAGS), None)
        if name is not None and element.get("contrib-type", "author") == "author":
            parsed_names = parse_name(
                name, find_orcid(" ".join(find_element_texts(element, "contrib-id")))
            )
            authors += attach_affiliations(
                parsed_names, affiliation_index.find_affiliations(element)
            )
            byline += [author.full_name for author in parsed_names] or [get_element_text(name)]
    titles = (
        find_first_text(meta, "*/article-title", "*/title", "*/book-title"),
        find_first_text(meta, "*/subtitle"),
    )
    first_page, last_page = parse_page_range(
        find_first_text(meta, "fpage", "elocation-id"), find_first_text(meta, "lpage")
    )
    journal = find_first_text(
        article, "front/journal-meta//journal-title", "front/journal-meta//abbrev-journal-title"
    )
    issued = (
        "pub-date[@pub-type='ppub']/year",
        "pub-date[@pub-type='collection']/year",
        "pub-date/year",
    )
    work = Work(
        type="article" if journal else None,
        authors=tuple(authors),
        title=": ".join(filter(None, titles)) or None,
        container=journal,
        year=extract_year(find_first_text(meta, *issued)),
        volume=find_first_text(meta, "volume"),
        issue=find_first_text(meta, "issue"),
        first_page=first_page,
        last_page=last_page,
        publisher=find_first_text(article, "front//publisher-name", "book-meta//publisher-name"),
        doi=find_doi(
            find_first_text(meta, "*[@pub-id-type='doi']", "*[@book-part-id-type='doi']") or ""
        ),
        pmid=find_first_text(meta, "article-id[@pub-id-type='pmid']"),
        issn=find_issn(f"ISSN {find_first_text(article, 'front/journal-meta/issn')}"),
    )
    return work, tuple(byline) if len(byline) > len(authors) else ()


class _AffiliationIndex:
    """Resolves the affiliations of the contributors in `meta`."""

    def __init__(self, meta: Element) -> None:
        self._affiliations_by_id = {
            node.get("id"): _parse_affiliation(node)
            for node in meta.iter(*_AFFILIATION_TAGS)
            if node.get("id")
        }
        self._linked_ids = {
            target for node in meta.iter("contrib") for target in _get_targets(node)
        }
        self._shared_affiliations = {
            parent: self._parse_shared_affiliation(parent)
            for parent in (meta, *meta.iter("contrib-group"))
        }

    def _parse_shared_affiliation(self, parent: Element) -> tuple[Affiliation, ...]:
        """Return the only affiliation in `parent` if nothing links to it; several are ambiguous."""
        nodes = list(parent.iterchildren(*_AFFILIATION_TAGS))
        is_shared = len(nodes) == 1 and nodes[0].get("id") not in self._linked_ids
        return (
            _parse_affiliation(nodes[0])
            if is_shared and len(nodes[0].findall("sup")) + len(nodes[0].findall("label")) < 2
            else ()
        )

    def find_affiliations(self, contributor: Element) -> list[Affiliation]:
        """Return the nested and linked affiliations of `contributor`, or else its group's."""
        groups = [
            *map(_parse_affiliation, contributor.iterchildren(*_AFFILIATION_TAGS)),
            *(self._affiliations_by_id.get(target, ()) for target in _get_targets(contributor)),
        ]
        if not any(groups):
            shared = (
                self._shared_affiliations.get(node, ()) for node in contributor.iterancestors()
            )
            groups = [next(filter(None, shared), ())]
        return [affiliation for group in groups for affiliation in group]


def _get_targets(contributor: Element) -> list[str]:
    nodes = (contributor, *contributor.iterfind("xref"))
    return [target for node in nodes for target in node.get("rid", "").split()]


def _parse_affiliation(element: Element) -> tuple[Affiliation, ...]:
    element = deepcopy(next(element.iter("aff"), element))
    identifiers = find_element_texts(element, ".//institution-id")
    if len(element) and element[0].tag == "sup" and not (element.text or "").strip():
        remove_elements([element[0]])
    remove_elements(element.iter("label", "email", "institution-id", "xref", "phone", "fax"))
    # SciELO has the printed text next to the tagged and the normalised parts.
    printed_text = find_first_text(element, "institution[@content-type='original']")
    remove_elements(element.iterfind("institution[@content-type='original']"))
    remove_elements(element.iterfind("institution[@content-type='normalized']"))
    institutions = [
        get_element_text(node)
        for node in element.iter("institution")
        if not node.get("content-type", "").lower().startswith(("dep", "org-div", "orgdiv"))
    ]
    # Its older files have the printed text after the last element.
    trailing_text = normalise_markup_text((element[-1].tail or "") if len(element) else "")
    if institutions and all(name and name in trailing_text for name in institutions):
        printed_text = printed_text or trailing_text
    for node in element.iter(
        "institution",
        "institution-wrap",
        "addr-line",
        "city",
        "state",
        "named-content",
        "postal-code",
        "break",
    ):
        is_last = next((n for n in node.itersiblings() if n.tag != "removed"), None) is None
        if not (is_last or (node.tail or "").strip() or get_element_text(node).endswith(",")):
            node.tail = ", "
    institution = institutions[0] if len(institutions) == 1 else None
    # Some publishers tag the department and the institution as one element.
    if "," in (institution or "").strip(", "):
        institution = None
    return build_affiliation(printed_text or get_element_text(element), institution, identifiers)


def parse_article_details(article: Element) -> PaperDetails:
    """Return the abstract, keywords, licence and other details of `article`."""
    meta = _find_metadata(article)
    abstracts = sorted(meta.iterfind("abstract"), key=lambda node: "abstract-type" in node.attrib)
    abstract = deepcopy(abstracts[0]) if abstracts else article.makeelement("abstract")
    remove_elements(
        [*abstract.iterfind("title"), *abstract.iter("object-id", "label", "tex-math", "fn")]
    )
    language = article.get("lang")
    keyword_groups = [
        group
        for group in meta.iterfind("kwd-group")
        if not group.get("kwd-group-type", "").lower().startswith("abbr")
    ]
    return build_paper_details(
        abstract=get_block_text(abstract),
        keywords=[text for group in keyword_groups for text in find_element_texts(group, ".//kwd")],
        subjects=[
            text
            for group in meta.iterfind("article-categories/subj-group")
            if group.get("subj-group-type") not in ("heading", "display-channel", "article-type")
            for text in find_element_texts(group, ".//subject")
        ],
        language=language,
        licenses=[
            text
            for node in meta.iterfind("permissions/license")
            for text in (
                node.get("href"),
                find_first_text(node, "license_ref"),
                *(
                    link.get("href")
                    for link in node.iter("ext-link")
                    if "creativecommons.org" in link.get("href", "")
                ),
                find_first_text(node, "license-p", "p"),
            )
        ],
        advisors=[
            name
            for node in meta.iterfind("contrib-group/contrib")
            if node.get("contrib-type") in _ADVISOR_TYPES
            for name in parse_name(next(node.iter(*NAME_TAGS), node))
        ],
        full_text_urls=[node.get("href") for node in meta.iterfind("self-uri")],
    )

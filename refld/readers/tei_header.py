"""Parses the paper's details and its authors' affiliations in a TEI header."""

from copy import deepcopy

from refld.records.papers import PaperDetails
from refld.records.works import Affiliation, AgentName
from refld.text.markup import (
    Element,
    find_element_texts,
    find_first_text,
    get_block_text,
    get_element_text,
    remove_elements,
)
from refld.text.paper_details import build_affiliation, build_paper_details


def parse_affiliations(author: Element) -> list[Affiliation]:
    """Return the affiliations of `author`, or [] if it is an author of a cited work."""
    if next(author.iterancestors("teiHeader"), None) is None:
        return []
    return [value for node in author.iterfind("affiliation") for value in _parse_affiliation(node)]


def _parse_affiliation(element: Element) -> tuple[Affiliation, ...]:
    element = deepcopy(element)
    identifiers = [
        *find_element_texts(element, ".//idno"),
        *(node.get("ref") for node in element.iter("affiliation", "orgName")),
    ]
    remove_elements(element.iter("label", "email", "idno"))
    text = find_first_text(element, "note[@type='raw_affiliation']")
    if text is None and any(
        part.strip() for part in (element.text or "", *(node.tail or "" for node in element))
    ):
        text = get_element_text(element)
    leaves = (get_element_text(node) for node in element.iter() if len(node) == 0)
    institutions = find_element_texts(element, "orgName[@type='institution']")
    return build_affiliation(
        text or ", ".join(filter(None, leaves)),
        institutions[0] if len(institutions) == 1 else None,
        identifiers,
    )


def parse_header_details(root: Element, advisors: tuple[AgentName, ...]) -> PaperDetails:
    """Return the details in the header of `root`, with `advisors`."""
    header = next(root.iter("teiHeader"), root.makeelement("teiHeader"))
    terms = header.findall(".//keywords//term") or header.findall(".//keywords")
    language_tags = [
        *(node.get("ident") for node in header.iterfind(".//langUsage/language")),
        *(node.get("lang") for node in (*root.iterfind("text"), header, root)),
    ]
    return build_paper_details(
        abstract=get_block_text(header.find(".//abstract")),
        keywords=[get_element_text(term) for term in terms if term.get("type") != "subject"],
        subjects=[
            *(get_element_text(term) for term in terms if term.get("type") == "subject"),
            *find_element_texts(header, ".//classCode"),
        ],
        language=next(filter(None, language_tags), None),
        licenses=[
            text
            for node in header.iter("licence")
            for text in (node.get("target"), get_block_text(node))
        ],
        advisors=advisors,
        full_text_urls=[
            node.get("target") for node in header.iterfind(".//ptr[@type='full_text']")
        ],
    )

"""Finds the visible reference list of a page: similar elements under a heading."""

import re
from collections.abc import Iterator

from refld.readers.html.text import HTML_ROLES
from refld.readers.passage_builder import ElementRole, PassageBuilder, render_element
from refld.readers.structured_references import append_link_identifiers, split_entry_number
from refld.records.references import RawReference
from refld.text.folding import fold_to_alphanumeric
from refld.text.markup import Element, get_element_text, remove_elements
from refld.text.patterns import YEAR_PATTERN

_HEADING_TAGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_LIST_HEADING_PATTERN = (
    r"\d*(?:selected|cited|additional|supplementary|methods)?(?:references|bibliograph(?:y|ie)"
    r"|bibliografi[ae]|referencias|riferimenti|literatur(?:e|verzeichnis)?|works)"
    r"(?:cited|andnotes|andlinks|bibliogra[a-z]+)?\d*|literaturacitada|spisokliteratury|literatura"
)
_LIST_ATTRIBUTE_PATTERN = (
    r"(?i)(?:^| )(?:ref-?list|references|(?:doc-|ltx_)?bibliography|csl-bib-body)(?: |$)"
)
_ITEM_TAGS = ("li", "p", "div", "article", "dd", "tr", "section", "cite")
_STANDALONE_YEAR_PATTERN = rf"(?<!\d){YEAR_PATTERN}(?!\d)"
_MAX_ENTRY_LENGTH = 3000  # characters; a longer element holds several entries
_SERVICE_LINK_PATTERN = (
    r"(?i)\W*(?:(?:view|open|find|search|get) (?:(?:at|in|on|it|this)\b.{0,30}|url|record)"
    r"|(?:view |get |free |publisher )?(?:article|chapter|book|links?|pdf|full ?text|abstract)"
    r"|cross ?ref(?: full text)?|pubmed(?:/ncbi| central| abstract)?|pmc(?: free article)?"
    r"|google (?:scholar|preview)|scopus|web of science|isi|cas|ads|doi|medline|highwire|worldcat"
    r"|mathscinet|math|cited (?:by|\d+ times?).{0,12}|\d+ more|back to text|ref list)?\W*"
)
_LABEL_CLASS_PATTERN = r"(?:^| )(?:label|ltx_tag|csl-left-margin|ref-label)(?: |$)"


def _iter_list_headings(page: Element) -> Iterator[Element]:
    for node in page.iter(*_HEADING_TAGS):
        text = fold_to_alphanumeric(get_element_text(node))
        if re.fullmatch(_LIST_HEADING_PATTERN, text) and text not in ("works", "literature"):
            yield node


def has_list_heading(page: Element) -> bool:
    """Return whether `page` has a heading such as "References" followed by a year."""
    last = [*_iter_list_headings(page)][-1:]
    return any(
        re.search(_STANDALONE_YEAR_PATTERN, get_element_text(node))
        for heading in last
        for node in _iter_section_elements(heading)
    )


def _iter_section_elements(heading: Element) -> Iterator[Element]:
    """Yield the outermost elements from `heading` to the next of equal or higher level."""
    end_tags = _HEADING_TAGS[: _HEADING_TAGS.index(str(heading.tag)) + 1]
    for level in (heading, *heading.iterancestors()):
        has_text = False
        for node in level.itersiblings():
            if (
                node.tag == "footer"
                or next(node.iter(*end_tags), None) is not None
                or (node.tag == "hr" and has_text)
            ):
                return
            has_text = has_text or bool(re.search(_STANDALONE_YEAR_PATTERN, get_element_text(node)))
            yield node
        if has_text:  # content after the heading's section is not part of the article
            return


def _find_entry_elements(region: list[Element]) -> list[Element]:
    """Return the group of same-path elements in `region` with the most members with a year."""
    groups: dict[tuple[object, ...], list[Element]] = {}
    for node in (node for top in region for node in top.iter(*_ITEM_TAGS)):
        ancestor_tags = tuple(parent.tag for parent in node.iterancestors())
        groups.setdefault((node.tag, *ancestor_tags), []).append(node)

    def score_group(members: list[Element]) -> tuple[int, int]:
        texts = [text for text in map(get_element_text, members) if len(text) < _MAX_ENTRY_LENGTH]
        dated = [
            text for text in texts if len(text) > 20 and re.search(_STANDALONE_YEAR_PATTERN, text)
        ]
        return len(dated), sum(map(len, dated))

    scored = [(score_group(members), members) for members in groups.values()]
    max_count = max((count for (count, _), _ in scored), default=0)
    # An entry's parts may each have a date, as its DOI does. The entry holds more text.
    candidates = [
        (size, members) for (count, size), members in scored if count and count * 2 > max_count
    ]
    max_size = max((size for size, _ in candidates), default=0)
    for size, members in candidates:
        are_single_entries = all(
            _count_lines_with_year(node) <= min(len(members), 2) for node in members
        )
        if size * 10 >= max_size * 8 and are_single_entries:
            # Among paragraphs there may be a label, such as "Primary sources".
            return [
                node
                for node in members
                if node.tag == "li" or _is_possible_reference(get_element_text(node))
            ]
    return []


def _is_possible_reference(text: str) -> bool:
    return len(text) > 40 or bool(re.search(r"\d|[.,] .*[.,]", text))


def _count_lines_with_year(element: Element) -> int:
    """Count the lines of `element` with a year. Several indicate more than one entry."""

    def get_role(part: Element) -> ElementRole | None:
        return "block" if part.tag in ("br", "li", "p") else None

    lines = render_element(element, PassageBuilder(), get_role, lambda _: []).build_passages()
    return sum(
        len(line.text) > 50 and bool(re.search(_STANDALONE_YEAR_PATTERN, line.text))
        for line in lines
    )


def extract_entries(page: Element) -> tuple[list[RawReference], dict[str, str]]:
    """Remove the entries from `page`; return them and a map from element ID to entry key."""
    entries: list[RawReference] = []
    targets: dict[str, str] = {}
    seen: set[str] = set()
    for section, items in enumerate(
        filter(None, map(_find_entry_elements, _iter_list_regions(page)))
    ):
        parsed_items = [(_parse_entry(item, number), item) for number, item in enumerate(items, 1)]
        # A page may show its list twice, once in a side panel.
        if not seen.issuperset(entry.text for entry, _ in parsed_items):
            for entry, item in (pair for pair in parsed_items if pair[0].text):
                key = f"entry {len(entries)}"
                entries.append(RawReference(entry.text, entry.marker, list_index=section, key=key))
                names = (node.get(name) for node in item.iter() for name in ("id", "name"))
                targets.update((name, key) for name in names if name)
            seen.update(entry.text for entry, _ in parsed_items)
        remove_elements(items)
    return entries, targets


def _iter_list_regions(page: Element) -> Iterator[list[Element]]:
    for heading in list(_iter_list_headings(page)):
        yield list(_iter_section_elements(heading))
    for node in list(page.iter("ol", "ul", "div", "section", "dl")):
        if re.search(
            _LIST_ATTRIBUTE_PATTERN,
            " ".join(node.get(name, "") for name in ("id", "class", "role")),
        ):
            yield list(node)


def _parse_entry(item: Element, number: int) -> RawReference:
    def get_role(element: Element) -> ElementRole | None:
        if element.tag in ("a", "button", "span", "li") and _is_service_link(element):
            return "skipped"
        return "spaced" if HTML_ROLES.get(element.tag) in ("block", "heading", "spaced") else None

    text = render_element(item, PassageBuilder(), get_role, lambda _: []).join_paragraphs().text
    labels = (
        node for node in item.iter() if re.search(_LABEL_CLASS_PATTERN, node.get("class", ""))
    )
    label = get_element_text(next(labels, None))
    label = label if text.startswith(label) else ""
    text = text.removeprefix(label)
    marker, text = split_entry_number(re.sub(r"(?: ?(?:[·|—↩↑]|\[ ?\]))+$", "", text).lstrip("↵^ "))
    marker = marker or (label.strip("[]().") if " " not in label else None) or None
    if marker is None and text.startswith(f"{number} "):
        marker, text = text.split(" ", 1)
    if marker is None and item.tag == "li" and next(item.iterancestors()).tag == "ol":
        marker = str(number)
    links = [node.get("href", "") for node in item.iter("a")]
    return RawReference(text and append_link_identifiers(text, links), marker)


def _is_service_link(element: Element) -> bool:
    """Return whether `element` is a link that the site added, such as "Google Scholar"."""
    text = get_element_text(element)
    matches_service = (
        any(map(str.isalpha, text)) and len(text) < 50 and re.fullmatch(_SERVICE_LINK_PATTERN, text)
    )
    return bool(matches_service) and (
        element.tag != "span" or text.lower().startswith(("cited ", "+"))
    )

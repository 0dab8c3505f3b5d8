"""Reads a CEUR-WS volume: a directory of PDFs and the index page that lists them."""

import posixpath
import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import unquote

from msgspec.structs import replace

from refld.errors import UnreadableDocumentError
from refld.inputs.file_tree import join_path
from refld.inputs.manifest import (
    ExportManifest,
    build_failed_document,
    build_metadata_only_document,
)
from refld.records.papers import InputDocument
from refld.records.works import AgentName, NameSplitter, Work
from refld.text.markup import FILE_HEADER_BYTES, Element, get_element_text, parse_html
from refld.text.metadata_fields import extract_year, parse_name_fields, parse_page_range
from refld.text.paper_details import build_paper_details

_PAPER_LINK_PATTERN = (
    r"(?i)(?:https?://(?:www\.)?ceur-ws\.org/Vol-\d+/)?([^:?#]+\.(?:pdf|ps|ps\.gz))"
)
_NON_PAPER_TITLE_PATTERN = (
    r"(?i)\W*(?:preface|foreword|front ?matter|table of contents|title page|author index)\W*$"
    r"|.{0,40}\b(?:complete|entire|whole|full|download|all)\b.{0,20}\b(?:proceedings|volume)\b.{0,40}$"
    r"|\W*proceedings\b"
)
_FORMAT_NAME_PATTERN = (
    r"(?i)\W*(?:pdf|ps|postscript|paper|full ?text|slides|poster|presentation)?\W*"
)


def collect_ceur_documents(
    page_names: list[str], manifest: ExportManifest
) -> Iterator[InputDocument]:
    """Register in `manifest` the PDFs that the volume indexes among `page_names` list.

    Yield the listed papers that have no readable file, and the pages that cannot be read.
    """
    for name in page_names:
        try:
            header = manifest.file_tree.read_header(name, FILE_HEADER_BYTES).replace(b"\0", b"")
            # An article's page may cite a volume, but its title does not name one.
            if not re.search(
                rb'(?i)class="?CEURVOLNR|<title>[^<]{0,40}CEUR[^<]{0,200}Vol-\d', header
            ) and not (re.search(rb">\s*Vol-\d+\s*<", header) and b"ceur" in header.lower()):
                continue
            manifest.consumed_files.add(name)
            yield from _collect_volume_documents(
                name, parse_html(manifest.file_tree.read_file(name)), manifest
            )
        except UnreadableDocumentError as error:
            manifest.consumed_files.add(name)
            yield build_failed_document(name, error)


def _collect_volume_documents(
    index_name: str, page: Element, manifest: ExportManifest
) -> Iterator[InputDocument]:
    for line_break in page.iter("br"):
        line_break.text = " "
    volume = _parse_proceedings(page, manifest.options.split_names)
    preceding_count, following_count = (
        sum(_find_italic_sibling(link, before=is_preceding) is not None for link in page.iter("a"))
        for is_preceding in (True, False)
    )
    language = next(iter(_find_texts_by_class(page, "CEURLANG")), None)
    licenses = [
        *(
            link.get("href")
            for link in page.iter("a")
            if "creativecommons.org/licenses/" in link.get("href", "")
        ),
        *_find_texts_by_class(page, "CEURLIC"),
    ]
    seen_names: set[str] = set()
    for link in page.iter("a"):
        target = re.fullmatch(_PAPER_LINK_PATTERN, link.get("href", "").strip())
        name = join_path(posixpath.dirname(index_name), unquote(target[1])) if target else ""
        if target is None or name in seen_names or name.startswith(("../", "/")):
            continue
        work = _parse_paper_link(
            link, preceding_count > following_count, manifest.options.split_names
        )
        if work is None:
            manifest.supplementary_files.add(name)
            continue
        seen_names.add(name)
        url = f"https://ceur-ws.org/Vol-{volume.volume}/{target[1]}" if volume.volume else None
        record = InputDocument(
            name,
            work=replace(work, url=url).fill_missing_fields(volume),
            same_as=_extract_rdfa_uri(link),
            details=build_paper_details(language=language, licenses=licenses, full_text_urls=[url]),
        )
        if manifest.file_tree.get_file_size(name) is None:
            yield build_metadata_only_document(
                record, "the index page lists the file, but it is missing"
            )
        elif name.lower().endswith(".pdf"):
            manifest.register_full_text(name, record, ".pdf")
        else:
            manifest.consumed_files.add(name)
            yield build_metadata_only_document(record, "unsupported format: PostScript")


def _find_texts_by_class(element: Element, *classes: str) -> list[str]:
    matches = (descendant for descendant in element.iter() if descendant.get("class") in classes)
    return [text for descendant in matches if (text := get_element_text(descendant))]


def _parse_proceedings(page: Element, split_names: NameSplitter) -> Work:
    """Return the volume metadata in `page`, which all its papers share."""
    text = get_element_text(page)
    title = next(iter(_find_texts_by_class(page, "CEURFULLTITLE")), None) or _find_heading_title(
        page
    )
    volume_match = re.search(
        r"Vol-(\d+)", " ".join([*_find_texts_by_class(page, "CEURVOLNR"), text])
    )
    copyright_match = re.search(r"© ?(\d{4})", text)
    return Work(
        type="workshop-paper" if "workshop" in (title or "").lower() else "conference-paper",
        editors=parse_name_fields(_find_texts_by_class(page, "CEURVOLEDITOR"), split_names),
        container=title,
        series="CEUR Workshop Proceedings",
        year=extract_year(
            next(
                iter(_find_texts_by_class(page, "CEURPUBYEAR")),
                copyright_match[1] if copyright_match else None,
            )
        ),
        volume=volume_match[1] if volume_match else None,
        publisher="CEUR-WS.org",
    )


def _find_heading_title(page: Element) -> str | None:
    """Return the title of a `page` without CSS classes; it may span two headings."""
    headings = [get_element_text(element) for element in page.iter("h1", "h2", "h3")]
    for index, heading in enumerate(headings):
        if "Proceedings" in heading:
            is_continued = heading.endswith((" of", " the"))
            title = " ".join(headings[index : index + 1 + is_continued])
            return re.split(r",? (?:co-?located|located|held|in conjunction)\b", title)[0]
    return next(filter(None, headings), None)


def _parse_paper_link(
    link: Element, is_byline_first: bool, split_names: NameSplitter
) -> Work | None:
    """Return the work for `link`, or None for a preface, slides or the whole volume."""
    entry = next(link.iterancestors("li"), link)
    title = next(iter(_find_texts_by_class(link, "CEURTITLE", "AUXTITLE")), get_element_text(link))
    if re.fullmatch(_FORMAT_NAME_PATTERN, title):
        is_first = entry.find(".//a[@href]") is link
        title = next(iter(_find_texts_by_class(entry, "CEURTITLE")), "") if is_first else ""
    author_names = _find_texts_by_class(entry, "CEURAUTHOR") or [
        get_element_text(element) for element in entry.iterfind(".//*[@property='foaf:name']")
    ]
    byline = _find_texts_by_class(entry, "CEURAUTHORS", "AUXAUTHORS") or _find_italic_byline(
        link, entry, is_byline_first
    )
    authors: tuple[AgentName, ...] = parse_name_fields(author_names, split_names) or split_names(
        ", ".join(byline)
    )
    is_marked_as_paper = (
        bool(_find_texts_by_class(entry, "CEURTITLE")) and bool(authors) and len(title.split()) > 3
    )
    if not title or (re.match(_NON_PAPER_TITLE_PATTERN, title) and not is_marked_as_paper):
        return None
    first_page, last_page = parse_page_range(
        next(iter(_find_texts_by_class(entry, "CEURPAGES")), None)
    )
    return Work(authors=authors, title=title, first_page=first_page, last_page=last_page)


def _find_italic_byline(link: Element, entry: Element, is_byline_first: bool) -> list[str]:
    """Return the italic text in `entry` or next to `link`: authors without a CSS class."""
    if entry is link:
        return [get_element_text(_find_italic_sibling(link, before=is_byline_first))]
    return [
        get_element_text(element)
        for element in entry.iter("i", "em")
        if link not in element.iterancestors()
    ][:1]


def _find_italic_sibling(link: Element, *, before: bool) -> Element | None:
    siblings = list(islice(link.itersiblings(preceding=before), 2))
    return siblings[1] if [element.tag for element in siblings] == ["br", "i"] else None


def _extract_rdfa_uri(link: Element) -> tuple[str, ...]:
    """Return the paper's RDFa URI, as in the volumes that Semantic Web Dog Food describes."""
    parent = link.getparent()
    about = "" if parent is None or parent.tag not in ("li", "span") else parent.get("about", "")
    return (about,) if re.fullmatch(r"https?://\S+", about) else ()

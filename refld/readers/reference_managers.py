"""Parses the citation fields of Zotero, Mendeley, EndNote and Word in a manuscript."""

import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache
from typing import Any

from msgspec.structs import replace

from refld.errors import UnreadableDocumentError
from refld.readers.passage_builder import PassageBuilder
from refld.readers.structured_references import (
    build_aligned_entry,
    build_entry_from_work,
    split_entry_number,
)
from refld.records.documents import Document
from refld.records.references import RawReference
from refld.records.works import AgentName, Work
from refld.text.folding import extract_words, fold_to_alphanumeric
from refld.text.identifiers import find_arxiv_id, find_doi, find_isbn, find_pmid, find_url
from refld.text.markup import (
    Element,
    find_element_texts,
    find_first_text,
    parse_xml,
    strip_html_styling,
)
from refld.text.metadata_fields import (
    build_person_name,
    extract_year,
    infer_work_type,
    parse_page_range,
)

_DISTINCTIVE_TITLE_LENGTH = 20  # letters; a longer title is not in a paragraph by chance


class CitationFieldCollector:
    """Collects the distinct works that a document's fields cite."""

    def __init__(
        self,
        properties: Mapping[str, str],
        read_sources: Callable[[], Mapping[str, RawReference]] = dict,
    ) -> None:
        self._read_sources = cache(read_sources)  # Word's own sources, by lower-case tag
        self._properties = properties
        self._entries_by_key: dict[str, RawReference] = {}
        self.invalid_field_count = 0  # fields whose data is damaged or was left out

    def register_field(self, code: str) -> list[str]:
        """Store the works that the field `code` cites and return their keys, if any."""
        if "CSL_CITATION" in code or "MENDELEY_CITATION" in code:
            entries = list(_parse_csl_citation(code))
        elif "<EndNote>" in code:
            entries = list(_parse_endnote_citation(code[code.index("<EndNote>") :]))
        elif code.lstrip().startswith("CITATION "):
            tags = re.findall(r'(?:^\s*CITATION|\\m) +("[^"]+"|[^\s"]+)', code)
            entries = [self._read_sources().get(tag.strip('"').lower()) for tag in tags]
        else:
            return []
        self.invalid_field_count += not entries or None in entries
        keys = [fold_to_alphanumeric(entry.text) for entry in entries if entry]
        for key, entry in zip(keys, filter(None, entries), strict=True):
            self._entries_by_key.setdefault(key, replace(entry, key=key))
        return keys

    def register_bookmark(self, name: str) -> list[str]:
        """Register the bookmark `name`, whose code is split over numbered document properties."""
        chunks: list[str] = []
        while chunk := self._properties.get(f"{name}_{len(chunks) + 1}"):
            chunks.append(chunk)
        return self.register_field("".join(chunks))

    def populate_document(self, document: Document, builder: PassageBuilder) -> Document:
        """Return `document` with the cited works as entries, using their text in `builder`.

        The remaining paragraphs become pages, so that typed references are still found.
        """
        builder.end_paragraph()
        if self.invalid_field_count:
            cause = f"{self.invalid_field_count} citation field(s) have no valid data"
            document = replace(document, warnings=(f"{cause}; works may be missing",))
        if not self._entries_by_key:
            return builder.populate_document(document)
        indices_by_key = self._find_entry_paragraphs(builder)
        entries = []
        for index, key in sorted((index, key) for key, index in indices_by_key.items()):
            marker, text = split_entry_number(builder.paragraphs[index].text)
            work = self._entries_by_key[key].work or Work()
            # EndNote's names are not split, so they are read from the text that is made for them.
            entry = build_aligned_entry(text, work) if work.authors else self._entries_by_key[key]
            entries.append(replace(entry, key=key, marker=marker))
        entries += (
            entry for key, entry in self._entries_by_key.items() if key not in indices_by_key
        )
        return replace(
            document,
            entries=tuple(entries),
            pages=builder.build_pages(excluded_indices=indices_by_key.values()),
            passages=builder.build_passages(
                _find_list_paragraphs(builder, indices_by_key.values())
            ),
            notes=tuple(builder.notes),
        )

    def _find_entry_paragraphs(self, builder: PassageBuilder) -> dict[str, int]:
        """Map each work's key to the index of its reference's paragraph in `builder`."""
        titles = {
            key: extract_words((entry.work and entry.work.title) or "")
            for key, entry in self._entries_by_key.items()
        }
        names = {
            key: extract_words(entry.text.partition(",")[0])[:3]
            for key, entry in self._entries_by_key.items()
        }
        counts = Counter(word for words in (*titles.values(), *names.values()) for word in words)
        keys_by_word: dict[str, list[str]] = {}
        for key, words in (*titles.items(), *names.items()):
            keys_by_word.setdefault(min(words, key=counts.__getitem__, default=""), []).append(key)
        indices_by_key: dict[str, int] = {}
        for index, paragraph in reversed(list(enumerate(builder.paragraphs))):
            if paragraph.anchors or index in builder.heading_indices:
                continue
            paragraph_words = extract_words(paragraph.text)
            keys = {
                key for word in set(paragraph_words) for key in keys_by_word.get(word, ())
            } - indices_by_key.keys()
            if matching_keys := [
                key
                for key in sorted(keys)
                if _is_entry_paragraph(paragraph_words, self._entries_by_key[key])
            ]:
                indices_by_key[
                    max(
                        matching_keys,
                        key=lambda key: _count_shared_words(
                            paragraph_words, self._entries_by_key[key]
                        ),
                    )
                ] = index
        return indices_by_key


def _find_list_paragraphs(builder: PassageBuilder, entry_indices: Collection[int]) -> set[int]:
    """Return `entry_indices` and the rest of their sections, unless those have citation fields.

    Word's bibliography also lists sources that are not cited.
    """
    paragraphs = builder.paragraphs
    sections = {paragraphs[index].section for index in entry_indices} - {None}
    sections -= {paragraph.section for paragraph in paragraphs if paragraph.anchors}
    other_indices = (i for i, paragraph in enumerate(paragraphs) if paragraph.section in sections)
    return {*entry_indices, *other_indices}


def _is_entry_paragraph(paragraph_words: list[str], entry: RawReference) -> bool:
    """Return whether `paragraph_words` has the year and title of `entry`.

    As some styles omit the title, the author, volume and page may match instead.
    """
    work, text = entry.work or Work(), "".join(paragraph_words)
    if str(work.year or "") not in text or len(text) > 2 * len(entry.text) + 100:
        return False
    has_author = {*extract_words(entry.text)[:1]} <= {*paragraph_words}
    title = fold_to_alphanumeric(work.title or "")
    if title and title in text:
        return has_author or len(title) > _DISTINCTIVE_TITLE_LENGTH
    return has_author and all(
        fold_to_alphanumeric(value or "") in paragraph_words
        for value in (work.volume, work.first_page)
    )


def _count_shared_words(paragraph_words: list[str], entry: RawReference) -> int:
    return len({*paragraph_words} & {*extract_words(entry.text)})


def _parse_csl_citation(code: str) -> Iterator[RawReference | None]:
    try:
        citation, _ = json.JSONDecoder(strict=False).raw_decode(code, code.index("{"))
        items = [item.get("itemData") for item in citation["citationItems"]]
        entries = [build_entry_from_work(_parse_csl_work(item)) if item else None for item in items]
    except ValueError, KeyError, TypeError, AttributeError, IndexError:
        return
    yield from (entry if entry and entry.text else None for entry in entries)


def _parse_csl_work(item: dict[str, Any]) -> Work:
    def get_value(key: str, record: dict[str, Any] = item) -> str:
        return strip_html_styling(str(record.get(key) or "")) or ""

    def parse_names(role: str) -> tuple[AgentName, ...]:
        agents: list[AgentName] = []
        for person in item.get(role) or ():
            parts = ("dropping-particle", "non-dropping-particle", "family")
            family = " ".join(filter(None, (get_value(part, person) for part in parts)))
            literal_name = get_value("literal", person) or (
                "" if get_value("given", person) else family
            )
            agents += (
                [AgentName(name=literal_name)]
                if literal_name
                else build_person_name(
                    get_value("given", person), family, get_value("suffix", person)
                )
            )
        return tuple(agents)

    first_page, last_page = parse_page_range(get_value("page"))
    return Work(
        type=infer_work_type([get_value("type")]),
        authors=parse_names("author"),
        editors=parse_names("editor"),
        translators=parse_names("translator"),
        title=get_value("title").removesuffix(".") or None,
        container=get_value("container-title") or get_value("event") or None,
        series=get_value("collection-title") or None,
        year=extract_year(get_value("issued")),
        volume=get_value("volume") or None,
        issue=get_value("issue") or None,
        first_page=first_page,
        last_page=last_page,
        edition=get_value("edition") or None,
        genre=get_value("genre") or None,
        publisher=get_value("publisher") or None,
        location=get_value("publisher-place") or None,
        doi=find_doi(get_value("DOI")),
        arxiv=find_arxiv_id(f"{get_value('URL')} {get_value('number')}"),
        pmid=find_pmid(f"PMID: {get_value('PMID')}; {get_value('note')}"),
        isbn=find_isbn(get_value("ISBN")),
        url=find_url(get_value("URL")),
    )


def _parse_endnote_citation(code: str) -> Iterator[RawReference | None]:
    try:
        root = parse_xml(code[: code.rfind("</EndNote>") + len("</EndNote>")].encode())
    except UnreadableDocumentError:
        return
    for cite in root.iter("Cite"):
        record = cite.find("record")
        yield None if record is None else _parse_endnote_record(record)


def _parse_endnote_record(record: Element) -> RawReference | None:
    first_page, last_page = parse_page_range(find_first_text(record, "pages"))
    work_type = infer_work_type(element.get("name") for element in record.iterfind("ref-type"))
    work = Work(
        type=work_type,
        title=find_first_text(record, "titles/title"),
        container=None
        if work_type == "book"
        else find_first_text(record, "titles/secondary-title"),
        year=extract_year(find_first_text(record, "dates/year")),
        volume=find_first_text(record, "volume"),
        issue=find_first_text(record, "number"),
        first_page=first_page,
        last_page=last_page,
        publisher=find_first_text(record, "publisher"),
        location=find_first_text(record, "pub-location"),
        doi=find_doi(find_first_text(record, "electronic-resource-num") or ""),
    )
    entry = build_entry_from_work(
        work,
        [name.rstrip(",") for name in find_element_texts(record, "contributors/authors/author")],
    )
    return entry if entry.text else None

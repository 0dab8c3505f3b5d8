"""Reads the sources of Word's own citation manager, which CITATION fields name by tag."""

from contextlib import suppress

from refld.errors import UnreadableDocumentError
from refld.readers.office_archive import OfficeArchive
from refld.readers.structured_references import build_entry_from_work
from refld.records.references import RawReference
from refld.records.works import AgentName, Work
from refld.text.identifiers import find_doi, find_isbn, find_url
from refld.text.markup import Element, find_element_texts, find_first_text
from refld.text.metadata_fields import (
    build_person_name,
    extract_year,
    infer_work_type,
    parse_page_range,
)

_CONTAINER_TAGS = (
    "JournalName",
    "BookTitle",
    "ConferenceName",
    "PeriodicalTitle",
    "InternetSiteTitle",
)


def read_word_sources(archive: OfficeArchive) -> dict[str, RawReference]:
    """Return an entry for each source in `archive`, by lower-case tag."""
    entries = {}
    for name in archive.list_parts(r"customXml/item\d+\.xml"):
        # Add-ins store other data in these parts. A missing source is reported by its field.
        with suppress(UnreadableDocumentError):
            for source in archive.parse_main_part(name).iterfind("Source"):
                entry = build_entry_from_work(_parse_source(source))
                if entry.text and (tag := find_first_text(source, "Tag")):
                    entries[tag.lower()] = entry
    return entries


def _parse_source(source: Element) -> Work:
    def find_value(*tags: str) -> str | None:
        return find_first_text(source, *tags)

    first_page, last_page = parse_page_range(find_value("Pages"))
    return Work(
        type=infer_work_type([find_value("SourceType")]),
        authors=_parse_names(source, "Author"),
        editors=_parse_names(source, "Editor"),
        translators=_parse_names(source, "Translator"),
        title=find_value("Title"),
        container=find_value(*_CONTAINER_TAGS),
        year=extract_year(find_value("Year")),
        volume=find_value("Volume"),
        issue=find_value("Issue"),
        first_page=first_page,
        last_page=last_page,
        edition=find_value("Edition"),
        publisher=find_value("Publisher"),
        organization=find_value("Institution"),
        location=find_value("City"),
        doi=find_doi(find_value("DOI") or ""),
        isbn=find_isbn(find_value("StandardNumber") or ""),
        url=find_url(find_value("URL") or ""),
    )


def _parse_names(source: Element, role: str) -> tuple[AgentName, ...]:
    people = (
        name
        for person in source.iterfind(f"Author/{role}/NameList/Person")
        for name in build_person_name(
            " ".join(find_element_texts(person, "First") + find_element_texts(person, "Middle")),
            find_first_text(person, "Last"),
        )
    )
    organisations = find_element_texts(source, f"Author/{role}/Corporate")
    return (*people, *(AgentName(name=name) for name in organisations))

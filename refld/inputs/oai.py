"""Parses OAI-PMH responses, saved or fetched."""

import re
from collections.abc import Iterator

from msgspec import Struct

from refld.errors import UnreadableDocumentError
from refld.inputs.access import decide_access, withhold_document
from refld.inputs.dublin_core import DublinCoreFields, parse_dublin_core_record
from refld.inputs.manifest import build_metadata_only_document
from refld.inputs.rights import RightsStatus, classify_rights, is_access_note
from refld.records.papers import InputDocument
from refld.records.works import NameSplitter
from refld.text.markup import Element, find_first_text, get_element_text, parse_xml

_CONTROL_BYTES = bytes(set(range(0x20)) - set(b"\0\t\n\r"))
_MIN_ABSTRACT_LENGTH = 150  # a shorter `dc:description` is a note: a degree, a funder, a page count
# Some DSpace sites expose their internal deposit log as `dc:description`.
_PROVENANCE_PATTERN = r"(?:Submitted|archive|Rejected) by .*@|Made available in DSpace|checksum:"


class OaiRecord(Struct, frozen=True, gc=False):
    """One item of a repository."""

    identifier: str
    datestamp: str
    deleted: bool
    fields: DublinCoreFields
    withheld_reason: str | None = None  # set, with empty `fields`, in a record stored as withheld


class OaiResponse(Struct, frozen=True):
    """One page of a list response."""

    date: str | None
    records: list[OaiRecord]
    resumption_token: str | None
    root: Element


def parse_response(content: bytes) -> OaiResponse:
    """Parse `content`. Raise `UnreadableDocumentError` if it is not OAI-PMH or is an error."""
    # Abstracts pasted from PDFs contain control characters, which servers do not remove.
    root = parse_xml(content if b"\0" in content[:8] else content.translate(None, _CONTROL_BYTES))
    if root.tag != "OAI-PMH":
        raise UnreadableDocumentError("not an OAI-PMH response")
    for error in root.iterfind("error"):
        if error.get("code") != "noRecordsMatch":
            raise UnreadableDocumentError(
                f"the server reports {error.get('code')}: {get_element_text(error)[:200]}"
            )
    headers = root.findall("*/record/header") or root.findall("ListIdentifiers/header")
    records = [_parse_record(header) for header in headers]
    return OaiResponse(
        find_first_text(root, "responseDate"),
        records,
        find_first_text(root, "*/resumptionToken"),
        root,
    )


def _parse_record(header: Element) -> OaiRecord:
    fields: DublinCoreFields = {}
    for element in (element for part in header.itersiblings("metadata") for element in part.iter()):
        # DSpace's own format, DIM, has the qualified name in attributes.
        key = ".".join(
            filter(None, (element.get("element") or str(element.tag), element.get("qualifier")))
        )
        text = get_element_text(element) if len(element) == 0 else ""
        if key == "description" and not is_access_note(text):
            if len(text) >= _MIN_ABSTRACT_LENGTH and not re.search(_PROVENANCE_PATTERN, text):
                fields.setdefault("abstract", []).append(text)
        elif text and key != "coverage":
            fields.setdefault(key.lower(), []).append(text)
    identifier, datestamp = (
        find_first_text(header, "identifier"),
        find_first_text(header, "datestamp"),
    )
    return OaiRecord(
        identifier or "record", datestamp or "", header.get("status") == "deleted", fields
    )


def classify_record(record: OaiRecord) -> RightsStatus:
    """Return the access that the header and metadata of `record` declare."""
    if reason := "deleted from the repository" if record.deleted else record.withheld_reason:
        return RightsStatus("closed", reason)
    return classify_rights(record.fields)


def build_record_document(
    container: str, record: OaiRecord, split_names: NameSplitter
) -> InputDocument:
    """Return a document for `record` under `container`: withheld, or without content."""
    file = f"{container}/{record.identifier}"
    # The server publishes the metadata itself. A file's access is decided by requesting it.
    status = decide_access(classify_record(record), assume_public=True)
    if status.access == "closed":
        return withhold_document(InputDocument(file), status)
    return parse_dublin_core_record(file, record.fields, split_names)


class SavedResponseCollector:
    """Merges the responses in one file tree; a later one may update or delete a record."""

    def __init__(self, split_names: NameSplitter) -> None:
        self._split_names = split_names
        self._latest_records: dict[str, tuple[str, OaiRecord]] = {}

    def add_response(self, name: str, content: bytes) -> None:
        """Add the records in `content`, of the file `name`. Raise like `parse_response`."""
        for record in parse_response(content).records:
            _, previous = self._latest_records.get(record.identifier, (name, record))
            is_newer = (record.datestamp, record.deleted) >= (previous.datestamp, previous.deleted)
            if is_newer and (record.fields or record.deleted):
                self._latest_records[record.identifier] = name, record

    def iter_documents(self) -> Iterator[InputDocument]:
        """Yield a document for the latest version of each record."""
        for name, record in self._latest_records.values():
            document = build_record_document(name, record, self._split_names)
            reason = "a saved response holds no full text; pass the server's base URL to fetch it"
            yield document if document.status else build_metadata_only_document(document, reason)

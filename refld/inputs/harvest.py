"""Harvests an OAI-PMH server, and decides the access of each record's file on every run."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

import httpx
import msgspec
from msgspec.structs import replace

from refld.errors import UnreadableDocumentError
from refld.inputs.access import decide_access, withhold_document
from refld.inputs.full_text_resolver import FullTextResolver, UnconfirmedTextError
from refld.inputs.http_client import HttpClient
from refld.inputs.manifest import build_failed_document, build_metadata_only_document
from refld.inputs.oai import OaiRecord, build_record_document, classify_record
from refld.inputs.oai_client import OaiClient, RecordIndex
from refld.inputs.options import InputOptions
from refld.inputs.remote_files import AccessDeniedError
from refld.records.papers import InputDocument

_OAI_PARAMETERS = (
    "verb",
    "metadataPrefix",
    "set",
    "from",
    "until",
    "resumptionToken",
    "identifier",
)
# One denial is a closed file. An outage takes at least this many files that were public.
MIN_OUTAGE_FILE_COUNT = 2
_FILE_CLOSED_REASON = "its full text is not open to the public"
_OUTAGE_MESSAGE = "its full text: the server denies access to every file, which indicates an outage"


def harvest_repository(repository_url: str, options: InputOptions) -> Iterator[InputDocument]:
    """Yield a document for every record at `repository_url`, changed or not."""
    parsed_url = httpx.URL(repository_url)
    base_url = parsed_url.copy_with(userinfo=b"", fragment=None)
    for parameter in _OAI_PARAMETERS:  # users paste complete request URLs
        base_url = base_url.copy_remove_param(parameter)
    container = str(base_url).rstrip("/?")
    if options.is_excluded_path(container):
        return
    http_client = HttpClient(parsed_url, options)
    with http_client.client:
        client = OaiClient(base_url, options.oai_set or parsed_url.params.get("set"), http_client)
        resolver = FullTextResolver(base_url, http_client, options)
        yield from _HarvestRun(container, client, resolver, options).collect_documents()


def _decode_harvest_state(encoded_index: bytes | None) -> RecordIndex:
    """Decode `encoded_index`. An unknown format is discarded, which causes a full harvest."""
    with suppress(msgspec.DecodeError):
        index = msgspec.json.decode(encoded_index or b"", type=RecordIndex)
        if index.version == RecordIndex().version:
            return index
        if index.version in (1, 2):
            return RecordIndex(records=index.records)
    return RecordIndex()


class _HarvestRun:
    """One run over one repository."""

    def __init__(
        self, container: str, client: OaiClient, resolver: FullTextResolver, options: InputOptions
    ) -> None:
        self._container, self._client = container, client
        self._resolver, self._options = resolver, options
        self._key_prefix = f"oai-pmh records {container} "
        self._key = self._key_prefix + (client.oai_set or "")
        self._stored_index = _decode_harvest_state(options.harvest_cache.get(self._key))
        self._redacted_records: dict[str, OaiRecord] = {}  # the withheld records, without metadata
        self._denied_documents: list[tuple[InputDocument, OaiRecord]] = []
        self._last_served: dict[bytes, tuple[str, str]] = {}  # URL and suffix, by host

    def collect_documents(self) -> Iterator[InputDocument]:
        """Yield a document for every record, and then store the index."""
        try:
            index = self._client.fetch_current_index(self._stored_index)
        except UnreadableDocumentError as error:
            # An embargo takes effect even if it arrived in a list that then failed.
            for record in (self._stored_index.records | self._client.received_records).values():
                if (document := self._build_document(record)).status == "withheld":
                    yield document
            self._purge_indexes()
            yield build_failed_document(self._container, f"the harvest failed: {error}")
            return
        for _, record in sorted(index.records.items()):
            document = self._build_document(record)
            if document.status:
                yield document
            elif self._options.is_excluded_path(document.file):
                yield (
                    self._withhold_file(document, record) if self._was_denied(record) else document
                )
            else:
                yield from self._attach_text(document, record)
        yield from self._resolve_denials()
        for identifier in self._stored_index.records.keys() - index.records.keys():
            self._resolver.delete_entry(f"{self._container}/{identifier}")
        index.records.update(self._redacted_records)
        self._options.harvest_cache[self._key] = msgspec.json.encode(index)
        self._purge_indexes(self._key)

    def _build_document(self, record: OaiRecord) -> InputDocument:
        document = build_record_document(self._container, record, self._options.split_names)
        if document.status == "withheld":
            self._redact_record(document, record)
        return document

    def _redact_record(self, document: InputDocument, record: OaiRecord) -> None:
        reason = None if record.deleted else document.error_message
        self._redacted_records[record.identifier] = replace(
            record, fields={}, withheld_reason=reason
        )
        self._resolver.delete_entry(document.file)

    def _was_denied(self, record: OaiRecord) -> bool:
        """Return whether the previous run withheld `record` because its file was closed."""
        stored = self._stored_index.records.get(record.identifier)
        return stored is not None and stored.withheld_reason == _FILE_CLOSED_REASON

    def _withhold_file(self, document: InputDocument, record: OaiRecord) -> InputDocument:
        status = decide_access(classify_record(record), is_served=lambda: False)
        document = withhold_document(
            InputDocument(document.file), replace(status, reason=_FILE_CLOSED_REASON)
        )
        self._redact_record(document, record)
        return document

    def _attach_text(self, document: InputDocument, record: OaiRecord) -> Iterator[InputDocument]:
        """Yield `document` with its text. A denial is deferred until outage detection."""
        try:
            document = self._resolver.attach_full_text(document, record)
        except AccessDeniedError:
            self._denied_documents.append((document, record))
            return
        except UnreadableDocumentError as error:
            if isinstance(error, UnconfirmedTextError):
                document = build_metadata_only_document(document, str(error))
            else:
                document = replace(
                    document, status="failed", error_message=f"its full text: {error}"
                )
        if not document.read_content and self._was_denied(record):
            document = self._withhold_file(document, record)
        if document.read_content and (url := self._resolver.get_stored_url(document.file)):
            self._last_served[httpx.URL(url).netloc] = url, document.suffix
        yield document

    def _resolve_denials(self) -> Iterator[InputDocument]:
        """Withhold each denied file, unless its host has stopped serving all files."""
        denied_by_host: dict[bytes, list[tuple[InputDocument, OaiRecord]]] = defaultdict(list)
        for document, record in self._denied_documents:
            url = self._resolver.get_stored_url(document.file)
            denied_by_host[httpx.URL(url or "").netloc].append((document, record))
        never_served = denied_by_host.pop(b"", [])
        has_outage = False
        for host, denied in denied_by_host.items():
            is_outage = len(denied) >= MIN_OUTAGE_FILE_COUNT and not self._is_serving(host)
            has_outage = has_outage or is_outage
            for document, record in denied:
                if is_outage:
                    yield replace(document, status="failed", error_message=_OUTAGE_MESSAGE)
                else:
                    yield self._withhold_file(document, record)
        for document, record in never_served:
            # The file may be closed, so its metadata is dropped during an outage too.
            withheld_item = self._withhold_file(document, record)
            is_undecided = has_outage and not self._was_denied(record)
            yield (
                build_failed_document(document.file, _OUTAGE_MESSAGE)
                if is_undecided
                else withheld_item
            )

    def _is_serving(self, host: bytes) -> bool:
        """Request again a file that `host` served in this run: an outage may have begun since."""
        if host not in self._last_served:
            return False
        try:
            self._resolver.files.revalidate_file(*self._last_served[host])
        except UnreadableDocumentError:
            return False
        return True

    def _purge_indexes(self, skipped_key: str | None = None) -> None:
        """Redact the withheld records in the stored index of each set of this repository."""
        cache = self._options.harvest_cache
        for key in [entry_key for entry_key in cache if entry_key.startswith(self._key_prefix)]:
            if key != skipped_key:
                index = _decode_harvest_state(cache[key])
                identifiers = index.records.keys() & self._redacted_records.keys()
                index.records.update(
                    (identifier, self._redacted_records[identifier]) for identifier in identifiers
                )
                cache[key] = msgspec.json.encode(index)

"""Lists the records of an OAI-PMH server, incrementally after the first harvest."""

from contextlib import suppress
from datetime import date, timedelta

import httpx
from msgspec import Struct

from refld.errors import UnreadableDocumentError
from refld.inputs.http_client import HttpClient, ServerUnavailableError
from refld.inputs.oai import OaiRecord, OaiResponse, parse_response
from refld.text.markup import find_first_text

_MAX_EMPTY_PAGES = 100
# Beyond this count, and beyond one request for each page of the list, the list is cheaper.
MAX_GET_RECORD_COUNT = 20
_TYPICAL_PAGE_SIZE = 100


class RecordIndex(Struct):
    """The records of a repository by identifier, and the day from which to request changes."""

    # Version 1 has the metadata of withheld records, and no access notes; 2 has no abstracts.
    version: int = 3
    since: str | None = None
    records: dict[str, OaiRecord] = {}


class OaiClient:
    """Requests records from one base URL and set."""

    def __init__(self, base_url: httpx.URL, oai_set: str | None, http_client: HttpClient) -> None:
        self._base_url, self.oai_set, self._http_client = base_url, oai_set, http_client
        self.received_records: dict[str, OaiRecord] = {}  # also those of a harvest that then failed

    def fetch_current_index(self, stored_index: RecordIndex) -> RecordIndex:
        """Return the current records with metadata, requesting only changes to `stored_index`.

        Raise `UnreadableDocumentError` if the harvest fails.
        """
        withheld_count = sum(
            bool(record.withheld_reason) for record in stored_index.records.values()
        )
        max_count = max(MAX_GET_RECORD_COUNT, len(stored_index.records) // _TYPICAL_PAGE_SIZE)
        try:
            if stored_index.since and withheld_count <= max_count:
                changes = self._fetch_list("ListRecords", stored_index.since)
                records = self._remove_unlisted_records(stored_index.records | changes.records)
                for identifier, record in records.items():
                    if record.withheld_reason:
                        records[identifier] = self._fetch_record(identifier)
                return RecordIndex(since=changes.since, records=records)
        except ServerUnavailableError:
            raise
        except UnreadableDocumentError:
            pass  # the server lacks incremental harvesting; fall back to the full list
        return self._fetch_list("ListRecords", None)

    def _fetch_record(self, identifier: str) -> OaiRecord:
        """Request the metadata of the withheld record `identifier`, which is not stored."""
        query = {"verb": "GetRecord", "metadataPrefix": "oai_dc", "identifier": identifier}
        # A server that cannot answer GetRecord may still answer ListRecords.
        with suppress(ServerUnavailableError):
            for record in self._send_query({**query}).records:
                if record.identifier == identifier:
                    return record
        raise UnreadableDocumentError(f"GetRecord failed for {identifier}")

    def _remove_unlisted_records(self, records: dict[str, OaiRecord]) -> dict[str, OaiRecord]:
        """Return `records` without those that the server no longer lists.

        Many servers do not report deletions, and none reports that a record left a set.
        """
        if not self.oai_set:
            policy = find_first_text(
                self._send_query({"verb": "Identify"}).root, "Identify/deletedRecord"
            )
            if policy == "persistent":
                return records
        headers = self._fetch_list("ListIdentifiers", None).records
        if any(key not in records and not header.deleted for key, header in headers.items()):
            raise UnreadableDocumentError("a record was added without a new datestamp")
        return {key: header if header.deleted else records[key] for key, header in headers.items()}

    def _fetch_list(self, verb: str, since: str | None) -> RecordIndex:
        query = {"verb": verb, "metadataPrefix": "oai_dc", "set": self.oai_set, "from": since}
        page = self._send_query(query)
        index = RecordIndex(since=_get_previous_day(page.date))
        tokens: set[str] = set()
        empty_page_count = 0
        while True:
            previous_count = len(index.records)
            index.records.update((record.identifier, record) for record in page.records)
            if not page.resumption_token:
                return index
            # Some servers reuse one token, so only a page without new records indicates a loop.
            is_empty_page = len(index.records) == previous_count
            empty_page_count = empty_page_count + 1 if is_empty_page else 0
            if (
                is_empty_page and page.resumption_token in tokens
            ) or empty_page_count > _MAX_EMPTY_PAGES:
                raise UnreadableDocumentError("the server's resumption tokens form a loop")
            tokens.add(page.resumption_token)
            page = self._send_query({"verb": verb, "resumptionToken": page.resumption_token})

    def _send_query(self, query: dict[str, str | None]) -> OaiResponse:
        url = self._base_url.copy_merge_params(
            {key: value for key, value in query.items() if value}
        )
        response = parse_response(self._http_client.fetch_url(str(url)).content)
        if response.root.find(query["verb"] or "") is None and response.root.find("error") is None:
            raise UnreadableDocumentError(f"the response has no {query['verb']} element")
        self.received_records.update(
            (record.identifier, record)
            for record in response.records
            if record.fields or record.deleted
        )
        return response


def _get_previous_day(timestamp: str | None) -> str | None:
    """Return the date one day before `timestamp`, or None if that is invalid.

    All servers support day granularity. The margin covers time zones and indexing delay.
    """
    try:
        return (date.fromisoformat((timestamp or "")[:10]) - timedelta(days=1)).isoformat()
    except ValueError, OverflowError:
        return None

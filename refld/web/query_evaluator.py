"""A script that evaluates one SPARQL query in a subprocess that can be killed at any time.

It reads a JSON request from stdin, and writes a one-line JSON header and the result to stdout.
"""

import csv
import faulthandler
import io
import json
import re
import secrets
import sys
from contextlib import suppress
from itertools import islice
from typing import Any

import pyoxigraph as ox

_MAX_RESULT_BYTES = 64 << 20
_SERVICE_PATTERN = re.compile(
    "".join(
        rf"(?:{letter}|\\u0+(?:{ord(letter):x}|{ord(letter.upper()):x}))" for letter in "service"
    ),
    re.IGNORECASE,
)


class _InvalidQueryError(Exception):
    pass


class _BufferFullError(Exception):
    pass


class _LineLimitedBuffer(io.BytesIO):
    """A buffer that raises `_BufferFullError` past `max_line_count` or `_MAX_RESULT_BYTES`."""

    def __init__(self, max_line_count: int) -> None:
        super().__init__()
        self._remaining_line_count = max_line_count

    def write(self, data: Any) -> int:
        if self._remaining_line_count < 0 or self.tell() > _MAX_RESULT_BYTES:
            raise _BufferFullError
        self._remaining_line_count -= bytes(data).count(b"\n")
        return super().write(data)


def _reject_service_keyword(query: str, prefixes: dict[str, str]) -> None:
    """Raise `_InvalidQueryError` if `query` uses the SERVICE keyword.

    After every occurrence of the word is replaced, the query still parses unless one was the
    keyword. Using the engine's own parser rules out a parser differential.
    """
    rewritten_query, match_count = _SERVICE_PATTERN.subn(f"s{secrets.token_hex(3)}", query)
    try:
        if match_count:
            ox.Store().query(rewritten_query, prefixes=prefixes)
    except SyntaxError as error:
        raise _InvalidQueryError(
            f"The query uses SERVICE, which is disabled, or is malformed: {error}"
        ) from None


def _serialize_solutions(
    solutions: ox.QuerySolutions, media_type: str, max_row_count: int
) -> tuple[bytes, bool]:
    """Return at most `max_row_count` solutions as `media_type`, and whether more exist."""
    # TSV is lossless and has one row per line, so it can be truncated and parsed again.
    tsv_buffer = _LineLimitedBuffer(max_row_count + 1)
    with suppress(_BufferFullError):
        solutions.serialize(tsv_buffer, ox.QueryResultsFormat.TSV)
    if tsv_buffer.tell() > _MAX_RESULT_BYTES:
        raise _InvalidQueryError(
            f"The result exceeds {_MAX_RESULT_BYTES >> 20} MB; lower its LIMIT."
        )
    lines = tsv_buffer.getvalue().split(b"\n")[:-1]
    truncated_tsv = b"\n".join([*lines[: max_row_count + 1], b""])
    result = ox.parse_query_results(truncated_tsv, ox.QueryResultsFormat.TSV)
    body = result.serialize(format=ox.QueryResultsFormat.from_media_type(media_type)) or b""
    return _escape_csv_formulas(body) if media_type == "text/csv" else body, len(
        lines
    ) > max_row_count + 1


def _escape_csv_formulas(csv_bytes: bytes) -> bytes:
    """Return `csv_bytes` with an apostrophe before each cell that is a spreadsheet formula."""
    csv.field_size_limit(_MAX_RESULT_BYTES)
    output_buffer = io.StringIO()
    csv.writer(output_buffer).writerows(
        ["'" + cell if re.match(r"[=+@\t\r]|-(?![\d.]+$)", cell) else cell for cell in row]
        for row in csv.reader(io.StringIO(csv_bytes.decode(), newline=""))
    )
    return output_buffer.getvalue().encode()


def _evaluate_request(request: dict[str, Any]) -> tuple[dict[str, Any], bytes]:
    """Evaluate the query in `request`, and return the response header and body."""
    query, prefixes, max_row_count = request["query"], request["prefixes"], request["max_row_count"]
    _reject_service_keyword(query, prefixes)
    graphs: dict[str, Any] = {
        key: [ox.NamedNode(uri) for uri in uris] for key, uris in request["graphs"].items()
    }
    result = ox.Store.read_only(request["store"]).query(query, prefixes=prefixes, **graphs)
    if isinstance(result, ox.QueryTriples):
        media_type = request["graph_type"]
        triples = list(islice(result, max_row_count + 1))
        rdf_format = ox.RdfFormat.from_media_type(media_type)
        body = ox.serialize(triples[:max_row_count], format=rdf_format, prefixes=prefixes)
        return {"media_type": media_type, "is_truncated": len(triples) > max_row_count}, body or b""
    media_type = request["table_type"]
    if isinstance(result, ox.QueryBoolean):
        body = result.serialize(format=ox.QueryResultsFormat.from_media_type(media_type))
        return {"media_type": media_type}, body or b""
    body, is_truncated = _serialize_solutions(result, media_type, max_row_count)
    return {"media_type": media_type, "is_truncated": is_truncated}, body


def main() -> None:
    """Read one request from stdin, and write its result or error message to stdout."""
    request = json.load(sys.stdin.buffer)
    # The server kills this process at the timeout. This watchdog applies if the server has exited.
    faulthandler.dump_traceback_later(request["timeout_seconds"] + 2, exit=True)
    try:
        header, body = _evaluate_request(request)
    except _InvalidQueryError as error:
        header, body = {"error_message": str(error)}, b""
    except SyntaxError as error:
        header, body = {"error_message": f"Not a SPARQL query (updates are disabled): {error}"}, b""
    except (ValueError, RuntimeError, OSError) as error:
        header, body = {"error_message": f"The query failed: {error}"}, b""
    sys.stdout.buffer.write(json.dumps(header).encode() + b"\n" + body)


if __name__ == "__main__":
    main()

"""Execution of a SPARQL query in a subprocess with time and memory limits."""

import json
import subprocess
import sys
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from msgspec import Struct
from starlette.exceptions import HTTPException

from refld.limits import BYTES_PER_MEGABYTE
from refld.util.process_limits import find_exceeded_limit
from refld.web.options import ServerOptions

_EVALUATOR_PATH = Path(__file__).with_name("query_evaluator.py")


class QueryResult(Struct, frozen=True):
    """A serialised query result. `is_truncated` is true if it exceeded the row limit."""

    body: bytes
    media_type: str
    is_truncated: bool = False


def run_query(request: Mapping[str, object], options: ServerOptions) -> QueryResult:
    """Evaluate `request` in a subprocess, because the query engine cannot be interrupted.

    Raise `HTTPException` 400 for an invalid query, and 503 if it exceeds a limit in `options`.
    """
    message = {
        **request,
        "max_row_count": options.max_query_rows,
        "timeout_seconds": options.query_timeout_seconds,
    }
    deadline = time.monotonic() + options.query_timeout_seconds
    command = [sys.executable, "-P", str(_EVALUATOR_PATH)]
    pipe = subprocess.PIPE
    with (
        subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as process,
        ThreadPoolExecutor(1) as executor,
    ):
        future = executor.submit(process.communicate, json.dumps(message).encode())
        try:
            while not wait([future], timeout=0.05).done:
                _check_limits(process.pid, deadline, options)
        finally:
            process.kill()
    if process.returncode:
        raise HTTPException(400, "The query is too deeply nested or too large to be evaluated.")
    header_line, _, body = future.result()[0].partition(b"\n")
    header = json.loads(header_line)
    if "error_message" in header:
        raise HTTPException(400, header["error_message"][:500])
    return QueryResult(body, **header)


def _check_limits(pid: int, deadline: float, options: ServerOptions) -> None:
    max_bytes = options.max_query_megabytes * BYTES_PER_MEGABYTE
    limit_type = find_exceeded_limit(pid, deadline, max_bytes)
    if limit_type == "time":
        raise HTTPException(
            503, f"The query was stopped after {options.query_timeout_seconds:g} seconds."
        )
    if limit_type == "memory":
        raise HTTPException(503, f"The query needs more than {options.max_query_megabytes} MB.")

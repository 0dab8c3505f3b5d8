"""SPARQL servers on loopback, each with its own data directory."""

import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs

import pytest
from pyoxigraph import QueryResultsFormat, Store

STARTUP_TIMEOUT_SECONDS = 120


def find_free_port():
    """Return an unused TCP port on loopback."""
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


@contextmanager
def _run_server(command, directory, port):
    with (directory / "server.log").open("wb") as log:
        server = subprocess.Popen(command, cwd=directory, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + STARTUP_TIMEOUT_SECONDS
        while True:
            with socket.socket() as client:
                if client.connect_ex(("127.0.0.1", port)) == 0:
                    break
            assert server.poll() is None, (directory / "server.log").read_text(encoding="utf-8")
            assert time.monotonic() < deadline, f"{command[0]} did not start"
            time.sleep(0.05)
        yield
    finally:
        server.kill()
        server.wait()


@contextmanager
def run_oxigraph(directory, *files):
    """Run a writable Oxigraph loaded with `files`; yield the base URL of /query, /update and
    /store.
    """
    executable = shutil.which("oxigraph", path=Path(sys.executable).parent) or "oxigraph"
    directory.mkdir(parents=True, exist_ok=True)
    for file in files:
        load_command = [executable, "load", "-l", "store", "--lenient", "-f", str(file)]
        subprocess.run(load_command, cwd=directory, check=True, capture_output=True)
    port = find_free_port()
    with _run_server(
        [executable, "serve", "-l", "store", "-b", f"127.0.0.1:{port}"], directory, port
    ):
        yield f"http://127.0.0.1:{port}"


@contextmanager
def run_virtuoso(directory, *files, max_row_count=10_000):
    """Run Virtuoso with the Turtle `files` and a text index, and yield the endpoint URL."""
    if not shutil.which("virtuoso-t"):
        pytest.skip("Virtuoso is not installed")
    directory.mkdir(parents=True, exist_ok=True)
    sql_port, port = find_free_port(), find_free_port()
    (directory / "virtuoso.ini").write_text(
        f"[Parameters]\nServerPort=127.0.0.1:{sql_port}\nDisableUnixSocket=1\nDirsAllowed=.\n"
        f"[HTTPServer]\nServerPort=127.0.0.1:{port}\nServerThreads=4\n"
        f"[SPARQL]\nResultSetMaxRows={max_row_count}\nMaxQueryExecutionTime=60\n",
        encoding="utf-8",
    )
    for number, file in enumerate(files):
        shutil.copy(file, directory / f"data{number}.ttl")
    load_command = (
        "exec=ld_dir('.', '*.ttl', 'urn:test'); rdf_loader_run();"
        "RDF_OBJ_FT_RULE_ADD(null, null, 'all'); VT_INC_INDEX_DB_DBA_RDF_OBJ();"
    )
    with _run_server(["virtuoso-t", "+configfile", "virtuoso.ini", "+foreground"], directory, port):
        # A new database has the default account documented in Virtuoso's manual.
        client = [
            shutil.which("isql-vt") or "isql",
            f"127.0.0.1:{sql_port}",
            "dba",
            "dba",
            load_command,
        ]
        subprocess.run(client, check=True, capture_output=True)
        yield f"http://127.0.0.1:{port}/sparql"


@contextmanager
def run_mock_endpoint(file):
    """Yield a server that answers queries from the Turtle `file` and injects faults.

    Each request pops the next fault from `faults`, or uses `default_fault` if that list is empty.
    `requests` records the time, headers and query of each request.
    """
    store = Store()
    store.load(path=file)
    server = ThreadingHTTPServer(("127.0.0.1", 0), _FaultInjectingHandler)
    server.store, server.faults, server.default_fault, server.requests = store, [], None, []
    server.url = f"http://127.0.0.1:{server.server_port}/sparql"
    server.handle_error = lambda *request: None  # Ignore disconnects after client timeouts.
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


class _FaultInjectingHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        server.requests.append((time.monotonic(), self.headers, form["query"][0]))
        fault = server.faults.pop(0) if server.faults else server.default_fault
        try:
            body = server.store.query(form["query"][0]).serialize(format=QueryResultsFormat.JSON)
        except SyntaxError:
            fault, body = (400, {}), b""
        status, headers = fault if isinstance(fault, tuple) else (200, {})
        if fault == "page":
            body = b"<html><body>Down for maintenance</body></html>"
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if fault == "slow":
            for byte in body:
                self.wfile.write(bytes([byte]))
                time.sleep(0.05)
        else:
            self.wfile.write(body[: len(body) // 2] if fault == "cut" else body)

    def log_message(self, *arguments):
        pass

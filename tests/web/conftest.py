import os
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

pytest.importorskip("fastapi")

from fastapi.testclient import TestClient
from support.web_server import convert_collection, write_collection
from support.web_site import run_site

from refld import Settings
from refld.web.app import create_app
from refld.web.options import ServerOptions


@pytest.fixture(scope="session")
def shared_output_path(tmp_path_factory):
    """Return the path of a converted collection that tests must not modify."""
    output_path = write_collection(tmp_path_factory.mktemp("collection"))
    convert_collection(output_path)
    return output_path


@pytest.fixture
def output_path(tmp_path):
    """Return the path of a converted collection that the test may modify."""
    output_path = write_collection(tmp_path)
    convert_collection(output_path)
    return output_path


@pytest.fixture(scope="session")
def client_factory():
    def create_client(output_path, settings=None, **options):
        app = create_app(output_path, settings or Settings(), ServerOptions(**options))
        return TestClient(app, base_url="http://localhost:8000")

    return create_client


@pytest.fixture(scope="session")
def client(shared_output_path, client_factory):
    return client_factory(shared_output_path, parses_per_minute=1_000)


@pytest.fixture(scope="session")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    executable_path = shutil.which("chromium")
    if executable_path is None:
        pytest.skip("chromium is not installed")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=executable_path, chromium_sandbox=not is_root)


@pytest.fixture
def page(browser):
    """Yield a page, and fail on a script error or a Content Security Policy violation."""
    errors = []
    with browser.new_context(ignore_https_errors=True) as context:
        page = context.new_page()
        page.on("pageerror", errors.append)
        page.on("dialog", errors.append)
        page.on("console", lambda line: "Security Policy" in line.text and errors.append(line))
        yield page
    assert errors == []


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """Yield the document root and the port of an HTTP server on another origin."""
    directory = tmp_path_factory.mktemp("repository")
    handler = partial(SimpleHTTPRequestHandler, directory=directory)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield directory, server.server_port
        server.shutdown()


@pytest.fixture(scope="session")
def running_site(tmp_path_factory):
    with run_site(tmp_path_factory.mktemp("site")) as site:
        yield site


@pytest.fixture
def site(running_site):
    """Return the shared server, with no decision recorded or applied."""
    running_site.reset_decisions()
    return running_site

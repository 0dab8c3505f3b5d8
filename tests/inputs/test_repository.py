import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support.access import get_outcomes, make_dspace_item, make_ojs_export
from support.cli import make_text_paper, run_refld
from support.exports import PDF, CollectedDocuments, make_dublin_core, to_bytes, write_files

from refld.errors import RefldError
from refld.inputs.discovery import InputCollector
from refld.settings import Settings

HTML_HEADERS = {"Content-Type": "text/html"}
JSON_HEADERS = {"Content-Type": "application/hal+json"}
FILE_RESPONSE = 200, {"Content-Type": "application/pdf"}, PDF
LOGIN_PAGE = 200, HTML_HEADERS, '<html><form><input type="password"></form></html>'
BITSTREAM_PATH = "/bitstream/handle/99999/1/a%20b.pdf"
SEARCH_PATH = "/server/api/core/bitstreams/search/byItemHandle?handle=99999%2F1&filename=a%20b.pdf"
RESPONSES = [
    (FILE_RESPONSE, "read"),
    ((401, {}, ""), "closed"),
    ((403, {}, ""), "closed"),
    (LOGIN_PAGE, "closed"),
    ((302, {"Location": "/login"}, ""), "closed"),
    ((200, HTML_HEADERS, "<html>Down for maintenance</html>"), "failed"),
    ((200, HTML_HEADERS, '<h1>Down for maintenance</h1><input type="password">'), "failed"),
    ((404, {}, ""), "failed"),
    ((500, {}, ""), "failed"),
    ((503, {"Retry-After": "0"}, ""), "failed"),
]


class RequestHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        status, headers, body = self.server.routes.get(self.path, (404, {}, ""))
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(to_bytes(body))

    def log_message(self, *_):
        pass


@pytest.fixture
def site():
    with ThreadingHTTPServer(("127.0.0.1", 0), RequestHandler) as server:
        server.url, server.requests = f"http://127.0.0.1:{server.server_port}", []
        server.routes = {
            "/": (200, HTML_HEADERS, "Home"),
            "/login": (200, HTML_HEADERS, "Choose your university"),
        }
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def collect_outcome(site, directory, files):
    documents = CollectedDocuments(
        write_files(directory, files), repository=site.url, assume_public=True
    )
    (outcome,) = get_outcomes(documents.values()).values()
    return outcome


@pytest.mark.parametrize(("response", "expected"), RESPONSES)
def test_repository_decides_for_dspace_6(site, tmp_path, response, expected):
    site.routes[BITSTREAM_PATH] = response
    assert collect_outcome(site, tmp_path, make_dspace_item(1)) == expected


@pytest.mark.parametrize(("response", "expected"), RESPONSES)
def test_repository_decides_for_dspace_7(site, tmp_path, response, expected):
    bitstream = json.dumps({"_links": {"content": {"href": f"{site.url}/content"}}})
    site.routes |= {
        "/server/api": (200, JSON_HEADERS, "{}"),
        SEARCH_PATH: (200, JSON_HEADERS, bitstream),
    }
    site.routes["/content"] = response
    assert collect_outcome(site, tmp_path, make_dspace_item(1)) == expected


@pytest.mark.parametrize(("response", "expected"), RESPONSES)
def test_repository_decides_for_ojs(site, tmp_path, response, expected):
    site.routes["/article/download/8/3"] = response
    assert collect_outcome(site, tmp_path, {"o.xml": make_ojs_export()}) == expected


def test_repository_closes_a_bitstream_that_the_rest_api_hides(site, tmp_path):
    site.routes |= {"/server/api": (200, JSON_HEADERS, "{}"), SEARCH_PATH: (204, {}, "")}
    assert collect_outcome(site, tmp_path, make_dspace_item(1)) == "closed"


def test_repository_follows_the_link_on_a_jspui_page(site, tmp_path):
    link = "/bitstream/99999/1/2/a%20b.pdf"
    site.routes |= {
        "/handle/99999/1": (200, HTML_HEADERS, f'<a href="{link}">View</a>'),
        link: FILE_RESPONSE,
    }
    assert collect_outcome(site, tmp_path, make_dspace_item(1)) == "read"


def test_repository_closes_an_item_whose_page_needs_a_login(site, tmp_path):
    site.routes["/handle/99999/1"] = 302, {"Location": "/login"}, ""
    assert collect_outcome(site, tmp_path, make_dspace_item(1)) == "closed"


def test_repository_refusing_everything_is_an_outage(site, tmp_path):
    site.routes = dict.fromkeys(["/", "/server/api", BITSTREAM_PATH], (403, {}, ""))
    assert collect_outcome(site, tmp_path, make_dspace_item(1)) == "failed"


def test_repository_closes_an_item_whose_metadata_says_open(site, tmp_path):
    site.routes[BITSTREAM_PATH] = LOGIN_PAGE
    assert (
        collect_outcome(site, tmp_path, make_dspace_item(1, ("rights", "openAccess"))) == "closed"
    )


def test_repository_is_not_probed_for_closed_item(site, tmp_path):
    site.routes[BITSTREAM_PATH] = FILE_RESPONSE
    outcome = collect_outcome(site, tmp_path, make_dspace_item(1, ("rights", "closedAccess")))
    assert (outcome, site.requests) == ("closed", [])


@pytest.mark.parametrize("url", ["example.org", "ftp://example.org", "https://jo:pw@example.org"])
def test_settings_reject_an_invalid_repository(url):
    with pytest.raises(RefldError, match="repository must be an http or https URL"):
        Settings.load(None, {"repository": url})


def write_text_export(directory, numbers):
    """Write the items with the handles 99999/`numbers` into the directories 1, 2, …"""
    shutil.rmtree(directory, ignore_errors=True)
    for index, number in enumerate(numbers, 1):
        files = {
            "dublin_core.xml": make_dublin_core(("title", f"Thesis {number}")),
            "contents": "a.txt",
            "handle": f"99999/{number}",
            "a.txt": make_text_paper(number),
        }
        write_files(directory / str(index), files)


def test_convert_follows_the_repository_through_an_outage_and_an_embargo(site, tmp_path):
    export, output = tmp_path / "export", tmp_path / "out.nt"

    def run_convert(*options, statuses=()):
        for number, status in enumerate(statuses, 1):
            site.routes[f"/bitstream/handle/99999/{number}/a.txt"] = status, {}, "Field Notes"
        process = run_refld("convert", export, "-o", output, "--jobs", 1, "--quiet", *options)
        published = [number for number in (1, 2, 3) if f"Thesis {number}" in output.read_text()]
        return process.returncode, published, process.stderr.count("--assume-public")

    repository = "--repository", site.url
    write_text_export(export, [1, 2])
    assert run_convert() == (0, [], 1)
    assert run_convert(*repository, statuses=[200, 200]) == (0, [1, 2], 0)
    assert run_convert() == (2, [1, 2], 1)
    write_text_export(export, [3, 1, 2])
    assert run_convert(*repository, statuses=[500, 500, 500]) == (1, [1, 2], 0)
    assert run_convert(*repository, statuses=[200, 403, 200]) == (0, [1, 3], 0)


def test_repository_denial_overrides_assume_public_until_file_is_served(site, tmp_path):
    write_files(tmp_path, make_dspace_item(1))
    cache = {}

    def collect_access(**settings):
        documents = InputCollector([tmp_path], Settings(**settings)).iter_documents(cache)
        return [document.access for _, document in documents]

    site.routes[BITSTREAM_PATH] = 403, {}, ""
    assert collect_access(repository=site.url) == ["closed"]
    assert collect_access(assume_public=True) == ["closed"]
    site.routes[BITSTREAM_PATH] = FILE_RESPONSE
    assert collect_access(repository=site.url) == ["public"]
    assert collect_access(assume_public=True) == ["public"]

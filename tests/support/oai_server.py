"""A local OAI-PMH server, and the pages and files that its records link to."""

import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from support.exports import PDF, CollectedDocuments, make_oai_record, make_oai_response, to_bytes


class MockRepository(ThreadingHTTPServer):
    """An OAI-PMH server with two records to a page, and the files that they link to."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), RequestHandler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}"
        self.base_url = f"{self.url}/oai/request"
        self.records, self.files, self.requests, self.queued_responses = {}, {}, [], []
        self.policy, self.authorization_headers = "persistent", []
        self.head_requests, self.supports_head = [], True

    def add_record(self, number, day="2020-01-01", set_spec=None, **fields):
        fields.setdefault("identifier", f"{self.url}/{number}.pdf")
        self.records[number] = day, set_spec, make_oai_record(number, day, **fields)
        self.files[f"/{number}.pdf"] = 200, {"Content-Type": "application/pdf"}, PDF + day.encode()

    def build_response(self, query):
        verb = query["verb"]
        if verb == "Identify":
            return f"<Identify><deletedRecord>{self.policy}</deletedRecord></Identify>"
        if verb == "GetRecord":
            number = int(query["identifier"].rpartition(":")[2])
            return f"<GetRecord>{self.records[number][2]}</GetRecord>"
        start, since, requested_set = "0", query.get("from", ""), query.get("set", "")
        if "resumptionToken" in query:
            assert len(query) == 2
            start, since, requested_set = query["resumptionToken"].split("&")
        matching_records = [
            record_xml
            for day, set_spec, record_xml in self.records.values()
            if day >= since and requested_set in ("", set_spec)
        ]
        if not matching_records:
            return '<error code="noRecordsMatch"/>'
        end = int(start) + 2
        page = "".join(matching_records[int(start) : end])
        if verb == "ListIdentifiers":
            page = "".join(re.findall("<header.*?</header>", page))
        token = f"{end}&amp;{since}&amp;{requested_set}" if end < len(matching_records) else ""
        return f"<{verb}>{page}<resumptionToken>{token}</resumptionToken></{verb}>"

    def harvest_documents(self, **options):
        self.requests.clear()
        return CollectedDocuments(self.base_url, **options)

    def harvest_statuses(self, **options):
        return {
            file.rpartition(":")[2]: status
            for file, status in self.harvest_documents(**options).statuses.items()
        }


class RequestHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        server.requests.append(self.path)
        server.authorization_headers.append(self.headers["Authorization"])
        response = server.queued_responses.pop(0) if server.queued_responses else None
        if response is None and url.path == "/oai/request":
            response = 200, {}, make_oai_response(server.build_response(dict(parse_qsl(url.query))))
        status, headers, body = response or server.files.get(url.path, (404, {}, ""))
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(to_bytes(body))

    def do_HEAD(self):
        self.server.head_requests.append(self.path)
        status, headers, body = self.server.files.get(self.path, (404, {}, ""))
        self.send_response(status if self.server.supports_head else 501)
        for header in (headers | {"Content-Length": len(to_bytes(body))}).items():
            self.send_header(*header)
        self.end_headers()

    def log_message(self, *_):
        pass


def serve_repository():
    with MockRepository() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def build_html_response(body):
    return 200, {"Content-Type": "text/html"}, body


def add_landing_page(repository, number, day="2020-01-01", **fields):
    repository.add_record(number, day, identifier=f"{repository.url}/item/{number}", **fields)
    link = f'<meta name="citation_pdf_url" content="/{number}.pdf">'
    repository.files[f"/item/{number}"] = build_html_response(link)


ALL_PUBLIC = dict.fromkeys("012", ".pdf")

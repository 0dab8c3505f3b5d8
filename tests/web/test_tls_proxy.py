import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest
from support.browser import click_and_wait, expect, press_and_wait, write_landing_page
from support.web_server import DUNES, convert_collection, get_uri_path, run_server
from support.web_site import Site, write_site_collection

from refld.review import DecisionSet

TOKEN = "a-token-for-this-test"
NGINX_CONFIGURATION = """
daemon off; master_process off; pid nginx.pid;
events {}
http {
    access_log off;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    uwsgi_temp_path temp; scgi_temp_path temp;
    server {
        listen 127.0.0.1:PORT ssl;
        ssl_certificate certificate.pem; ssl_certificate_key key.pem;
        client_max_body_size 100k;
        location / {
            proxy_pass UPSTREAM;
            proxy_set_header Host $http_host;
            proxy_set_header X-Forwarded-For $remote_addr;
            proxy_set_header X-Forwarded-Proto $scheme;
        }
    }
}
"""


@contextmanager
def run_proxy(nginx, directory, upstream_url):
    """Run `nginx` with a self-signed certificate before `upstream_url`, and yield its URL."""
    arguments = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    command = ["openssl", *arguments.split(), "-keyout", "key.pem", "-out", "certificate.pem"]
    subprocess.run(command, cwd=directory, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    (directory / "nginx.conf").write_text(
        NGINX_CONFIGURATION.replace("PORT", str(port)).replace("UPSTREAM", upstream_url)
    )
    with subprocess.Popen([nginx, "-p", directory, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            # nginx writes its PID file once it is listening.
            while not (directory / "nginx.pid").exists():
                assert process.poll() is None
                time.sleep(0.05)
            yield f"https://localhost:{port}"
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def proxied_site(tmp_path_factory, repository):
    nginx = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if not (nginx and shutil.which("openssl")):
        pytest.skip("nginx or openssl is not installed")
    directory = tmp_path_factory.mktemp("proxied")
    output_path = write_site_collection(directory)
    convert_collection(output_path)
    options = "--server-name", "localhost", "--allow-origin", f"http://127.0.0.1:{repository[1]}"
    with (
        run_server(output_path, *options, REFLD_TOKEN=TOKEN) as (upstream_url, _),
        run_proxy(nginx, directory, upstream_url) as url,
    ):
        yield Site(output_path, url)


def test_proxy_requires_sign_in_for_files_and_decisions(page, proxied_site):
    site = proxied_site
    site.open_work(page, "Moss on Sea Walls")
    assert "moss.xml" not in page.content()
    assert page.locator("#values").count() == 0
    site.open_path(page, "/review?of=links")
    page.get_by_label("Token").fill(TOKEN)
    click_and_wait(page, "Sign in")
    assert page.url == f"{site.url}/review?of=links"
    assert [cookie["secure"] for cookie in page.context.cookies()] == [True]
    press_and_wait(page, "r")
    assert len(DecisionSet.load_file(site.decisions_path).decisions) == 1
    site.open_path(page, get_uri_path(site.get_work("Moss on Sea Walls")))
    expect(page.get_by_text("File: moss.xml")).to_be_visible()
    click_and_wait(page, "Sign out")
    expect(page.get_by_role("link", name="Sign in")).to_be_visible()


def test_proxy_upload_limit_is_reported(page, proxied_site):
    proxied_site.open_path(page, "/try")
    file = {"name": "large.txt", "mimeType": "text/plain", "buffer": b"a" * 200_000}
    page.locator("[type=file]").set_input_files(file)
    expect(page.get_by_role("alert")).to_contain_text("larger than the server accepts")


def test_proxy_serves_overlay(page, proxied_site, repository):
    proxied_site.open_path(page, "/overlay")
    expect(page.locator("main")).to_contain_text(f"{proxied_site.url}/overlay.js")
    head = (
        f'<meta name="citation_reference" content="{DUNES}">'
        f'<script src="{proxied_site.url}/overlay.js" defer data-open></script>'
    )
    page.goto(write_landing_page(repository, "proxied.html", head))
    expect(page.locator("#refld-overlay li")).to_contain_text(["Dunes in motion"])

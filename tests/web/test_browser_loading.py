import socket
from threading import Thread

import pytest
import uvicorn
from support.browser import click_and_wait, expect

from refld import Settings
from refld.web.app import create_app
from refld.web.graph_store import GraphStore
from refld.web.options import ServerOptions


@pytest.fixture
def url(shared_output_path):
    """Yield the URL of a server in this process, whose store a test can patch."""
    app = create_app(shared_output_path, Settings(), ServerOptions())
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = Thread(target=server.run, args=[[listener]])
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


def test_pages_work_while_store_loads(page, url, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(GraphStore, "is_loaded", False)
        patch.setattr(GraphStore, "wait_until_loaded", lambda *_: False)
        patch.delattr(GraphStore, "_store")
        page.goto(url)
        page.get_by_role("link", name="Tides of the northern shelf").click()
        expect(page.locator("#cited-by")).to_have_text("Cited by 2 papers")
        page.goto(f"{url}/sparql")
        expect(page.locator(".notice")).to_contain_text("still being loaded")
        click_and_wait(page, "Run")
        expect(page.get_by_role("alert")).to_contain_text("still being loaded")
    click_and_wait(page, "Run")
    expect(page.locator("table")).to_contain_text("Tides of the northern shelf")

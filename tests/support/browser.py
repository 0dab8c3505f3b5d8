"""Helpers for the browser tests. Importing it skips a module if Playwright is not installed."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)


def click_and_wait(page, name, scope=None):
    """Click the button `name` in `scope`, and wait until the next page has loaded."""
    with page.expect_navigation():
        (scope or page).get_by_role("button", name=name, exact=True).click()


def press_and_wait(page, key):
    """Press `key`, and wait until the next page has loaded."""
    with page.expect_navigation():
        page.keyboard.press(key)


def write_landing_page(repository, name, head):
    directory, port = repository
    title = '<meta name="citation_title" content="Weirs and Mills">'
    (directory / name).write_text(f"<!doctype html><meta charset=utf-8>{title}{head}<h1>Weirs</h1>")
    return f"http://127.0.0.1:{port}/{name}"

"""Tests of the links and code examples in the documentation."""

import re
from pathlib import Path

import pytest
from msgspec.structs import fields
from typer.main import get_command

from refld import Limits, Settings
from refld.cli.app import app
from refld.review.log import read_decisions
from refld.settings import DatasetDescription, DepositSettings, ProceedingsSettings

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("[mg]*/README.md")]


def read_code_blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def read_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)
def test_docs_links_resolve(page):
    links = re.findall(r"\]\((?!\w+:)([^)#\s]*)(?:#([^)]*))?\)", page.read_text(encoding="utf-8"))
    for path, anchor in links:
        target = page.parent / (path or page.name)
        assert target.exists(), path
        assert not anchor or anchor in read_anchors(target), f"{path}#{anchor}"


def test_docs_library_example_runs(monkeypatch):
    monkeypatch.chdir(ROOT)
    (example,) = read_code_blocks("docs/getting-started.md", "python")
    namespace = {}
    exec(example, namespace)
    (query,) = read_code_blocks("README.md", "sparql")
    assert query == (ROOT / "examples" / "most-cited.rq").read_text()
    assert next(iter(namespace["graph"].query(query))).citations.value == 3


def test_docs_institution_query_is_the_example():
    (query,) = read_code_blocks("docs/getting-started.md", "sparql")
    assert query == (ROOT / "examples" / "by-institution.rq").read_text()


def test_docs_settings_example_loads(tmp_path):
    (example,) = read_code_blocks("docs/getting-started.md", "toml")
    (tmp_path / "refld.toml").write_text(example)
    assert Settings.load(tmp_path / "refld.toml").proceedings.year == 2027


def test_docs_name_every_option_and_setting():
    text = "".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/*.md"))
    documented_names = set(re.findall(r"(?:--(?:no-)?|`\[?)([a-z][a-z-]*)", text))
    option_names = {
        parameter.name.replace("_", "-")
        for command in get_command(app).commands.values()
        for parameter in command.params
        if parameter.opts[0].startswith("-")
    }
    sections = (Settings, Limits, DatasetDescription, DepositSettings, ProceedingsSettings)
    keys = {field.encode_name for section in sections for field in fields(section)}
    assert "confirm-drop" in option_names and "start-date" in keys
    assert (option_names | keys) - documented_names <= {"output"}  # the manual writes -o


def test_docs_decisions_example_loads(tmp_path):
    (example,) = read_code_blocks("docs/review.md", "json")
    (tmp_path / "out.decisions.jsonl").write_text(example)
    relabel, *_ = read_decisions(tmp_path / "out.decisions.jsonl")
    values = [relabel.text[start:end] for start, end, _ in relabel.spans]
    assert values == ["Roe, J.", "Tides", "2004"]

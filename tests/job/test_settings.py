"""Tests of `Settings.load`."""

import pytest

from refld import RefldError, Settings

SETTINGS_TOML = """# Réglages für die Straße
base = "https://data.example/"
jobs = 3

[limits]
pages = 9
seconds = 7
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_load_applies_overrides_in_any_encoding(tmp_path, encoding):
    (tmp_path / "s.toml").write_text(SETTINGS_TOML, encoding=encoding, newline="\r\n")
    settings = Settings.load(tmp_path / "s.toml", {"jobs": 2, "limits": {"pages": "4"}})
    assert (settings.base, settings.jobs) == ("https://data.example/", 2)
    assert (settings.limits.pages, settings.limits.seconds) == (4, 7)


def test_load_resolves_paths_relative_to_file(tmp_path):
    (tmp_path / "dump.ttl").touch()
    (tmp_path / "s.toml").write_text('report = "r.json"\nlink = ["dump.ttl", "dblp"]')
    settings = Settings.load(tmp_path / "s.toml")
    assert (settings.report, settings.link) == (
        tmp_path / "r.json",
        (str(tmp_path / "dump.ttl"), "dblp"),
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("jbos = 2", "unknown field `jbos`"),
        ("jobs = 0", "jobs"),
        ('base = "my data"', "base must be an absolute URI"),
        ("model = 3", "model"),
        ("[limits]\npages = -1", "limits.pages"),
        ('[dataset]\nlicense = "CC BY"', "dataset: license must be an absolute URI"),
        ("[proceedings]\nyear = 2020", "title"),
        ('[proceedings]\ntitle = " "', "title must not be blank"),
        ('[proceedings]\ntitle = "Moss"\ndoi = "pending"', "doi must be a DOI"),
        ('[proceedings]\ntitle = "Moss"\nisbn = "978-0-306-40615-8"', "valid check digit"),
        ("base = ", "Invalid value"),
    ],
)
def test_load_error_names_file_and_cause(tmp_path, text, cause):
    (tmp_path / "s.toml").write_text(text)
    with pytest.raises(RefldError, match=rf"s\.toml: .*{cause}"):
        Settings.load(tmp_path / "s.toml")


def test_load_removes_prefixes_of_volume_identifiers():
    volume = {"title": "Moss", "doi": "https://doi.org/10.5555/m", "isbn": "ISBN 978-0-306-40615-7"}
    proceedings = Settings.load(None, {"proceedings": volume}).proceedings
    assert (proceedings.doi, proceedings.isbn) == ("10.5555/m", "978-0-306-40615-7")

"""Works from tests/linking/catalogues, and helpers that link them."""

import shutil
from contextlib import closing
from pathlib import Path

from refld.linking.linker import open_source
from refld.linking.query_modules import load_bundled_modules
from refld.records.works import AgentName, Work

CATALOGUE_DIRECTORY = Path(__file__).parents[1] / "linking" / "catalogues"
CATALOGUE_BASE_URI = "http://catalogue.example/"
ROE, MOLLER = AgentName("J.", "Roe"), AgentName("P.", "Moller")
TIDES = Work(
    "article",
    (ROE, MOLLER),
    title="Tidal mixing in shallow northern estuaries",
    container="Coastal Notes",
    year=2004,
    volume="7",
    first_page="467",
    last_page="486",
)
UNLISTED = Work(
    authors=(AgentName("A.", "Voss"),), title="Salt storage in medieval harbours", year=1999
)


def link_works(source, cache, *works):
    """Open `source` with `cache` and return one link result for each of `works`."""
    with closing(open_source(str(source), cache)) as link_source:
        return link_source.link_works(works, [""] * len(works))


def get_linked_ids(result):
    """Return the linked URIs of `result`, without `CATALOGUE_BASE_URI`."""
    uris = [candidate.uri for candidate in result.candidates] if result.outcome == "linked" else []
    return [uri.removeprefix(CATALOGUE_BASE_URI) for uri in uris]


def copy_query_module(name, directory, **settings):
    """Copy the bundled module `name` to `directory`, override `settings`, and return it."""
    shutil.copytree(load_bundled_modules()[name].directory, directory)
    file = directory / "module.toml"
    overrides = {key.replace("_", "-"): value for key, value in settings.items()}
    lines = file.read_text(encoding="utf-8").splitlines()
    kept_lines = [
        line for line in lines if line.partition(" =")[0] not in {*overrides, "endpoint", "engine"}
    ]
    added_lines = [f"{key} = {value!r}" for key, value in overrides.items()]
    file.write_text("\n".join(added_lines + kept_lines), encoding="utf-8")
    return directory

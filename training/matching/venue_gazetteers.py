"""Builds the lists of journals and of conference series."""

import csv
import gzip
from collections import defaultdict
from pathlib import Path

import numpy as np
from msgspec import json
from msgspec.structs import replace

from refld.matching.venue_gazetteers import ListedSeries, hash_journal_name
from refld.matching.venue_parsing import parse_event_title
from refld.text.folding import fold_to_alphanumeric

GAZETTEER_DIRECTORY = Path(__file__).parents[2] / "gazetteers"


def read_table(path: Path) -> list[list[str]]:
    """Return the rows of the compressed TSV file `path`."""
    with gzip.open(path, "rt", encoding="utf-8") as stream:
        return list(csv.reader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))


def write_journals(records: Path) -> None:
    """Write the ISSN of each name, abbreviation and ISSN that only one journal has."""
    numbers = defaultdict(set)
    for _, title, abbreviation, *issns in read_table(records / "journal-issns.tsv.gz"):
        issns = [issn for issn in issns if len(issn) == 9]
        # "Philosophia (Mendoza)" says that another journal has the title "Philosophia".
        is_shared = "(" in abbreviation and len(title.split(" (")[0].split()) < 2
        titles = [] if is_shared else [title, title.split(" : ")[0]]
        for name in filter(None, (*titles, abbreviation, *issns)):
            numbers[hash_journal_name(name)].add(int(issns[0][:8].replace("-", "")) if issns else 0)
    rows = sorted((key, *found) for key, found in numbers.items() if len(found) == 1 and any(found))
    keys, values = np.array(rows).T
    np.savez_compressed(
        GAZETTEER_DIRECTORY / "journals.npz",
        key_differences=np.diff(keys, prepend=0),
        numbers=values.astype(np.int32),
    )


def list_series(records: Path) -> list[ListedSeries]:
    """Return the series. Two rows with one acronym and a word in common share an identity."""
    series: list[ListedSeries] = []
    for row_id, acronym, title, venue_type, _ in read_table(records / "conference-series.tsv.gz"):
        acronym = acronym.removeprefix("ACM ").removeprefix("IEEE ").split("/")[0]
        event, key = parse_event_title(title), fold_to_alphanumeric(acronym)
        if venue_type == "journal" or not (event.name.words and key):
            continue
        # "SIGKDD" is also cited as "KDD".
        acronyms = (key, key[3:]) if key.startswith("sig") and len(key) == 6 else (key,)
        markers = {*event.name.markers}
        if venue_type and markers.isdisjoint(("conference", "workshop")):
            markers.add(venue_type)
        name = replace(
            event.name, acronyms=acronyms, markers=tuple(sorted(markers)), identity=row_id
        )
        entry = ListedSeries(name, event.label, acronym)
        for other in series:
            if other.name.acronyms == acronyms and set(other.name.words) & set(name.words):
                entry = other._replace(name=replace(name, identity=other.name.identity))
        series.append(entry)
    return series


def write_series(records: Path) -> None:
    """Write the parsed names of the conference series."""
    content = gzip.compress(json.encode(list_series(records)), mtime=0)
    (GAZETTEER_DIRECTORY / "conference-series.json.gz").write_bytes(content)

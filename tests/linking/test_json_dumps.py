import gzip
import json

import pytest
from msgspec.structs import replace
from support.linking import CATALOGUE_DIRECTORY, TIDES, UNLISTED, get_linked_ids, link_works

from refld import api
from refld.errors import RefldError
from refld.linking import postings
from refld.linking.linker import open_source
from refld.records.works import AgentName
from refld.settings import Settings

ORCID = "0000-0002-1825-0097"
DOI_URI = "https://doi.org/10.5555/tides"
REFERENCE = f"J. Roe, P. Moller. {TIDES.title}. Coastal Notes 7, 467-486, 2004."
CROSSREF = {
    "DOI": "10.5555/Tides",
    "type": "journal-article",
    "title": ["Tidal mixing in <i>shallow</i>\n northern estuaries"],
    "author": [
        {"given": "Jane", "family": "Roe", "ORCID": f"http://orcid.org/{ORCID}"},
        {"given": "Per", "family": "Möller", "affiliation": []},
    ],
    "container-title": ["Coastal Notes"],
    "issued": {"date-parts": [[2004, 5]]},
    "volume": "7",
    "page": "467-486",
    "ISSN": ["1234-5679"],
}
CSL = CROSSREF | {
    "id": "http://zotero.org/users/1/items/A",
    "type": "article-journal",
    "title": TIDES.title,
    "container-title": "Coastal Notes",
    "issued": {"date-parts": [["2004"]]},
    "volume": 7,
    "ISSN": "1234-5679",
}
SOURCE = {"id": "https://openalex.org/S1", "display_name": "Coastal Notes", "type": "journal"}
OPENALEX = {
    "id": "https://openalex.org/W1",
    "doi": DOI_URI,
    "title": TIDES.title,
    "type": "article",
    "publication_year": 2004,
    "ids": {"pmid": "https://pubmed.ncbi.nlm.nih.gov/123"},
    "authorships": [
        {"author": {"id": "https://openalex.org/A1", "display_name": "Jane Roe", "orcid": ORCID}},
        {"author": {"id": None}, "raw_author_name": "Möller, Per"},
    ],
    "primary_location": {"source": SOURCE | {"issn": ["1234-5679"]}},
    "biblio": {"volume": "7", "issue": None, "first_page": "467", "last_page": "486"},
    "abstract_inverted_index": {"results": [4], "items": [9]},
}


def write_dump(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())
    return path


@pytest.mark.parametrize(
    ("name", "content", "uri", "author_uri"),
    [
        ("a.jsonl.gz", CROSSREF, DOI_URI, f"https://orcid.org/{ORCID}"),
        ("0.json.gz", {"items": [CROSSREF]}, DOI_URI, f"https://orcid.org/{ORCID}"),
        ("library.json", [CSL], DOI_URI, f"https://orcid.org/{ORCID}"),
        ("float.json", [CSL | {"volume": 7.0}], DOI_URI, f"https://orcid.org/{ORCID}"),
        *(
            (
                "w.jsonl",
                OPENALEX | {"publication_year": year},
                OPENALEX["id"],
                "https://openalex.org/A1",
            )
            for year in (2004.0, "2004")
        ),
        ("part_000.gz", OPENALEX, OPENALEX["id"], "https://openalex.org/A1"),
    ],
)
def test_open_source_links_to_json_dump(name, content, uri, author_uri, tmp_path):
    path = write_dump(tmp_path / name, json.dumps(content))
    result, unmatched_result = link_works(path, tmp_path, TIDES, UNLISTED)
    assert (get_linked_ids(result), unmatched_result.outcome) == ([uri], "no-match")
    (candidate,) = result.candidates
    assert (
        candidate.label == f"Jane Roe, Per Möller. {TIDES.title}. Coastal Notes, 7, 467-486. 2004."
    )
    assert candidate.authors == (author_uri, None)


def test_link_works_resolves_orcid_and_issn_in_openalex(tmp_path):
    cited = replace(UNLISTED, authors=(AgentName("J.", "Roe", orcid=ORCID),), issn="1234-5679")
    (result,) = link_works(write_dump(tmp_path / "a.jsonl", json.dumps(OPENALEX)), tmp_path, cited)
    assert (result.authors, result.venue) == (("https://openalex.org/A1",), SOURCE["id"])


def test_convert_strings_reports_skipped_records_also_from_cached_index(tmp_path, monkeypatch):
    monkeypatch.setenv("REFLD_CACHE", str(tmp_path))
    records = [CSL | {"author": 3}, CSL | {"DOI": None}, CSL]
    path = write_dump(tmp_path / "a.jsonl", "\n".join(["{oops", *map(json.dumps, records)]))
    for _ in range(2):
        report = api.convert_strings([REFERENCE], Settings(link=(str(path),))).report
        assert (report.linked, report.exit_status) == (1, 0)
        assert report.warnings == [
            "a.jsonl: skipped 2 malformed record(s)",
            "a.jsonl: skipped 1 record(s) without a title or a URI of their own",
        ]


@pytest.mark.parametrize("text", ["", "[]", '{"name": "Tides"}', "a,b\n1,2"])
def test_open_source_rejects_unknown_format_in_one_line(text, tmp_path):
    with pytest.raises(RefldError, match=r"\A.*a\.json: not in a known format: .*Crossref.*\Z"):
        open_source(str(write_dump(tmp_path / "a.json", text)), tmp_path)


@pytest.mark.parametrize(("pattern", "source"), [("dumps", "dumps"), ("dumps/*.*", "*.*")])
def test_open_source_indexes_all_files_of_directory_or_pattern(pattern, source, tmp_path):
    salt = {"id": "https://a.example/salt", "title": UNLISTED.title, "issued": "1999-05"}
    write_dump(tmp_path / "dumps/notes.json", '{"a": 1}')
    (CATALOGUE_DIRECTORY / "swrc.ttl").copy_into(tmp_path / "dumps")
    assert link_works(tmp_path / pattern, tmp_path, UNLISTED)[0].outcome == "no-match"
    write_dump(tmp_path / "dumps/a.json", json.dumps([salt | {"author": [{"family": "Voss"}]}]))
    results = link_works(tmp_path / pattern, tmp_path, TIDES, UNLISTED)
    assert list(map(get_linked_ids, results)) == [["tides"], [salt["id"]]]
    assert results[0].source == source


def test_index_finds_each_record_after_spilling_postings(tmp_path, monkeypatch):
    monkeypatch.setattr(postings, "_MAX_BUFFERED_POSTINGS", 500)
    dois = [f"10.5555/{number}" for number in range(100)]
    path = write_dump(tmp_path / "a.json", json.dumps([CSL | {"DOI": doi} for doi in dois]))
    results = link_works(path, tmp_path, *(replace(TIDES, doi=doi) for doi in dois))
    assert list(map(get_linked_ids, results)) == [[f"https://doi.org/{doi}"] for doi in dois]

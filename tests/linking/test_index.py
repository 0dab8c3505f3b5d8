import gzip
import random
import shutil

import pytest
from msgspec.structs import replace
from pyoxigraph import RdfFormat, Store, parse, serialize
from support.linking import (
    CATALOGUE_BASE_URI,
    CATALOGUE_DIRECTORY,
    TIDES,
    UNLISTED,
    copy_query_module,
    get_linked_ids,
    link_works,
)
from typer.testing import CliRunner

from refld import api
from refld.cli.app import app
from refld.errors import RefldError
from refld.linking import rdf_dump
from refld.linking.linker import open_source
from refld.linking.query_modules import load_bundled_modules
from refld.records.works import AgentName, Work

SWRC_PATH = CATALOGUE_DIRECTORY / "swrc.ttl"
RAW_REFERENCE = "Roe, J., & Möller, P. (2004). Tidal mixing in shallow northern estuaries. Coastal Notes, 7, 467-486."  # noqa: E501


@pytest.mark.parametrize("module", load_bundled_modules())
def test_open_source_detects_each_vocabulary(module, tmp_path):
    result, unmatched_result = link_works(
        CATALOGUE_DIRECTORY / f"{module}.ttl", tmp_path, TIDES, UNLISTED
    )
    assert (get_linked_ids(result), result.source, unmatched_result.outcome) == (
        ["tides"],
        f"{module}.ttl",
        "no-match",
    )
    (record,) = result.candidates
    assert record.label.startswith("Jane Roe, Per Möller. Tidal")
    assert record.authors == (
        f"{CATALOGUE_BASE_URI}roe",
        None if module == "wikidata" else f"{CATALOGUE_BASE_URI}moller",
    )
    assert record.venue == f"{CATALOGUE_BASE_URI}notes"


@pytest.mark.parametrize("module", ["swrc", "wikidata", "opencitations"])
def test_link_works_links_entities_by_orcid_or_issn_but_not_by_name(module, tmp_path):
    authors = AgentName("J.", "Roe", orcid="0000-0002-1825-0097"), AgentName("Per", "Möller")
    cited = replace(UNLISTED, authors=authors, issn="1234-5679")
    (result,) = link_works(CATALOGUE_DIRECTORY / f"{module}.ttl", tmp_path, cited)
    assert (result.authors, result.venue) == (
        (f"{CATALOGUE_BASE_URI}roe", None),
        f"{CATALOGUE_BASE_URI}notes",
    )


@pytest.mark.parametrize("name", ["a.nt.gz", "a.RDF", "a.jsonld", "a.trig", "a.nq.gz"])
def test_open_source_reads_each_rdf_format(name, tmp_path):
    rdf_format = RdfFormat.from_extension(name.split(".")[1].lower())
    content = serialize(parse(path=SWRC_PATH), format=rdf_format)
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith("gz") else content)
    assert get_linked_ids(*link_works(tmp_path / name, tmp_path, TIDES)) == ["tides"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_open_source_reads_windows_encodings(encoding, tmp_path):
    file = tmp_path / "saved.ttl"
    file.write_text(SWRC_PATH.read_text(encoding="utf-8"), encoding=encoding, newline="\r\n")
    assert "Möller" in link_works(file, tmp_path, TIDES)[0].candidates[0].label


def test_index_of_large_dump_leaves_no_temporary_files(tmp_path, monkeypatch):
    monkeypatch.setattr(rdf_dump, "_MEMORY_BATCH_SIZE", 7)
    monkeypatch.setattr(rdf_dump, "_DISK_BATCH_SIZE", 7)
    monkeypatch.setattr(rdf_dump, "_MAX_MEMORY_BYTES", -(1 << 40))
    monkeypatch.setattr(rdf_dump, "_MAX_BUFFERED_BYTES", 100)
    assert get_linked_ids(*link_works(SWRC_PATH, tmp_path, TIDES)) == ["tides"]
    assert [item.suffix for item in (tmp_path / "indexes").iterdir()] == [".sqlite"]


def test_index_is_cached_until_dump_content_changes(tmp_path):
    file = shutil.copy(SWRC_PATH, tmp_path / "own.ttl")
    link_works(file, tmp_path, TIDES)
    (index,) = (tmp_path / "indexes").iterdir()
    inode = index.stat().st_ino
    file.touch()
    link_works(file, tmp_path, TIDES)
    assert index.stat().st_ino == inode
    file.write_bytes(SWRC_PATH.read_bytes().replace(b":tides", b":moved"))
    assert get_linked_ids(*link_works(file, tmp_path, TIDES)) == ["moved"]
    index.write_bytes(b"damaged" * 1000)
    assert get_linked_ids(*link_works(file, tmp_path, TIDES)) == ["moved"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("broken.ttl", b"<a> <b", "not valid Turtle"),
        ("cut.nt.gz", gzip.compress(b"<urn:a> <urn:b> <urn:c> .\n" * 50)[:-12], "cannot be read"),
        ("other.ttl", b"<urn:a> <urn:b> <urn:c> .", "known vocabulary"),
        ("table.csv", b"a,b", "not in a known format"),
        ("absent.ttl", None, "not a dump"),
    ],
)
def test_open_source_error_names_file_and_cause(name, content, cause, tmp_path):
    if content:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(RefldError, match=f"{name}: .*{cause}"):
        open_source(str(tmp_path / name), tmp_path)


def test_open_source_reads_dump_of_custom_module(tmp_path):
    module_directory = copy_query_module("dblp", tmp_path / "mine", dump="data.ttl")
    shutil.copy(CATALOGUE_DIRECTORY / "dblp.ttl", module_directory / "data.ttl")
    (result,) = link_works(module_directory, tmp_path, TIDES)
    assert (result.source, get_linked_ids(result)) == ("mine", ["tides"])


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("module.toml", "endpiont = 'x'", "unknown field"),
        ("records.rq", "SELECT {{titel}}", "not a valid placeholder"),
        ("records.rq", "SELECT nonsense", "not valid SPARQL"),
    ],
)
def test_open_source_error_names_invalid_module_file(file, content, cause, tmp_path):
    module_directory = copy_query_module("swrc", tmp_path / "mine", dump=SWRC_PATH.as_posix())
    (module_directory / file).write_text(content, encoding="utf-8")
    with pytest.raises(RefldError, match=f"{file}: .*{cause}"):
        open_source(str(module_directory), tmp_path)


def test_open_source_reads_refld_output(tmp_path):
    (tmp_path / "cited.txt").write_text(RAW_REFERENCE, encoding="utf-8")
    arguments = [
        "parse",
        str(tmp_path / "cited.txt"),
        "-o",
        str(tmp_path / "own.ttl"),
        "--jobs",
        "1",
    ]
    assert CliRunner().invoke(app, arguments).exit_code == 0
    result, journal_result = link_works(
        tmp_path / "own.ttl", tmp_path, TIDES, Work(title="Coastal Notes")
    )
    (record,) = result.candidates
    assert "/publication/" in get_linked_ids(result)[0]
    assert all("/person/" in uri for uri in record.authors)
    assert record.venue
    assert journal_result.candidates == ()


def test_sources_command_lists_modules_and_explains_reference(tmp_path):
    def run_sources(*arguments):
        environment = {"REFLD_CACHE": str(tmp_path)}
        return CliRunner().invoke(app, ["sources", *arguments], env=environment).stdout

    assert all(f"{name}: " in run_sources() for name in load_bundled_modules())
    assert "same title; " in run_sources(str(SWRC_PATH), RAW_REFERENCE)
    assert f"swrc.ttl: linked {CATALOGUE_BASE_URI}tides" in run_sources(
        str(SWRC_PATH), RAW_REFERENCE
    )
    assert 'ql:contains-word "estuaries"' in run_sources("dblp", RAW_REFERENCE, "--offline")


@pytest.mark.parametrize("year", [2008, 2010, 2012])
def test_link_works_links_iswc_references_to_dog_food(year, shared, tmp_path):
    file = shared / "data" / "linking" / "samples" / f"swdf-iswc-{year}.rdf.gz"
    store = Store()
    store.extend(parse(gzip.decompress(file.read_bytes()), RdfFormat.RDF_XML, lenient=True))
    rows = store.query(
        """SELECT * { ?paper a <http://swrc.ontoware.org/ontology#InProceedings> ;
        <http://purl.org/dc/elements/1.1/title> ?title ; <http://xmlns.com/foaf/0.1/maker> ?person .
        ?person <http://xmlns.com/foaf/0.1/name> ?name }"""
    )
    papers = {}
    for row in rows:
        names_by_uri = papers.setdefault((row["paper"].value, row["title"].value), {})
        names_by_uri[row["person"].value.strip()] = row["name"].value.split()
    sampled_papers = random.Random(year).sample(sorted(papers), 60)
    texts = [
        ", ".join(f"{name[0][0]}. {name[-1]}" for _, name in sorted(papers[paper].items()))
        + f". {paper[1]}. In Proc. of the International Semantic Web Conference, {year}."
        for paper in sampled_papers
    ]
    references = api.parse(texts)
    source = open_source(str(file), tmp_path)
    links = source.link_works(
        [item.work for item in references], [item.text for item in references]
    )
    source.close()
    linked_pairs = [
        (paper, item)
        for paper, item in zip(sampled_papers, links, strict=True)
        if get_linked_ids(item)
    ]
    assert len(linked_pairs) >= 57
    author_count = 0
    for paper, result in linked_pairs:
        assert get_linked_ids(result) == [paper[0]]
        assert set(result.candidates[0].authors) - {None} <= papers[paper].keys()
        author_count += len(set(result.candidates[0].authors) - {None})
    assert author_count >= 0.95 * sum(len(papers[paper]) for paper, _ in linked_pairs)

"""Tests of the deposit formats and RIS, against their schemas or with an independent reader."""

import csv
import io
import zipfile
from datetime import date

import pytest
import rispy
import xmlschema
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from msgspec.structs import replace
from support.cli import run_refld, write_text_papers
from support.records import MOSS, SILT, TIDES, RunHistory, make_names, make_paper, make_reference

import refld
from refld.records.links import LinkCandidate, LinkResult
from refld.records.papers import PaperDetails
from refld.records.works import Affiliation, AgentName, Work
from refld.settings import DepositSettings, ProceedingsSettings

SETTINGS = refld.Settings(
    deposit=DepositSettings("Harbour Press", "deposits@press.example", timestamp=7),
    proceedings=ProceedingsSettings(
        "Proceedings of Moss 2020",
        2020,
        "https://press.example/moss",
        "Moss 2020",
        editors=("Ida van Voss", "Ott, Eva"),
        publisher="Harbour Press",
        isbn="978-0-306-40615-7",
        doi="10.5555/moss",
        start_date=date(2020, 5, 4),
        end_date=date(2020, 5, 6),
        place="Leith",
    ),
)
AFFILIATION = Affiliation(
    "Dept. of Tides, Harbour University", None, ("https://ror.org/00aaaaa00",)
)
AUTHOR = AgentName("Ann", "Lund", orcid="0000-0002-1825-0097", affiliations=(AFFILIATION,))
CITING_WORK = Work("conference-paper", (AUTHOR,), title="Walls", year=2020, doi="10.5555/walls")
CASE = Work("legal-case", title="Roe v. Fenn", year=2001, month=5, day=2, court="HR", number="7/99")
DEPOSIT_NAMES = ("crossref", "crossref-proceedings", "datacite", "jats")


class DoiLinkSource:
    """Links `SILT` to a DOI, and gives `MOSS` an ambiguous candidate with one."""

    name, version, ttl_seconds = "catalogue", "1", 0

    def link_works(self, works, texts):
        results = {SILT.title: ("linked", "silt"), MOSS.title: ("ambiguous", "guess")}
        return [
            LinkResult(
                self.name,
                outcome,
                (LinkCandidate(f"https://doi.org/10.5555/{suffix}", "A record", 0.99, ()),),
            )
            for outcome, suffix in (results.get(work.title, ("no-match", "x")) for work in works)
        ]


def build_dataset(*extra_works, run_settings=SETTINGS):
    ibid = make_reference(Work(), "Ibid.", short_form=True, refers_to=0)
    unresolved_ibid = make_reference(Work(), "Ibid., 4.", short_form=True, after_gap=True)
    first_paper = make_paper(
        "a",
        replace(TIDES, doi="10.5555/tides"),
        ibid,
        MOSS,
        SILT,
        CASE,
        unresolved_ibid,
        *extra_works,
        work=CITING_WORK,
        same_as=("https://press.example/moss/walls",),
        details=PaperDetails("Walls are damp.", ("moss", "walls"), language="en"),
    )
    papers = first_paper, make_paper("no-doi", MOSS)
    return RunHistory(run_settings).update_papers(*papers, sources=[DoiLinkSource()]).dataset


@pytest.fixture(scope="module")
def dataset():
    return build_dataset()


def export_dataset(dataset, extension, format_name=None):
    buffer = io.BytesIO()
    warnings = refld.write(dataset, buffer, extension, format_name)
    return buffer.getvalue(), warnings


def read_archive(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def export_documents(dataset, format_name):
    if format_name.startswith("crossref"):
        return [export_dataset(dataset, ".xml", format_name)[0]]
    return list(read_archive(export_dataset(dataset, ".zip", format_name)[0]).values())


def find_texts(content, path):
    qualified_path = "/".join(f"{{*}}{tag}" for tag in path.split("/"))
    return [element.text for element in etree.fromstring(content).iterfind(f".//{qualified_path}")]


def read_table(content):
    return list(csv.DictReader(io.StringIO(content.decode(), newline="")))


@pytest.fixture(scope="session")
def schemas(shared):
    """Return the schema of each deposit format, loaded without network access."""
    directory = shared / "data" / "schemas"
    modules = directory / "crossref-5.5.0" / "standard-modules"

    def map_uri(uri):
        is_remote = uri.startswith("http")
        return next(modules.rglob(uri.rpartition("/")[2])).as_uri() if is_remote else uri

    def load_schema(path):
        return xmlschema.XMLSchema11(directory / path, uri_mapper=map_uri, allow="local")

    proceedings_schema = load_schema("crossref-5.5.0/crossref5.5.0.xsd")
    return {
        "crossref": load_schema("crossref-4.5.0/doi_resources4.5.0.xsd"),
        "crossref-proceedings": proceedings_schema,
        "datacite": load_schema("datacite-4.7/metadata.xsd"),
        "jats": proceedings_schema,  # it imports JATS, in a namespace
    }


def validate_documents(schemas, dataset, format_name):
    documents = export_documents(dataset, format_name)
    assert documents
    for document in documents:
        namespace = b'xmlns="http://www.ncbi.nlm.nih.gov/JATS1"'
        schemas[format_name].validate(document.replace(b"<ref-list", b"<ref-list " + namespace))


@pytest.mark.parametrize("format_name", DEPOSIT_NAMES)
def test_deposit_conforms_to_schema(schemas, dataset, format_name):
    validate_documents(schemas, dataset, format_name)


def test_deposits_of_real_proceedings_conform_to_schemas(schemas, shared, tmp_path):
    directory = shared / "data" / "proceedings" / "iswc-2014"
    rows = (
        f"{file.name},10.5555/p{index},https://press.example/{index}\n"
        for index, file in enumerate(sorted(directory.glob("*.pdf")))
    )
    (tmp_path / "papers.csv").write_text("file,doi,uri\n" + "".join(rows))
    dataset, _ = refld.convert(directory, replace(SETTINGS, metadata=tmp_path / "papers.csv"))
    for format_name in DEPOSIT_NAMES:
        validate_documents(schemas, dataset, format_name)


def test_crossref_has_only_printed_and_linked_dois(dataset):
    content, warnings = export_dataset(dataset, ".xml", "crossref")
    assert find_texts(content, "doi_citations/doi") == ["10.5555/walls"]
    assert find_texts(content, "citation/doi") == ["10.5555/tides", "10.5555/silt"]
    assert len(find_texts(content, "citation")) == 4
    assert len(warnings) == 1 and "no DOI (no-doi.pdf)" in warnings[0]


def test_crossref_proceedings_has_volume_and_paper(dataset):
    content, _ = export_dataset(dataset, ".xml", "crossref-proceedings")
    assert find_texts(content, "surname") == ["van Voss", "Ott", "Lund"]
    assert find_texts(content, "conference_paper/doi_data/resource") == [
        "https://press.example/moss/walls"
    ]
    assert find_texts(content, "timestamp") == ["7"]


def test_crossref_proceedings_year_defaults_to_start_date():
    run_settings = replace(SETTINGS, proceedings=replace(SETTINGS.proceedings, year=None))
    dataset = build_dataset(run_settings=run_settings)
    content, _ = export_dataset(dataset, ".xml", "crossref-proceedings")
    assert find_texts(content, "proceedings_metadata/publication_date/year") == ["2020"]


def test_datacite_lists_every_cited_work(dataset):
    content, _ = export_dataset(dataset, ".xml", "datacite")
    assert find_texts(content, "relatedIdentifier") == ["10.5555/tides", "10.5555/silt"]
    assert find_texts(content, "relatedItem/titles/title") == [MOSS.title, CASE.title]


def test_jats_keeps_every_reference_as_printed(dataset):
    first_document, _ = export_documents(dataset, "jats")
    assert find_texts(first_document, "mixed-citation")[1::4] == ["Ibid.", "Ibid., 4."]
    with pytest.raises(refld.RefldError, match=r"name the output \.zip"):
        export_dataset(dataset, ".xml", "jats")


def test_opencitations_describes_every_identifier(dataset):
    content, warnings = export_dataset(dataset, ".zip", "opencitations")
    tables = {name: read_table(member) for name, member in read_archive(content).items()}
    rows = {row["id"]: row for row in tables["metadata.csv"]}
    assert set(rows) == {value for row in tables["citations.csv"] for value in row.values()}
    assert len(tables["citations.csv"]) == 3
    assert rows["doi:10.5555/walls"]["author"] == "Lund, Ann [orcid:0000-0002-1825-0097]"
    assert rows["doi:10.5555/tides"]["page"] == "11-11"
    assert "no-doi.pdf" in warnings[0] and "1 of the citations" in warnings[1]


def test_ris_has_each_work_once(dataset):
    records = rispy.loads(export_dataset(dataset, ".ris")[0].decode())
    records_by_title = {record["title"]: record for record in records}
    assert len(records) == len(records_by_title) == 6
    assert records_by_title["Walls"]["keywords"] == ["moss", "walls"]
    assert records_by_title[CASE.title]["type_of_reference"] == "CASE"
    assert records_by_title[TIDES.title]["authors"] == ["Roe, A.", "Fenn, B."]


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.text(min_size=1), st.sampled_from(["", "\nER  - \n", "<&", "];=1"]))
def test_deposit_escapes_arbitrary_text(text, delimiter):
    text = f"x{text}{delimiter}"
    dataset = build_dataset(Work("article", make_names(f"A. {text}"), title=text, year=2001))
    for format_name in DEPOSIT_NAMES:
        assert all(len(etree.fromstring(part)) for part in export_documents(dataset, format_name))
    assert len(rispy.loads(export_dataset(dataset, ".ris")[0].decode())) == 7
    archive = read_archive(export_dataset(dataset, ".zip", "opencitations")[0])
    assert len(read_table(archive["metadata.csv"])) == 5


def test_crossref_requires_depositor():
    with pytest.raises(refld.RefldError, match=r"depositor and email in the \[deposit\] table"):
        export_dataset(build_dataset(run_settings=refld.Settings()), ".xml", "crossref")


def test_convert_reports_papers_without_doi_in_every_run(tmp_path):
    papers, output = write_text_papers(tmp_path / "papers", [1, 2]), tmp_path / "deposit.xml"
    (tmp_path / "refld.toml").write_text('[deposit]\ndepositor = "Press"\nemail = "a@b.example"')
    command = "convert", papers, "-o", output, "--settings", tmp_path / "refld.toml"
    process = run_refld(*command, "--format", "crossref")
    assert process.returncode == 2 and "no DOI" in process.stderr and not output.exists()
    (tmp_path / "papers.csv").write_text("file,doi\n01.txt,10.5555/one\n")
    command += "--metadata", tmp_path / "papers.csv"
    for _ in range(2):
        process = run_refld(*command, "--format", "crossref")
        assert process.returncode == 0 and "02.txt" in process.stderr
    assert find_texts(output.read_bytes(), "doi_citations/doi") == ["10.5555/one"]
    assert run_refld(*command).returncode == 0 and b"teiCorpus" in output.read_bytes()
    assert "use one of .zip" in run_refld(*command, "--format", "opencitations").stderr

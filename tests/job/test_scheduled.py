"""Tests of repeated, incremental runs of `convert_to_file`."""

import shutil
import sqlite3
import zipfile

import pytest
from support.cli import make_text_paper, read_papers_by_file, write_text_papers

from refld import RefldError, Settings, convert_to_file, parse_to_file
from refld.job import extraction
from refld.job.input_records import open_results_table
from refld.job.progress import ProgressReporter
from refld.job.report import load_report
from refld.storage.database import open_database

SETTINGS = Settings(jobs=1)


@pytest.fixture
def papers(tmp_path):
    return write_text_papers(tmp_path / "papers", range(3))


def test_convert_extracts_only_new_and_changed_papers(papers, tmp_path):
    output = tmp_path / "out.ttl"
    assert convert_to_file([papers], output, SETTINGS).read == 3
    first_content = output.read_bytes()
    (papers / "00.txt").rename(papers / "renamed.txt")
    assert convert_to_file([papers], output, SETTINGS).read == 0
    assert output.read_bytes() == first_content
    write_text_papers(papers, [7])
    (papers / "01.txt").write_text(make_text_paper(1, count=6))
    report = convert_to_file([papers], output, SETTINGS)
    assert (report.read, report.references) == (2, 21)
    assert load_report(output).papers == report.papers


def test_convert_rewrites_corrupt_or_deleted_output(papers, tmp_path):
    output = tmp_path / "out.nt"
    convert_to_file([papers], output, SETTINGS)
    expected = output.read_bytes()
    for corrupt_output in (
        lambda: output.write_bytes(expected[: len(expected) // 2]),
        output.unlink,
    ):
        corrupt_output()
        convert_to_file([papers], output, SETTINGS)
        assert output.read_bytes() == expected


def test_upgrade_invalidates_cache_and_keeps_uris(papers, tmp_path, monkeypatch):
    output = tmp_path / "out.ttl"
    convert_to_file([papers], output, SETTINGS)
    first_content = output.read_bytes()
    monkeypatch.setattr(extraction, "compute_stage_fingerprint", lambda _stage: "another")
    assert convert_to_file([papers], output, SETTINGS).read == 3
    assert output.read_bytes() == first_content
    with open_database(tmp_path / ".refld", 0, print) as state:
        assert len(open_results_table(state)) == 3


def test_convert_resumes_after_interrupt(papers, tmp_path):
    class InterruptingReporter(ProgressReporter):
        def report_document_done(self):
            raise KeyboardInterrupt

    output = tmp_path / "out.ttl"
    with pytest.raises(KeyboardInterrupt):
        convert_to_file([papers], output, SETTINGS, progress=InterruptingReporter())
    assert not output.exists()
    assert convert_to_file([papers], output, SETTINGS).read == 2


def test_output_is_independent_of_order_jobs_and_directory(papers, tmp_path):
    moved = shutil.copytree(papers, tmp_path / "elsewhere" / "Année 2")
    outputs = tmp_path / "out.ttl", moved.parent / "out.ttl"
    convert_to_file([papers], outputs[0], SETTINGS)
    convert_to_file(sorted(moved.iterdir(), reverse=True), outputs[1], Settings(jobs=2))
    assert outputs[0].read_bytes() == outputs[1].read_bytes()


def test_failed_paper_keeps_last_successful_result(papers, tmp_path):
    output = tmp_path / "out.jsonl"
    convert_to_file([papers], output, Settings(jobs=1, contexts=True))
    last_successful = read_papers_by_file(output)["01.txt"]
    assert last_successful["references"][0]["mentions"]
    (papers / "01.txt").write_bytes(bytes(range(256)) * 9)
    for _ in range(2):
        assert convert_to_file([papers], output, SETTINGS).exit_status == 1
        stale = read_papers_by_file(output)["01.txt"]
        assert (stale["status"], stale["uri"]) == ("stale", last_successful["uri"])
        assert [reference["text"] for reference in stale["references"]] == [
            reference["text"] for reference in last_successful["references"]
        ]
        assert not stale["references"][0]["mentions"]
    excluded = convert_to_file([papers], output, Settings(jobs=1, exclude=("01.txt",)))
    assert (excluded.exit_status, list(read_papers_by_file(output))) == (0, ["00.txt", "02.txt"])


def test_corrupt_archive_keeps_previous_results(tmp_path):
    archive, output = tmp_path / "export.zip", tmp_path / "out.nt"
    with zipfile.ZipFile(archive, "w") as zip_file:
        zip_file.writestr("a.txt", make_text_paper(1))
    convert_to_file([archive], output, SETTINGS)
    last_successful = output.read_bytes()
    archive.write_bytes(archive.read_bytes()[:100])
    assert convert_to_file([archive], output, SETTINGS).statuses == {"failed": 1, "stale": 1}
    assert output.read_bytes() == last_successful


@pytest.mark.parametrize("is_state_lost", [False, True])
def test_drop_guard_rejects_incomplete_export(tmp_path, is_state_lost):
    papers, output = write_text_papers(tmp_path / "papers", range(12)), tmp_path / "out.ttl"
    convert_to_file([papers], output, SETTINGS)
    published = output.read_bytes()
    for file in sorted(papers.iterdir())[:6]:
        file.unlink()
    if is_state_lost:
        shutil.rmtree(tmp_path / ".refld")
    for _ in range(2):
        with pytest.raises(RefldError, match=r"drop 6 of its 12 papers.*--confirm-drop"):
            convert_to_file([papers], output, SETTINGS)
    assert output.read_bytes() == published
    convert_to_file([papers], output, SETTINGS, confirm_drop=True)
    assert output.read_bytes().count(b"refld:Paper") == 6


def test_uris_are_shared_across_formats_and_isolated_across_datasets(papers, tmp_path):
    convert_to_file([papers], tmp_path / "a.nt", SETTINGS)
    # The correction changes the URI that a run without state would mint.
    (papers / "00.txt").write_text(make_text_paper(0).replace("Field Notes", "Wall Notes") + "\n")
    convert_to_file([papers], tmp_path / "a.nt", SETTINGS)
    first_content = (tmp_path / "a.nt").read_text()
    convert_to_file([write_text_papers(tmp_path / "others", [9])], tmp_path / "b.nt", SETTINGS)
    assert convert_to_file([papers], tmp_path / "a.jsonl", SETTINGS).read == 0
    assert all(
        f"<{paper['uri']}>" in first_content
        for paper in read_papers_by_file(tmp_path / "a.jsonl").values()
    )
    shutil.rmtree(tmp_path / ".refld")
    convert_to_file([papers], tmp_path / "a.nt", SETTINGS)
    assert (tmp_path / "a.nt").read_text() == first_content


def test_state_lock_times_out_for_concurrent_run(papers, tmp_path):
    (tmp_path / ".refld").mkdir()
    with (
        open_database(tmp_path / ".refld", 0, print),
        pytest.raises(RefldError, match="another run"),
    ):
        convert_to_file([papers], tmp_path / "out.ttl", Settings(wait=0.2))
    assert not (tmp_path / "out.ttl").exists()


def test_convert_rejects_newer_or_corrupt_state(papers, tmp_path):
    state = tmp_path / ".refld" / "state.sqlite"
    state.parent.mkdir()
    connection = sqlite3.connect(state)
    connection.execute("PRAGMA user_version = 99")
    connection.close()
    with pytest.raises(RefldError, match="newer refld"):
        convert_to_file([papers], tmp_path / "out.ttl")
    state.write_bytes(b"no database" * 200)
    with pytest.raises(RefldError, match=r"state\.sqlite: the state is damaged"):
        convert_to_file([papers], tmp_path / "out.ttl")


def test_convert_ignores_output_in_input_directory(papers):
    for _ in range(2):
        report = convert_to_file([papers], papers / "out.xml", SETTINGS)
        assert (len(report.papers), report.passed_over) == (3, [])


def test_metadata_csv_and_settings_override_extracted_header(papers, tmp_path):
    (tmp_path / "papers.csv").write_text(
        "file,title,authors,uri\n00.txt,True Title,Bo Lind; Cy Voss,https://conf.example/7\nx.pdf,X,,\n"
    )
    (tmp_path / "refld.toml").write_text(
        'jobs = 1\nmetadata = "papers.csv"\n[proceedings]\ntitle = "Moss 2020"\nyear = 2020\n'
    )
    report = convert_to_file(
        [papers], tmp_path / "out.jsonl", Settings.load(tmp_path / "refld.toml")
    )
    paper = read_papers_by_file(tmp_path / "out.jsonl")["00.txt"]
    assert (paper["title"], paper["container"], paper["year"]) == ("True Title", "Moss 2020", 2020)
    assert [author["family"] for author in paper["authors"]] == ["Lind", "Voss"]
    assert paper["known_as"] == ["https://conf.example/7"]
    assert report.warnings == [f"{tmp_path / 'papers.csv'}: no input file matches x.pdf"]


def write_saf_item(directory, number, rights="open", has_fulltext=True):
    directory.mkdir(parents=True)
    values = {"title": f"Item {number}", "identifier": f"hdl:1721/{number}", "rights": rights}
    fields = "".join(f'<dcvalue element="{key}">{value}</dcvalue>' for key, value in values.items())
    (directory / "dublin_core.xml").write_text(f"<dublin_core>{fields}</dublin_core>")
    (directory / "contents").write_text("paper.txt")
    if has_fulltext:
        (directory / "paper.txt").write_text(make_text_paper(number))


def test_stale_fallback_excludes_embargoed_paper(tmp_path):
    export, output = tmp_path / "export", tmp_path / "out.jsonl"
    write_saf_item(export / "a", 1)
    convert_to_file([export], output, SETTINGS)
    shutil.rmtree(export)
    write_saf_item(export / "c", 1, "embargoed")
    write_saf_item(export / "a", 2, has_fulltext=False)
    assert convert_to_file([export], output, SETTINGS).statuses == {"failed": 1, "withheld": 1}
    assert b"1721/1" not in output.read_bytes()


def test_embargoes_apply_without_confirmation(tmp_path):
    export, output = tmp_path / "export", tmp_path / "out.ttl"
    for rights in ("open", "Acesso Restrito"):
        shutil.rmtree(export, ignore_errors=True)
        for number in range(7):
            write_saf_item(export / str(number), number, rights)
        report = convert_to_file([export], output, SETTINGS)
    assert report.statuses == {"withheld": 7}
    assert b"Item" not in output.read_bytes()


def test_truncated_html_keeps_last_successful_result(tmp_path):
    list_items = "".join(f"<li>{line[4:]}</li>" for line in make_text_paper(1).splitlines()[-5:])
    page, output = tmp_path / "a.html", tmp_path / "out.nt"
    page.write_text(
        f"<html><body><h1>Moss</h1><h2>References</h2><ol>{list_items}</ol></body></html>"
    )
    convert_to_file([page], output, SETTINGS)
    page.write_text("<html><body>")
    assert convert_to_file([page], output, SETTINGS).statuses == {"stale": 1}


@pytest.mark.parametrize("scenario", ["state lost", "export moved"])
def test_new_output_format_reuses_published_uris(papers, tmp_path, scenario):
    previous_output = tmp_path / "out.nt"
    convert_to_file([papers], previous_output, SETTINGS)
    (papers / "00.txt").write_text(make_text_paper(0).replace("Field Notes", "Wall Notes"))
    convert_to_file([papers], previous_output, SETTINGS)
    published = previous_output.read_text()
    if scenario == "state lost":
        shutil.rmtree(tmp_path / ".refld")
    else:
        papers = papers.rename(tmp_path / "tonight")
    assert all(
        paper.uri in published
        for paper in convert_to_file([papers], tmp_path / "out.ttl", SETTINGS).papers
    )
    convert_to_file([papers], previous_output, SETTINGS)
    assert previous_output.read_text() == published


def test_parse_to_file_refuses_to_overwrite_converted_dataset(papers, tmp_path):
    convert_to_file([papers], tmp_path / "out.ttl", SETTINGS)
    with pytest.raises(RefldError, match="holds converted papers"):
        parse_to_file(papers / "00.txt", tmp_path / "out.ttl")


def test_metadata_csv_row_must_match_one_file(tmp_path):
    directories = [
        write_text_papers(tmp_path / name, [number])
        for number, name in enumerate(("long", "short"))
    ]
    (directories[1] / "01.txt").rename(directories[1] / "00.txt")
    settings = Settings(jobs=1, metadata=tmp_path / "papers.csv")
    settings.metadata.write_text("file,title\n00.txt,Moss\n")
    with pytest.raises(RefldError, match="matches several files"):
        convert_to_file(directories, tmp_path / "out.nt", settings)
    settings.metadata.write_text("file,title\nLONG/00.txt,Moss\n")
    convert_to_file(directories, tmp_path / "out.nt", settings)
    assert (tmp_path / "out.nt").read_text().count('title> "Moss"') == 1

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refld.errors import RefldError
from refld.extraction.normalisation.names import split_names
from refld.inputs.metadata_csv import read_metadata_csv
from refld.records.papers import InputDocument
from refld.records.works import AgentName, Work

AUTHORS = (AgentName("Zoë", "Roe"), AgentName("Al", "Moss"))
WORK = Work(authors=AUTHORS, title="Marées, côtes et îles")
EXPECTED = {"a/1.pdf": InputDocument("a/1.pdf", work=WORK, same_as=("https://example.org/1",))}
ROWS = [
    ["file", "title", "authors", "uri"],
    ["a/1.pdf", WORK.title, "Roe, Zoë; Moss, Al", "https://example.org/1"],
]


def format_csv(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def read_csv_text(directory, text, encoding="utf-8"):
    (directory / "papers.csv").write_bytes(text.encode(encoding))
    return read_metadata_csv(directory / "papers.csv", split_names)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_metadata_csv_accepts_encodings_and_delimiters(tmp_path, encoding, delimiter):
    assert read_csv_text(tmp_path, format_csv(delimiter=delimiter), encoding) == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\n" + format_csv(delimiter=";", lineterminator="\r"),
        format_csv(
            [["Accepted papers", "", "", ""], [], ROWS[0], ["", "", "", ""], ROWS[1], ["Total"]]
        ),
        format_csv([[" File name", "TITLE", "Author(s)", "URI", "Room"], [*ROWS[1], "B"]]),
        format_csv([row[::-1] for row in ROWS]),
        format_csv(ROWS * 2),
        format_csv().replace("a/1", ".\\a\\1"),
        format_csv().replace("Roe, Zoë; Moss, Al", "Zoë Roe, Al Moss"),
        format_csv().replace("Roe, Zoë; Moss, Al", "Zoë Roe and Al Moss"),
        format_csv().replace("; ", "\n"),
        format_csv().replace("; ", "||"),
    ],
)
def test_metadata_csv_accepts_layout_variants(tmp_path, text):
    assert read_csv_text(tmp_path, text) == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header row"),
        ("PK\3\4", "save it as CSV"),
        ("file,title,title\n", "line 1: duplicate column"),
        ("file,title\na.pdf,One, two\n", "line 2: more cells"),
        ('file,title\na.pdf,"One\nb.pdf,Two\n', "line 3: unexpected end"),
        ("file,title\na.pdf,One\na.pdf,Two\n", "line 3: a.pdf has two conflicting rows"),
        ("file,title\n,One\n", "line 2: the 'file' column is empty"),
        ("file,uri\na.pdf,example.org/1\n", "line 2: 'example.org/1' is not a URI"),
        ("file,pages\na.pdf,05-Aug\n", "line 2: '05-Aug' is not a page range"),
        ("file,year\na.pdf,soon\n", "line 2: 'soon' is not a year"),
    ],
)
def test_metadata_csv_rejects_invalid_content(tmp_path, text, message):
    with pytest.raises(RefldError, match=rf"papers\.csv: .*{message}"):
        read_csv_text(tmp_path, text)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text('ab ,;"\t\n|'), st.sampled_from(",;\t"))
def test_metadata_csv_round_trips_any_title(tmp_path_factory, title, delimiter):
    text = format_csv([["title", "file"], [f"T{title}", "a.pdf"]], delimiter=delimiter)
    documents = read_csv_text(tmp_path_factory.getbasetemp(), text)
    assert documents["a.pdf"].work.title == " ".join(f"T{title}".split())


def test_metadata_csv_ignores_final_semicolon_of_affiliations(tmp_path):
    rows = [["file", "authors", "affiliations"], ["1.pdf", "Roe, Zoë; Moss, Al;", "Leith; Bergen;"]]
    authors = read_csv_text(tmp_path, format_csv(rows))["1.pdf"].work.authors
    assert [author.affiliations[0].text for author in authors] == ["Leith", "Bergen"]

import pytest

from refld.readers.plain_text import build_paragraph_pages, read_plain_text


def read_lines(text):
    return [line for page in read_plain_text(text.encode()).pages for line in page.lines]


def test_read_plain_text_preserves_indents_gaps_and_pages():
    first, second, third, fourth = read_lines("One\n  two\n\nThree      4\fFive")
    assert second.left > first.left == third.left
    assert third.top - second.top == 2 * (second.top - first.top)
    assert (third.text, fourth.page) == ("Three\t4", 2)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_read_plain_text_decodes_windows_files(encoding):
    document = read_plain_text("Müller\r\n  Straße\r\n".encode(encoding))
    assert document.pages == read_plain_text("Müller\n  Straße".encode()).pages


def test_read_plain_text_removes_line_numbers():
    rows = ["The silt was", "deeper than", "", "We had", "thought it", "would be."]
    numbered = "\n".join(f"{number}  {row}" for number, row in enumerate(rows, 98))
    assert [line.text for line in read_lines(numbered)] == [row for row in rows if row]


def test_read_plain_text_keeps_list_numbers():
    entries = [f"{number} Roe A. Silt. 1990." for number in range(1, 9)]
    assert [line.text for line in read_lines("\n".join(entries))] == entries


def test_build_paragraph_pages_makes_one_line_per_paragraph():
    (page,) = build_paragraph_pages(["One\ntwo", "", "Three"])
    assert [line.text for line in page.lines] == ["One two", "Three"]

"""Tests that references which differ only in a chapter number or year suffix stay apart."""

from support.cli import read_json_lines, run_refld

CASES = [
    ("B. Stone. Principles of Geology, chapter {}. Wiley, 1999.", "34"),
    ("Dunn, C. (1988). Wave theory (ch. {}). London: Arnold.", "78"),
    ("Kuhn, R. (2002). Lehrbuch der Hydrologie, Kapitel {}. Berlin: Borntraeger.", "25"),
    ("Hale, T. (2004 {}). Annual report on fisheries. London: Defra.", "ab"),
    ("Cole, T. (n.d.-{}). Guidance on flood risk. London: Environment Agency.", "ab"),
    ("Wren, T. (in press-{}). Notes on dune ecology. Journal of Ecology.", "ab"),
]


def test_parse_assigns_distinct_uris(tmp_path):
    references, output = tmp_path / "references.txt", tmp_path / "out.jsonl"
    texts = [template.format(value) for template, values in CASES for value in values]
    references.write_text("\n".join(texts))
    run_refld("parse", references, "-o", output)
    texts_by_uri = {record["uri"]: record["text"] for record in read_json_lines(output)}
    assert list(texts_by_uri.values()) == texts

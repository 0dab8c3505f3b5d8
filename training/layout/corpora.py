"""Reads the line-labelled corpora."""

import gzip
import html
import re
from collections.abc import Iterator
from pathlib import Path

type Zone = tuple[str, list[str]]  # the name of a part of a document, and its lines

_TAG_PATTERN = re.compile(r"<[^>]*>")
_ZONE_PATTERN = re.compile(r'<(front|body|listBibl|page|note|div)(?: \w+="(\w+)")?[^>]*>')


def _split_lines(markup: str) -> list[str]:
    lines = (html.unescape(_TAG_PATTERN.sub("", line)) for line in markup.split("<lb/>"))
    return [" ".join(line.split()) for line in lines if line.strip()]


def iter_articles(data_directory: Path) -> Iterator[list[Zone]]:
    """Yield the zones of each GROBID document: "front", "body", "listBibl", "footnote"..."""
    for path in sorted(data_directory.glob("layout/grobid-segmentation/*.gz")):
        parts = _ZONE_PATTERN.split(gzip.decompress(path.read_bytes()).decode())
        yield [
            (attribute or tag, _split_lines(markup))
            for tag, attribute, markup in zip(parts[1::3], parts[2::3], parts[3::3], strict=True)
        ]


def iter_theses(data_directory: Path) -> Iterator[list[tuple[str, str]]]:
    """Yield the (label, indented text) lines of each AnyStyle document, including blank ones."""
    for path in sorted(data_directory.glob("layout/anystyle-finder/*.gz")):
        label, lines = "", []
        for row in gzip.decompress(path.read_bytes()).decode().split("\n"):
            new_label, _, text = row.partition("|")
            label = new_label.strip() or label
            lines.append((label, text[1:].rstrip()))
        yield lines


def iter_printed_lists(data_directory: Path) -> Iterator[list[list[str]]]:
    """Yield GROBID's reference lists, as the lines of each entry without its marker."""
    for path in sorted(data_directory.glob("layout/grobid-reference-segmenter/*.xml")):
        entries = re.findall("<bibl>(.*?)</bibl>", path.read_text(encoding="utf-8"), re.DOTALL)
        lines = [_split_lines(re.sub("<label>.*?</label>", "", entry)) for entry in entries]
        yield [entry for entry in lines if entry]

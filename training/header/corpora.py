"""Reads GROBID's labelled headers and affiliations."""

import gzip
import json
import re
from functools import cache
from pathlib import Path

from lxml import etree

_CONTAINER_TAGS = ("front", "byline", "docTitle")
_PARSER = etree.XMLParser(recover=True)


def _read_documents(path: Path) -> list[etree._Element]:
    with gzip.open(path, "rt", encoding="utf-8") as stream:
        texts = [json.loads(line)["tei"] for line in stream]
    return [
        etree.fromstring(re.sub(r"\s*<lb ?/>\s*", "\n", " ".join(text.split())).encode(), _PARSER)
        for text in texts
    ]


@cache
def read_grobid_headers(data_directory: Path) -> list[list[tuple[str, str]]]:
    """Return each header as (tag or type, text) pairs, with line feeds. Untagged text has ""."""

    def list_fields(element: etree._Element) -> list[tuple[str, str]]:
        if element.tag not in _CONTAINER_TAGS:
            name = element.get("type") if element.tag in ("div", "note") else element.tag
            return [(name or "note", "".join(element.itertext()))]
        fields = [("", element.text or "")]
        for child in element.iterchildren(etree.Element):
            fields += [*list_fields(child), ("", child.tail or "")]
        return fields

    documents = _read_documents(data_directory / "headers/grobid-header.jsonl.gz")
    return [list_fields(front) for document in documents for front in document.iter("front")]


def read_affiliations(data_directory: Path) -> list[str]:
    """Return real affiliations without their marks."""
    texts = []
    for document in _read_documents(data_directory / "headers/grobid-affiliation.jsonl.gz"):
        etree.strip_elements(document, "{*}marker", with_tail=False)
        texts += ["".join(element.itertext()) for element in document.iter("{*}affiliation")]
    with (data_directory / "organisations/train.jsonl").open(encoding="utf-8") as stream:
        texts += [json.loads(line)["text"] for line in stream]
    cleaned_texts = (
        re.sub(r"(?:[ ,;.]|\band\b)+$", "", " ".join(text.split()).replace(" ,", ",")).lstrip(", ")
        for text in texts
    )
    return sorted(
        {
            text
            for text in cleaned_texts
            if 3 < len(text) < 220 and text[0].isupper() and not re.search("[@;#]|mail", text)
        }
    )

"""The TEI responses of GROBID's web services."""

import re
from collections.abc import Sequence

from lxml import etree

from refld.export.tei_elements import TEI_NAMESPACE, build_bibl_struct, build_header
from refld.export.xml_elements import Element, add_element, add_values
from refld.records.papers import Paper
from refld.records.references import Reference

_XML_ID_ATTRIBUTE = "{http://www.w3.org/XML/1998/namespace}id"
_FORENAME_PATTERN = re.compile(r"[^\s.]+(?:\.-[^\s.]+)*")  # "J.-P." is one forename


def build_citation(reference: Reference, *, include_raw_text: bool) -> Element:
    """Return the `biblStruct` of `reference`. One that has no values always has its raw text."""
    bibl_struct = build_bibl_struct(reference.work, None, ())
    _split_forenames(bibl_struct)
    if include_raw_text or reference.problem:
        add_element(bibl_struct, "note", reference.text, type="raw_reference")
    return bibl_struct


def build_citation_document(
    references: Sequence[Reference], warnings: Sequence[str], *, include_raw_text: bool
) -> Element:
    """Return a document that lists `references`, with a note for each of `warnings`."""
    document = etree.Element("TEI", xmlns=TEI_NAMESPACE)
    add_element(document, "teiHeader")
    text = _add_text_element(document, warnings)
    add_element(text, "body")
    list_element = add_element(add_element(add_element(text, "back"), "div"), "listBibl")
    for index, reference in enumerate(references):
        list_element.append(build_citation(reference, include_raw_text=include_raw_text))
        list_element[-1].set(_XML_ID_ATTRIBUTE, f"b{index}")
    return document


def build_header_document(paper: Paper) -> Element:
    """Return a document that has the header of `paper`."""
    source = build_bibl_struct(paper.work, None, (), is_analytic=True)
    _split_forenames(source)
    document = etree.Element("TEI", xmlns=TEI_NAMESPACE)
    document.append(build_header(paper.work.title, source, paper.details))
    _add_text_element(document, paper.warnings)
    return document


def _add_text_element(document: Element, warnings: Sequence[str]) -> Element:
    text = add_element(document, "text")
    add_values(add_element(text, "front"), "note", *warnings, type="warning")
    return text


def _split_forenames(bibl_struct: Element) -> None:
    """Replace each `forename` by a first one and middle ones, without full stops."""
    for person in list(bibl_struct.iter("persName")):
        if (forename := person.find("forename")) is None:
            continue
        person.remove(forename)
        for index, name in enumerate(_FORENAME_PATTERN.findall(forename.text or "")):
            name_type = "middle" if index else "first"
            person.insert(
                index, add_element(person, "forename", name.replace(".", ""), type=name_type)
            )

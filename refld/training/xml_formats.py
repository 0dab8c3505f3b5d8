"""The training formats of AnyStyle and GROBID."""

from collections.abc import Iterator

from refld.errors import UnreadableDocumentError
from refld.text.markup import Element, parse_xml
from refld.training.label_mapping import RawSpan

_LABEL_BY_ANYSTYLE_TAG = {
    "citation-number": "marker",
    "collection-title": "series",
    "container-title": "booktitle",
    "genre": "tech",
    "volume": "volnum",
    **dict.fromkeys(("director", "producer"), "author"),
    **dict.fromkeys(("medium", "source"), "note"),
}
_LABEL_BY_TEI_TAG = {
    "author": "author",
    "editor": "editor",
    "editor translator": "translator",
    "title": "title",
    "title j": "journal",
    "title m": "booktitle",
    "title s": "series",
    "meeting": "conference",
    "date": "date",
    "publisher": "publisher",
    "pubPlace": "location",
    "orgName": "organization",
    "orgName collaboration": "author",
    "edition": "edition",
    "biblScope": "note",
    **{f"biblScope {unit}": "volume" for unit in ("volume", "vol")},
    **{f"biblScope {unit}": "pages" for unit in ("page", "pp")},
    "biblScope issue": "issue",
    "note": "note",
    "note report": "tech",
    "ptr": "url",
    "idno": "identifier",
    **{f"idno {subtype}": subtype for subtype in ("doi", "arxiv", "pmid", "isbn")},
    "idno report": "tech",
    "label": "marker",
}


def parse_xml_examples(content: bytes) -> Iterator[tuple[str, list[RawSpan]]]:
    """Return the text and spans of each `<sequence>` or `<bibl>` in `content`.

    Raise `UnreadableDocumentError` if `content` is in neither format.
    """
    root = parse_xml(content)
    if root.tag == "dataset":
        return map(_parse_anystyle_sequence, root.iter("sequence"))
    if next(root.iter("bibl"), None) is None:
        raise UnreadableDocumentError(
            "neither AnyStyle's <dataset> nor TEI with labelled <bibl> elements"
        )
    return map(_parse_tei_bibl, root.iter("bibl"))


def _parse_anystyle_sequence(sequence: Element) -> tuple[str, list[RawSpan]]:
    text, spans = "", []
    for field in sequence:
        if value := " ".join("".join(field.itertext()).split()):
            spans.append(
                (
                    len(text),
                    len(text) + len(value),
                    _LABEL_BY_ANYSTYLE_TAG.get(str(field.tag), str(field.tag)),
                )
            )
            text += f"{value} "
    return text.rstrip(), spans


def _parse_tei_bibl(bibl: Element) -> tuple[str, list[RawSpan]]:
    for line_break in bibl.iter("lb"):
        line_break.text = " "
    text, spans = bibl.text or "", []
    for field in bibl:
        value = "".join(field.itertext())
        subtype = next(filter(None, map(field.get, ("level", "unit", "type", "role"))), "")
        label = _LABEL_BY_TEI_TAG.get(f"{field.tag!s} {subtype.lower()}") or _LABEL_BY_TEI_TAG.get(
            str(field.tag)
        )
        if label and value.strip():
            spans.append((len(text), len(text) + len(value), label))
        text += value + (field.tail or "")
    # GROBID uses one tag for both a cited book and the book that contains a cited chapter.
    labels = [label for _, _, label in spans]
    if "booktitle" in labels and "title" not in labels:
        index = labels.index("booktitle")
        start, end, _ = spans[index]
        if (
            not text[:start].lower().rstrip(": \n").endswith(" in")
            and "Proc" not in text[start:end]
        ):
            spans[index] = start, end, "title"
    return text.replace("\n", " "), spans

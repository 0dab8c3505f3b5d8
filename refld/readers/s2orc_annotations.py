"""Reads the S2ORC of Semantic Scholar's datasets: plain text with stand-off annotations."""

from bisect import bisect_left, bisect_right

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from refld.errors import UnreadableDocumentError
from refld.readers.structured_references import build_entry_from_raw_text
from refld.records.documents import CitationAnchor, Document, Passage
from refld.records.works import Work
from refld.text.email_addresses import remove_email_addresses
from refld.text.identifiers import find_arxiv_id, find_doi
from refld.text.markup import normalise_markup_text, strip_html_styling
from refld.text.paper_details import build_paper_details


class _Annotation(Struct):
    start: int
    end: int
    attributes: dict[str, object] | None = None

    def get_attribute(self, name: str) -> str:
        return str((self.attributes or {}).get(name) or "")


class _AnnotatedText(Struct):
    text: str | None = None
    annotations: dict[str, str | list[_Annotation] | None] | None = None

    def list_spans(self, *names: str) -> list[tuple[_Annotation, str]]:
        """Return the distinct annotations of the types `names` in order, each with its text."""
        spans: dict[tuple[int, int], _Annotation] = {}
        for name in names:
            value = (self.annotations or {}).get(name) or []
            if isinstance(value, str):  # JSON within JSON, whose offsets may be strings
                value = msgspec.json.decode(value, type=list[_Annotation], strict=False)
            spans.update(((span.start, span.end), span) for span in value)
        return [(spans[key], (self.text or "")[slice(*key)]) for key in sorted(spans)]

    def list_texts(self, name: str) -> list[str]:
        """Return the distinct, non-empty texts of the annotations of the type `name`."""
        texts = (normalise_markup_text(text) for _, text in self.list_spans(name))
        return list(dict.fromkeys(filter(None, texts)))


class _AccessInfo(Struct):
    externalids: dict[str, str | int | None] | None = None


class _AnnotatedPaper(_AccessInfo):
    """The `s2orc` dataset has `content`; `s2orc_v2` has `body`, `bibliography` and access info."""

    openaccessinfo: _AccessInfo | None = None
    title: str | None = None
    authors: list[str] | None = None
    content: _AnnotatedText | None = None
    body: _AnnotatedText | None = None
    bibliography: _AnnotatedText | None = None


def read_annotated_s2orc(text: str) -> Document:
    """Return the document in the JSON `text`. Raise `UnreadableDocumentError` if it is invalid."""
    try:
        return _build_document(msgspec.json.decode(text, type=_AnnotatedPaper))
    except msgspec.DecodeError as error:
        raise UnreadableDocumentError(f"not valid as S2ORC: {error}") from None


def _build_document(paper: _AnnotatedPaper) -> Document:
    body = paper.content or paper.body or _AnnotatedText()
    bibliography = paper.bibliography or body
    entry_spans = bibliography.list_spans("bibentry", "bib_entry")
    cut_count = sum(span.end > len(bibliography.text or "") for span, _ in entry_spans)
    entries = (
        replace(
            build_entry_from_raw_text(normalise_markup_text(text)),
            key=span.get_attribute("id") or None,
        )
        for span, text in entry_spans
    )
    external_ids = paper.externalids or (paper.openaccessinfo or paper).externalids or {}
    identifiers = {key.lower(): value for key, value in external_ids.items()}
    warning = f"{cut_count} annotated reference(s) end after the text, which is truncated"
    return Document(
        "s2orc",
        entries=tuple(entry for entry in entries if entry.text),
        passages=tuple(_build_passages(body)),
        work=Work(
            title=strip_html_styling(paper.title) or next(iter(body.list_texts("title")), None),
            doi=find_doi(str(identifiers.get("doi"))),
            arxiv=find_arxiv_id(f"arXiv:{identifiers.get('arxiv')}"),
        ),
        byline=tuple(map(normalise_markup_text, paper.authors or ()))
        or tuple(_list_author_names(body)),
        warnings=(warning,) if cut_count else (),
        details=build_paper_details(abstract=" ".join(body.list_texts("abstract"))),
    )


def _list_author_names(body: _AnnotatedText) -> list[str]:
    """Return the first line of each author; the following lines are the affiliation."""
    lines = (text.strip().partition("\n")[0] for _, text in body.list_spans("author"))
    names = (normalise_markup_text(remove_email_addresses(line)) for line in lines)
    return list(dict.fromkeys(filter(None, names)))


def _build_passages(body: _AnnotatedText) -> list[Passage]:
    citations = [span for span, _ in body.list_spans("bibref", "bib_ref")]
    citation_starts = [span.start for span in citations]
    headings = body.list_spans("sectionheader", "section_header")
    heading_starts = [span.start for span, _ in headings]
    passages = []
    for paragraph, text in body.list_spans("abstract", "paragraph"):
        first_index, end_index = (
            bisect_left(citation_starts, offset) for offset in (paragraph.start, paragraph.end)
        )
        anchors = tuple(
            CitationAnchor(span.start - paragraph.start, span.end - paragraph.start, (key,))
            for span in citations[first_index:end_index]
            if (key := span.get_attribute("ref_id"))
            and span.start < span.end <= paragraph.start + len(text)
        )
        heading_count = bisect_right(heading_starts, paragraph.start)
        section = headings[heading_count - 1][1] if heading_count else None
        passages.append(Passage(text, section, anchors=anchors))
    return passages

"""Reads S2ORC JSON: the 2019 and 2020 releases, and the output of doc2json."""

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from refld.errors import NotAPaperError, UnreadableDocumentError
from refld.limits import MAX_REFERENCE_LENGTH
from refld.readers.s2orc_annotations import read_annotated_s2orc
from refld.readers.structured_references import build_entry_from_raw_text, build_entry_from_work
from refld.records.documents import CitationAnchor, Document, Passage
from refld.records.papers import PaperDetails
from refld.records.references import RawReference
from refld.records.works import Affiliation, Work
from refld.text.decoding import decode_text
from refld.text.identifiers import find_arxiv_id, find_doi
from refld.text.markup import strip_html_styling
from refld.text.metadata_fields import build_person_name, extract_year, parse_page_range
from refld.text.paper_details import attach_affiliations, build_affiliation, build_paper_details

_JsonScalar = str | int | float | None


class _S2orcAffiliation(Struct):
    laboratory: str | None = None
    institution: str | None = None
    location: dict[str, _JsonScalar] | None = None


class _S2orcAuthor(Struct):
    first: str | None = None
    middle: list[str] | None = None
    last: str | None = None
    suffix: str | None = None
    affiliation: _S2orcAffiliation | list[str] | str | None = None


class _S2orcMetadata(Struct):
    """A bibliography entry, or the paper itself."""

    title: str | None = None
    authors: list[_S2orcAuthor] | None = None
    year: _JsonScalar = None
    venue: str | None = None
    volume: _JsonScalar = None
    issue: _JsonScalar = None
    pages: _JsonScalar = None
    doi: str | None = None
    arxiv_id: str | None = None
    other_ids: dict[str, list[_JsonScalar] | _JsonScalar] | None = None
    raw_text: str | None = None
    abstract: list[_S2orcParagraph] | str | None = None


class _S2orcCiteSpan(Struct):
    start: int | None = None
    end: int | None = None
    ref_id: str | None = None


class _S2orcParagraph(Struct):
    text: str | None = None
    section: str | None = None
    cite_spans: list[_S2orcCiteSpan] | None = None


class _S2orcPaper(_S2orcMetadata):
    """The union of the layouts, which differ in the location of the parse and the metadata."""

    metadata: _S2orcMetadata | None = None
    keywords: list[str] | str | None = None
    mag_field_of_study: list[str] | None = None
    body_text: list[_S2orcParagraph] | None = None
    back_matter: list[_S2orcParagraph] | None = None
    bib_entries: dict[str, _S2orcMetadata] | None = None
    jats_parse: _S2orcPaper | None = None
    pdf_parse: _S2orcPaper | None = None
    grobid_parse: _S2orcPaper | None = None
    latex_parse: _S2orcPaper | None = None


def read_s2orc(content: bytes) -> Document:
    """Return the document from the first parse in `content` that has references.

    Raise `NotAPaperError` for other JSON, and `UnreadableDocumentError` for invalid S2ORC.
    """
    text = decode_text(content).strip("\ufeff\x1a")
    if '"corpusid"' in text and '"annotations"' in text:
        return read_annotated_s2orc(text)
    if not any(f'"{key}"' in text for key in ("paper_id", "bib_entries", "cite_spans")):
        raise NotAPaperError("JSON that is not S2ORC")
    try:
        paper = msgspec.json.decode(text, type=_S2orcPaper)
    except msgspec.DecodeError as error:
        raise UnreadableDocumentError(f"not valid as S2ORC: {error}") from None
    parses = (paper.jats_parse, paper.pdf_parse, paper.grobid_parse, paper.latex_parse)
    parse = next((record for record in parses if record and record.bib_entries), paper)
    # A tool that sorts the keys puts BIBREF10 before BIBREF2.
    sorted_entries = sorted(
        (parse.bib_entries or {}).items(), key=lambda pair: (len(pair[0]), pair[0])
    )
    entries = (replace(_build_entry(record), key=key) for key, record in sorted_entries)
    abstract = parse.abstract if isinstance(parse.abstract, list) else []
    paragraphs = [*abstract, *(parse.body_text or ()), *(parse.back_matter or ())]
    return Document(
        "s2orc",
        entries=tuple(entry for entry in entries if entry.text),
        passages=tuple(map(_build_passage, paragraphs)),
        work=_build_work(paper.metadata or paper, is_citing=True),
        details=_build_details(paper, parse),
    )


def _build_details(paper: _S2orcPaper, parse: _S2orcPaper) -> PaperDetails:
    abstract = (paper.metadata or paper).abstract or parse.abstract
    if isinstance(abstract, list):
        abstract = " ".join(paragraph.text or "" for paragraph in abstract)
    keywords = paper.keywords or parse.keywords or []
    return build_paper_details(
        abstract=abstract,
        keywords=[keywords] if isinstance(keywords, str) else keywords,
        subjects=paper.mag_field_of_study or (),
    )


def _build_affiliations(author: _S2orcAuthor) -> list[Affiliation]:
    value = author.affiliation or []
    if isinstance(value, _S2orcAffiliation):
        parts = (value.laboratory, value.institution, *(value.location or {}).values())
        return [
            *build_affiliation(", ".join(str(part) for part in parts if part), value.institution)
        ]
    texts = [value] if isinstance(value, str) else value
    return [affiliation for text in texts for affiliation in build_affiliation(text)]


def _build_entry(metadata: _S2orcMetadata) -> RawReference:
    raw_text = _clean_value(metadata.raw_text)
    if raw_text and len(raw_text) > MAX_REFERENCE_LENGTH and metadata.title:
        raw_text = None
    return (
        build_entry_from_raw_text(raw_text)
        if raw_text
        else build_entry_from_work(_build_work(metadata))
    )


def _clean_value(value: object) -> str | None:
    return None if value is None else strip_html_styling(str(value))


def _build_work(metadata: _S2orcMetadata, *, is_citing: bool = False) -> Work:
    identifiers = {key.lower(): value for key, value in (metadata.other_ids or {}).items()}

    def get_identifier(key: str) -> object:
        value = identifiers.get(key)
        return next(iter(value), None) if isinstance(value, list) else value

    authors = (
        attach_affiliations(
            build_person_name(
                _clean_value(" ".join([author.first or "", *(author.middle or ())])),
                _clean_value(author.last),
                _clean_value(author.suffix),
            ),
            _build_affiliations(author) if is_citing else (),
        )
        for author in metadata.authors or ()
    )
    first_page, last_page = parse_page_range(_clean_value(metadata.pages))
    return Work(
        authors=tuple(name for author in authors for name in author),
        title=_clean_value(metadata.title),
        container=_clean_value(metadata.venue),
        year=extract_year(_clean_value(metadata.year)),
        volume=_clean_value(metadata.volume),
        issue=_clean_value(metadata.issue),
        first_page=first_page,
        last_page=last_page,
        doi=find_doi(str(metadata.doi or get_identifier("doi"))),
        arxiv=find_arxiv_id(f"arXiv:{metadata.arxiv_id or get_identifier('arxiv')}"),
    )


def _build_passage(paragraph: _S2orcParagraph) -> Passage:
    text = paragraph.text or ""
    anchors = (
        CitationAnchor(cite.start, cite.end, (cite.ref_id,))
        for cite in paragraph.cite_spans or ()
        if cite.ref_id
        and cite.start is not None
        and cite.end
        and 0 <= cite.start < cite.end <= len(text)
    )
    return Passage(text, _clean_value(paragraph.section), anchors=tuple(anchors))

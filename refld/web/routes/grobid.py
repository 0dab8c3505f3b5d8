"""The routes of GROBID's web services, with its parameters and status codes."""

from collections.abc import AsyncIterator, Sequence
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request, Response, UploadFile
from fastapi.responses import PlainTextResponse
from lxml import etree
from msgspec.structs import replace
from starlette.datastructures import FormData
from starlette.datastructures import UploadFile as FormFile

import refld
from refld.api import Conversion
from refld.export.bibliography import BibliographyItem, iter_cited_works
from refld.export.bibtex import format_bibtex_entry
from refld.export.deposits import get_deposit_values
from refld.export.grobid_tei import build_citation, build_citation_document, build_header_document
from refld.export.xml_elements import Element
from refld.records.dataset import Publication
from refld.records.papers import PaperDetails
from refld.records.references import Reference
from refld.records.works import Work
from refld.web.negotiation import negotiate_media_type
from refld.web.parse_service import ParseService

router = APIRouter(prefix="/api")

_METHODS = ["POST", "PUT"]
_TEI_MEDIA_TYPE, _BIBTEX_MEDIA_TYPE = "application/xml", "application/x-bibtex"
_MAX_FIELD_COUNT = 100_000  # above the reference limit, which has the clearer message


class GrobidRequest:
    """The parameters of one request."""

    def __init__(self, request: Request, form: FormData) -> None:
        self._request, self._form = request, form
        self.include_raw_text = form.get("includeRawCitations") in ("1", "true")
        media_types = _TEI_MEDIA_TYPE, _BIBTEX_MEDIA_TYPE
        media_type = negotiate_media_type(request.headers.get("accept"), media_types)
        self.is_bibtex = media_type == _BIBTEX_MEDIA_TYPE

    def get_consolidation(self, key: str = "consolidateCitations") -> str | None:
        """Return "1" to add all linked values, "2" or "3" to add the DOI, or None."""
        return value if (value := self._form.get(key)) in ("1", "2", "3") else None

    def list_citations(self) -> list[str]:
        """Return the reference strings. Raise `HTTPException` 400 if the parameter is missing."""
        if "citations" not in self._form:
            raise HTTPException(400, "The form parameter `citations` is required.")
        return [text for text in self._form.getlist("citations") if isinstance(text, str)]

    def convert_input(self, consolidation: str | None) -> Conversion:
        """Convert the uploaded PDF. Raise `HTTPException` 400 without one, 500 if unreadable."""
        if not isinstance(file := self._form.get("input"), FormFile):
            raise HTTPException(400, "The multipart file `input` is required.")
        try:
            upload = UploadFile(file.file, filename="input.pdf")
            return self.get_service(consolidation).parse_upload(upload)
        except HTTPException as error:
            if error.status_code == 422:
                raise HTTPException(500, f"[BAD_INPUT_DATA] {error.detail}") from None
            raise

    def get_service(self, consolidation: str | None) -> ParseService:
        """Return the service that queries the link sources only if `consolidation` is set."""
        state = self._request.app.state
        service: ParseService = state.parse_service if consolidation else state.unlinked_service
        return service


async def _read_request(request: Request) -> AsyncIterator[GrobidRequest]:
    async with request.form(max_fields=_MAX_FIELD_COUNT) as form:
        yield GrobidRequest(request, form)


RequestDependency = Annotated[GrobidRequest, Depends(_read_request)]


@router.get("/isalive")
def get_liveness() -> PlainTextResponse:
    """Return "true"."""
    return PlainTextResponse("true")


@router.get("/version")
def get_version() -> dict[str, str]:
    """Return the version of refld."""
    return {"version": refld.__version__, "revision": "refld"}


@router.api_route("/processHeaderDocument", methods=_METHODS)
def process_header(request: RequestDependency) -> Response:
    """Return the header of the uploaded paper, or 204 if it has none."""
    consolidation = request.get_consolidation("consolidateHeader")
    dataset = request.convert_input(consolidation).dataset
    citing_paper = next(dataset.iter_papers())
    paper, publication = citing_paper.paper, dataset.publications.get(citing_paper.uri or "")
    paper = replace(paper, work=_consolidate_work(paper.work, publication, consolidation))
    if not (paper.work.title or paper.work.authors or paper.details.abstract):
        return Response(status_code=204)
    if request.is_bibtex:
        return _build_bibtex_response([_build_item(-1, paper.work, None, paper.details)])
    return _build_tei_response(build_header_document(paper))


@router.api_route("/processReferences", methods=_METHODS)
def process_references(request: RequestDependency) -> Response:
    """Return the references of the uploaded paper, or 204 if it has none."""
    return _build_reference_response(request, request.convert_input(request.get_consolidation()))


@router.api_route("/processCitationList", methods=_METHODS)
def process_citation_list(request: RequestDependency) -> Response:
    """Return one `biblStruct` for each of the `citations`, or 204 if all are blank."""
    if not any(map(str.strip, texts := request.list_citations())):
        return Response(status_code=204)
    conversion = request.get_service(request.get_consolidation()).parse_strings(texts)
    return _build_reference_response(request, conversion)


@router.api_route("/processCitation", methods=_METHODS)
def process_citation(request: RequestDependency) -> Response:
    """Return the bare `biblStruct` of one citation, or 204 if it is blank."""
    if not any(map(str.strip, texts := request.list_citations()[:1])):
        return Response(status_code=204)
    conversion = request.get_service(request.get_consolidation()).parse_strings(texts)
    if request.is_bibtex:
        return _build_reference_response(request, conversion)
    (reference,) = _list_references(conversion, request.get_consolidation())
    return _build_tei_response(build_citation(reference, include_raw_text=request.include_raw_text))


@router.api_route("/process{service}", methods=_METHODS)
def reject_other_service() -> Response:
    """Raise `HTTPException` 404 for the rest of GROBID's services, such as the full text."""
    raise HTTPException(
        404,
        "refld offers only processHeaderDocument, processReferences, processCitation and "
        "processCitationList.",
    )


def _list_references(conversion: Conversion, consolidation: str | None) -> list[Reference]:
    """Return the references of `conversion`. A short form has the values of its work."""
    return [
        replace(
            reference,
            work=_consolidate_work(
                cited.work if cited and reference.short_form else reference.work,
                cited,
                consolidation,
            ),
        )
        for citing_paper in conversion.dataset.iter_papers()
        for reference, cited in iter_cited_works(conversion.dataset, citing_paper)
    ]


def _consolidate_work(
    work: Work, publication: Publication | None, consolidation: str | None
) -> Work:
    if not (publication and consolidation):
        return work
    linked_work = get_deposit_values(publication)
    return work.fill_missing_fields(
        linked_work if consolidation == "1" else Work(doi=linked_work.doi)
    )


def _build_reference_response(request: GrobidRequest, conversion: Conversion) -> Response:
    if not (references := _list_references(conversion, request.get_consolidation())):
        return Response(status_code=204)
    if request.is_bibtex:
        return _build_bibtex_response(
            [
                _build_item(
                    index,
                    reference.work,
                    reference.text
                    if request.include_raw_text or not reference.work.title
                    else None,
                )
                for index, reference in enumerate(references)
            ]
        )
    warnings = [warning for paper in conversion.report.papers for warning in paper.warnings]
    return _build_tei_response(
        build_citation_document(references, warnings, include_raw_text=request.include_raw_text)
    )


def _build_item(
    index: int, work: Work, raw_text: str | None, details: PaperDetails | None = None
) -> BibliographyItem:
    return BibliographyItem(str(index), Publication("", work), raw_text, details or PaperDetails())


def _build_bibtex_response(items: Sequence[BibliographyItem]) -> Response:
    content = "".join(map(format_bibtex_entry, items))
    return Response(content, media_type=f"{_BIBTEX_MEDIA_TYPE}; charset=UTF-8")


def _build_tei_response(root: Element) -> Response:
    content = etree.tostring(root, encoding="utf-8", pretty_print=True)
    return Response(content, media_type=f"{_TEI_MEDIA_TYPE}; charset=UTF-8")

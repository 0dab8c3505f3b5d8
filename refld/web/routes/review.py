"""Routes for the review queues, and for recording, undoing and redoing decisions."""

from collections.abc import Callable
from typing import Annotated, Literal
from urllib.parse import quote, urlencode

import msgspec
from fastapi import APIRouter, Depends, Form, HTTPException, Request, Response
from fastapi.responses import HTMLResponse
from starlette.datastructures import QueryParams

from refld.entities.person_duplicates import LikelyDuplicate
from refld.review import DecisionSet
from refld.review.decision_types import (
    AcceptLinkDecision,
    Decision,
    DropDecision,
    JoinDecision,
    MergeDecision,
    RejectLinkDecision,
    RelabelDecision,
    SeparateDecision,
    SplitDecision,
)
from refld.text.identifiers import find_doi
from refld.web import conflicts
from refld.web.app_state import ContextDependency, RequestContext
from refld.web.graph_columns import IndexedReference
from refld.web.redirects import build_redirect
from refld.web.value_form import build_edit_decision
from refld.web.view_helpers import PAGE_SIZE, ResultPage
from refld.web.work_values import build_pending_work

FormField = Annotated[str, Form()]

_STALE_RESOURCE_MESSAGE = "The resource is not in the current graph. Reload the page."


def require_curator(context: ContextDependency) -> None:
    """Raise `HTTPException` unless the client may decide; for a page, a redirect to sign in."""
    if context.is_curator:
        return
    if context.request.method == "GET" and "text/html" in context.request.headers.get("accept", ""):
        location = f"/sign-in?{urlencode({'back': context.build_url()})}"
        raise HTTPException(303, headers={"Location": location})
    raise HTTPException(403, "Reviewing requires authentication. Sign in with the token.")


async def read_form(request: Request) -> QueryParams:
    """Return the URL-encoded body of `request`. Authors may exceed the field limit of `Form`."""
    return QueryParams(await request.body())


router = APIRouter(prefix="/review", dependencies=[Depends(require_curator)])


@router.get("")
def render_queue(
    context: ContextDependency,
    of: Literal["references", "links", "duplicates", "decisions"] = "references",
    page: int = 1,
) -> HTMLResponse:
    """Render page number `page` of the queue named by `of`."""
    queues = {
        "references": ResultPage(
            context.review_state.list_unreviewed_references(context.snapshot), page
        ),
        "links": ResultPage(context.review_state.list_unreviewed_links(context.snapshot), page),
        "duplicates": _build_duplicates_page(context, page if of == "duplicates" else 1),
        "decisions": ResultPage(context.review_state.decision_set.decisions[::-1], page),
    }
    return context.render_template("review", of=of, queues=queues, page=queues[of])


@router.post("/relabel")
def relabel_reference(
    context: ContextDependency, reference: FormField, spans: FormField = "", back: FormField = ""
) -> Response:
    """Record the JSON `spans` for `reference`; if `spans` is empty, confirm the current ones."""
    indexed_reference = _require_reference(context, reference)
    decision = _build_relabel_decision(context, indexed_reference, spans)
    conflicts.check_relabel(context, indexed_reference, decision)
    return record_decision(context, lambda: decision, back)


@router.post("/preview")
def preview_values(
    context: ContextDependency, reference: FormField, spans: FormField = ""
) -> HTMLResponse:
    """Render the values that the work of `reference` would have if `spans` were recorded."""
    indexed_reference = _require_reference(context, reference)
    decision = _build_relabel_decision(context, indexed_reference, spans)
    decisions = DecisionSet([*context.review_state.decision_set.decisions, decision])
    work = build_pending_work(
        context.snapshot, decisions, context.app_state.parser, indexed_reference.work_uri
    )
    return context.render_template("values", work=work)


@router.post("/edit")
def edit_values(
    context: ContextDependency, form: Annotated[QueryParams, Depends(read_form)]
) -> Response:
    """Record the values in `form` that differ from those of the work `form["work"]`."""
    work_uri = form.get("work", "")
    texts = _require_work_texts(context, work_uri)
    return record_decision(
        context,
        lambda: build_edit_decision(form, context.get_pending_work(work_uri), texts),
        form.get("back", ""),
    )


@router.post("/split")
def split_reference(
    context: ContextDependency,
    reference: FormField,
    at: Annotated[int, Form(ge=0)],
    back: FormField = "",
) -> Response:
    """Record a split of `reference` at character offset `at`."""
    text = _require_entry(context, reference).text
    return record_decision(
        context, lambda: SplitDecision((text[:at].strip(), text[at:].strip())), back
    )


@router.post("/join")
def join_references(
    context: ContextDependency, reference: FormField, following: FormField, back: FormField = ""
) -> Response:
    """Record that `reference` and `following` are one entry."""
    first, second = _require_entry(context, reference), _require_entry(context, following)
    if (first.paper_uri, first.position + 1) != (second.paper_uri, second.position):
        raise HTTPException(409, "Only adjacent entries of one paper can be joined.")
    return record_decision(context, lambda: JoinDecision((first.text, second.text)), back)


@router.post("/drop")
def drop_reference(
    context: ContextDependency, reference: FormField, back: FormField = ""
) -> Response:
    """Record that the entry `reference` is not a reference."""
    return record_decision(
        context, lambda: DropDecision(_require_reference(context, reference).text), back
    )


@router.post("/link")
def review_link(
    context: ContextDependency,
    work: FormField,
    target: FormField,
    verdict: Annotated[Literal["accept", "reject"], Form()],
    back: FormField = "",
) -> Response:
    """Record `verdict` on the link from `work` to `target`, which is a URI or a DOI."""
    aliases, target = _require_work_aliases(context, work), target.strip()
    if not target.startswith(("http://", "https://", "urn:")) and (doi := find_doi(target)):
        target = f"https://doi.org/{quote(doi, safe='/():;')}"
    evidence_list = (
        link_view.evidence
        for link_view in context.review_state.build_link_views(context.snapshot, work)
    )
    source_and_label = next(
        (
            (evidence.source, evidence.label)
            for evidence in evidence_list
            if evidence.target_uri == target
        ),
        (),
    )
    if verdict == "accept":
        texts = _require_work_texts(context, work)
        conflicts.check_link_target(context, work, target)
        return record_decision(
            context, lambda: AcceptLinkDecision(target, texts, *source_and_label), back
        )
    return record_decision(
        context, lambda: RejectLinkDecision(target, aliases, *source_and_label), back
    )


@router.post("/merge")
def merge_works(
    context: ContextDependency, work: FormField, other: FormField, back: FormField = ""
) -> Response:
    """Record a merge of `work` with `other`, which is a work's URI or the URL of its page."""
    other = context.snapshot.resolve_address(other)
    if other == work or not context.snapshot.get_aliases(other):
        raise HTTPException(422, "The merge target must be another work's URI or page URL.")
    decision = MergeDecision(
        _require_work_texts(context, work) + _require_work_texts(context, other)
    )
    conflicts.check_merge(context, decision)
    return record_decision(context, lambda: decision, back)


@router.post("/part")
def separate_references(
    context: ContextDependency,
    work: FormField,
    reference: Annotated[list[str] | None, Form()] = None,
    back: FormField = "",
) -> Response:
    """Record that the references with the URIs in `reference` do not cite `work`."""
    selected_keys = {_require_reference(context, uri).key for uri in reference or ()}
    selected_texts = tuple(
        variant.text
        for variant in context.snapshot.get_variants(work)
        if variant.key in selected_keys
    )
    other_texts = tuple(
        text for text in _require_work_aliases(context, work) if text not in selected_texts
    )
    if not selected_texts or not other_texts:
        raise HTTPException(422, "Tick at least one reference of the work, but not all.")
    return record_decision(context, lambda: SeparateDecision(selected_texts, other_texts), back)


@router.post("/undo")
def undo_decision(
    context: ContextDependency, decision: FormField, back: FormField = ""
) -> Response:
    """Remove the decision whose ID is `decision`; redirect to `back`, or to where it was made."""
    return_url = context.app_state.history.undo_decision(decision, back)
    if return_url is None:
        return build_redirect(context.request, back)
    return build_redirect(context.request, return_url, undone=decision)


@router.post("/redo")
def redo_decision(context: ContextDependency, decision: FormField) -> Response:
    """Record the undone decision whose ID is `decision` again."""
    return_url = context.app_state.history.redo_decision(decision)
    if return_url is None:
        raise HTTPException(409, "This cannot be redone, because another decision was made since.")
    return build_redirect(context.request, return_url, decided=decision)


def record_decision(
    context: RequestContext, build_decision: Callable[[], Decision], return_url: str
) -> Response:
    """Record `build_decision()`. Its `ValueError` becomes an `HTTPException` 422."""
    decision = _validate_decision(build_decision)
    context.app_state.history.record_decision(decision, return_url)
    return build_redirect(context.request, return_url, decided=decision.id)


def _build_duplicates_page(context: RequestContext, number: int) -> ResultPage[LikelyDuplicate]:
    """Only the pairs up to page `number` are compared with the decisions."""
    review, queue = context.entity_review, context.snapshot.duplicate_queue
    if not review or queue is None:
        return ResultPage([], number)
    pairs, decided_count = review.list_undecided_pairs(queue, max(number, 1) * PAGE_SIZE)
    return ResultPage(pairs, number, item_count=len(queue) - decided_count)


def _validate_decision[T](build_decision: Callable[[], T]) -> T:
    try:
        return build_decision()
    except (ValueError, RecursionError) as error:
        raise HTTPException(422, f"Not saved: {str(error).replace('`', '')}.") from None


def _build_relabel_decision(
    context: RequestContext, reference: IndexedReference, spans: str
) -> RelabelDecision:
    view = context.review_state.build_reference_view(context.snapshot, reference)

    def build_decision() -> RelabelDecision:
        current_spans = [(span.start, span.end, span.label) for span in view.spans]
        fields = msgspec.json.decode(spans) if spans else current_spans
        return msgspec.convert({"text": reference.text, "spans": fields}, RelabelDecision)

    return _validate_decision(build_decision)


def _require_entry(context: RequestContext, uri: str) -> IndexedReference:
    reference = _require_reference(context, uri)
    conflicts.check_not_dropped(context, reference)
    return reference


def _require_work_texts(context: RequestContext, work_uri: str) -> tuple[str, ...]:
    if not context.index.is_work(work_uri):
        raise HTTPException(409, _STALE_RESOURCE_MESSAGE)
    if texts := context.review_state.list_work_texts(context.snapshot, work_uri):
        return tuple(texts)
    raise HTTPException(
        409, "This work has no file and no full reference by which the next run could find it."
    )


def _require_reference(context: RequestContext, uri: str) -> IndexedReference:
    if uri not in context.index.references:
        raise HTTPException(409, _STALE_RESOURCE_MESSAGE)
    return context.index.references[uri]


def _require_work_aliases(context: RequestContext, work_uri: str) -> tuple[str, ...]:
    if aliases := context.snapshot.get_aliases(work_uri):
        return tuple(aliases)
    raise HTTPException(409, _STALE_RESOURCE_MESSAGE)

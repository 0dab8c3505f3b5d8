"""Routes that merge and part people, venues and organisations."""

from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Response
from starlette.datastructures import QueryParams

from refld.web.app_state import ContextDependency, RequestContext
from refld.web.entity_review import EntityReview
from refld.web.routes.review import FormField, read_form, record_decision, require_curator

router = APIRouter(prefix="/review", dependencies=[Depends(require_curator)])


@router.post("/same")
def merge_nodes(
    context: ContextDependency, node: FormField, other: FormField, back: FormField = ""
) -> Response:
    """Record that `node` is `other`, which is a URI or the URL of its page."""
    review, other_uri = _require_review(context), context.snapshot.resolve_address(other)
    return record_decision(context, lambda: review.build_merge(node, other_uri), back)


@router.post("/distinct")
def distinguish_nodes(
    context: ContextDependency, node: FormField, other: FormField, back: FormField = ""
) -> Response:
    """Record that the nodes `node` and `other` are not the same."""
    review = _require_review(context)
    return record_decision(context, lambda: review.build_distinction(node, other), back)


@router.post("/detach")
def detach_mentions(
    context: ContextDependency, form: Annotated[QueryParams, Depends(read_form)]
) -> Response:
    """Record that each `mention` in `form` is not one of `form["node"]`."""
    review, mention_ids = _require_review(context), set(form.getlist("mention"))
    return record_decision(
        context,
        lambda: review.build_parting(form.get("node", ""), mention_ids),
        form.get("back", ""),
    )


def _require_review(context: RequestContext) -> EntityReview:
    if context.entity_review:
        return context.entity_review
    raise HTTPException(409, "This needs the state of the run that wrote the graph.")

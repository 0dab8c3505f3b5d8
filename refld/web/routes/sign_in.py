"""Routes for signing in and out."""

from typing import Annotated

from fastapi import APIRouter, Form, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from refld.web.app_state import ContextDependency
from refld.web.redirects import build_local_url

router = APIRouter()


@router.get("/sign-in")
def render_sign_in_page(context: ContextDependency, back: str = "") -> HTMLResponse:
    """Render the sign-in form, which continues at `back`."""
    return context.render_template("sign-in", is_token_invalid=False, back=back)


@router.post("/sign-in")
def sign_in(
    context: ContextDependency,
    token: Annotated[str, Form()] = "",
    back: Annotated[str, Form()] = "",
) -> Response:
    """Start a session and redirect to `back`; respond with 403 if `token` is invalid."""
    response = RedirectResponse(build_local_url(back), 303)
    if context.app_state.authenticator.sign_in(context.request, token, response):
        return response
    return context.render_template("sign-in", 403, is_token_invalid=True, back=back)


@router.post("/sign-out")
def sign_out(context: ContextDependency) -> Response:
    """End the session and redirect to the overview."""
    context.app_state.authenticator.sign_out(context.request)
    return RedirectResponse("/", 303)

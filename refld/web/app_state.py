"""The application state and the per-request context that the routes share."""

from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, get_args
from urllib.parse import urlencode

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

import refld
from refld.job.report import get_report_path, load_report
from refld.records.references import FieldLabel
from refld.records.works import Work
from refld.review import DecisionSet, get_decisions_path
from refld.settings import Settings
from refld.web import value_form, view_helpers
from refld.web.auth import CuratorAuthenticator
from refld.web.decision_history import DecisionHistory
from refld.web.entity_review import EntityReview
from refld.web.file_reloader import FileReloader
from refld.web.graph_index import GraphIndex
from refld.web.options import ServerOptions
from refld.web.parse_service import ParseService
from refld.web.rate_limit import ConcurrencyLimiter
from refld.web.redirects import TOAST_PARAMETERS
from refld.web.review_state import ReviewState
from refld.web.snapshot import GraphSnapshot
from refld.web.work_values import build_pending_work
from refld.workers.local_pipeline import get_pipeline


class AppState:
    """The reloaders, services and templates for the dataset at `output_path`."""

    def __init__(self, output_path: Path, settings: Settings, options: ServerOptions) -> None:
        self.output_path = output_path
        self.settings = settings
        self.options = options
        self.review_reloader = FileReloader(
            settings.decisions or get_decisions_path(output_path), ReviewState.load_file
        )
        self.snapshot_reloader = FileReloader(
            output_path, lambda path: GraphSnapshot(path, settings.state), GraphSnapshot.close
        )
        self.authenticator = CuratorAuthenticator(options.token)
        self.history = DecisionHistory(self.review_reloader.path)
        self.report_reloader = FileReloader(
            get_report_path(output_path, settings.state),
            lambda _: load_report(output_path, settings.state),
        )
        self.parse_service = ParseService(
            settings, self.snapshot_reloader.content.graph.base_uri, options
        )
        self.parser = get_pipeline(settings.model)
        self.query_limiter = ConcurrencyLimiter(2)
        self.templates = Environment(
            loader=PackageLoader("refld.web"),
            autoescape=True,
            undefined=StrictUndefined,
            auto_reload=False,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self.templates.globals.update(
            view_helpers=view_helpers,
            value_form=value_form,
            labels=get_args(FieldLabel),
            options=options,
            version=refld.__version__,
        )
        self.templates.filters["format_number"] = "{:,}".format
        self.templates.filters["get_decision_type"] = lambda decision: (
            decision.__struct_config__.tag
        )
        self.templates.tests["http_url"] = lambda uri: uri.startswith(("http://", "https://"))

    def get_file_names(self, paper_uris: set[str]) -> list[str]:
        """Return the input files of `paper_uris` in the last run, which only curators may see."""
        report = self.report_reloader.get_content()
        papers = report.papers if report else ()
        return sorted({paper.file for paper in papers if paper.uri in paper_uris})


class RequestContext:
    """A request, with one fixed version of the graph and the decisions."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.app_state: AppState = request.app.state.refld
        self.snapshot: GraphSnapshot = self.app_state.snapshot_reloader.get_content()
        self.graph = self.snapshot.graph
        self.index: GraphIndex = self.snapshot.index
        self.is_curator = self.app_state.authenticator.is_curator(request)
        # Decisions are unpublished, so only curators can read them.
        self.review_state = (
            self.app_state.review_reloader.get_content()
            if self.is_curator
            else ReviewState(DecisionSet())
        )

    def build_url(self, **overrides: object) -> str:
        """Return the request's path and query, with `overrides` replacing query parameters."""
        parameters: dict[str, object] = {**self.request.query_params, **overrides}
        for name in TOAST_PARAMETERS:
            parameters.pop(name, None)
        return self.request.url.path + (f"?{urlencode(parameters)}" if parameters else "")

    @cached_property
    def entity_review(self) -> EntityReview | None:
        """The review of people, venues and organisations, for a curator of a graph with a state."""
        nodes = self.snapshot.entity_nodes
        if not (self.is_curator and nodes):
            return None
        return EntityReview(nodes, self.index, self.review_state.decision_set)

    def get_page_number(self, parameter: str) -> int:
        """Return the query parameter `parameter` as a page number, or 1 if it is not one."""
        text = self.request.query_params.get(parameter, "")
        return int(text[:9]) if text.isdecimal() else 1

    def get_pending_work(self, work_uri: str) -> Work:
        """Return the values that the next run publishes for `work_uri`."""
        return build_pending_work(
            self.snapshot, self.review_state.decision_set, self.app_state.parser, work_uri
        )

    def render_template(
        self, template_name: str, status_code: int = 200, **variables: Any
    ) -> HTMLResponse:
        """Return a response with `template_name` rendered from `variables` and this context."""
        parameters, history = self.request.query_params, self.app_state.history
        toast = (
            history.build_toast(parameters.get("decided"), parameters.get("undone"))
            if self.is_curator
            else None
        )
        html = self.app_state.templates.get_template(f"{template_name}.html").render(
            context=self,
            app_state=self.app_state,
            snapshot=self.snapshot,
            index=self.index,
            review_state=self.review_state,
            get_url_path=self.snapshot.get_url_path,
            toast=toast,
            **variables,
        )
        return HTMLResponse(html, status_code)


ContextDependency = Annotated[RequestContext, Depends(RequestContext)]

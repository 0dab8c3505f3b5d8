"""Commands that convert plain values without Pydantic.

Typer imports Pydantic to convert any value, which takes a fifth of a run on one reference.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, get_type_hints

from typer.core import TyperCommand, TyperGroup


class PlainGroup(TyperGroup):
    """A group whose only parameters are flags."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _set_help_default(self.get_help_option(ctx))
        return super().parse_args(ctx, args)


class PlainCommand(TyperCommand):
    """A command whose parameters have no range, callback or other constraint.

    Typer still handles any other type and a missing or invalid value, so it writes each error.
    """

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _set_help_default(self.get_help_option(ctx))
        types_by_name = get_type_hints(self.callback)
        for parameter in self.params:
            if convert := _CONVERTERS.get(types_by_name[parameter.name or ""] | None):
                vars(parameter)["process_value"] = partial(_process_value, parameter, convert)
        return super().parse_args(ctx, args)


def _set_help_default(help_option: Any) -> None:
    help_option.default = False  # Typer converts None, but not a `bool`


def _process_value(parameter: Any, convert: Callable[[Any], Any], context: Any, value: Any) -> Any:
    if value or not parameter.required:
        with suppress(ValueError):
            return None if value is None else convert(value)
    return type(parameter).process_value(parameter, context, value)


def _convert_path(value: str) -> Path:
    if os.access(value, os.F_OK) and not os.access(value, os.R_OK):
        raise ValueError(f"{value} is not readable")
    return Path(value)


_CONVERTERS: dict[object, Callable[[Any], Any]] = {
    str | None: str,
    int | None: int,
    float | None: float,
    bool | None: bool,
    list[str] | None: list,
    Path | None: _convert_path,
}

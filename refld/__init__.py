"""Turn the references of scholarly papers into Linked Data."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from refld.api import (
        Conversion,
        convert,
        convert_strings,
        convert_to_file,
        parse,
        parse_to_file,
        to_graph,
        write,
    )
    from refld.errors import RefldError
    from refld.limits import Limits
    from refld.settings import Settings

__version__ = "0.2.0"
__all__ = [
    "Conversion",
    "Limits",
    "RefldError",
    "Settings",
    "convert",
    "convert_strings",
    "convert_to_file",
    "parse",
    "parse_to_file",
    "to_graph",
    "write",
]
_MODULES_BY_NAME = {"Limits": "limits", "RefldError": "errors", "Settings": "settings"}

if not TYPE_CHECKING:

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]

    def __getattr__(name: str) -> object:
        # Imported on first use, so that `refld --help` and the workers start quickly.
        if name not in __all__:
            raise AttributeError(f"module 'refld' has no attribute {name!r}")
        return getattr(import_module(f"refld.{_MODULES_BY_NAME.get(name, 'api')}"), name)

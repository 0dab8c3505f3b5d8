"""The state that the paths of one run share: the claims of all exports, and the repository."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from refld.inputs.claims import Claims
from refld.inputs.options import InputOptions

if TYPE_CHECKING:
    from refld.inputs.repository import Repository


class AccessContext:
    """Shared state, so that an export under one of `paths` can withhold a file under another."""

    def __init__(self, paths: Sequence[Path], options: InputOptions) -> None:
        self.paths, self.options = paths, options
        self.claims = Claims(options.harvest_cache)
        self.has_scanned_paths = False
        self.has_scanned_parents = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if repository := vars(self).get("repository"):
            repository.close()

    @cached_property
    def repository(self) -> Repository | None:
        """The site that `options.repository` names, if any."""
        if not self.options.repository:
            return None
        from refld.inputs.repository import Repository

        return Repository(self.options.repository, self.options)

"""An RDF file loaded into an on-disk store shared by the routes and the query subprocesses."""

import shutil
import subprocess
import sys
import weakref
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import mkdtemp
from threading import Lock

from pyoxigraph import Literal, NamedNode, Quad, Store

from refld.errors import RefldError
from refld.rdf.write import RDF_FORMATS
from refld.web.lazy_property import lazy_property

_LOADER_PATH = Path(__file__).with_name("store_loader.py")


class RdfResource:
    """The triples of one subject."""

    def __init__(self, uri: str, quads: list[Quad]) -> None:
        self.uri = uri
        self.quads = quads
        self._values: dict[NamedNode, list[str]] = {}
        for quad in quads:
            self._values.setdefault(quad.predicate, []).append(_get_term_value(quad.object))

    def get_values(self, predicate: NamedNode) -> list[str]:
        """Return the sorted values of `predicate`."""
        return sorted(self._values.get(predicate, ()))

    def get_value(self, predicate: NamedNode) -> str:
        """Return the smallest value of `predicate`, or "" if it has none."""
        return min(self._values.get(predicate, ()), default="")


class GraphStore:
    """A read-only store of the RDF file at `path`, which loads in the background.

    Its private temporary directory is deleted by `close`, or with this object. The constructor
    raises `RefldError` if the file cannot be opened. A lookup waits until the file is loaded.
    """

    def __init__(self, path: Path) -> None:
        rdf_format = RDF_FORMATS.get(path.suffix.lower())
        if rdf_format is None:
            raise RefldError(f"{path}: only RDF can be served; convert to {', '.join(RDF_FORMATS)}")
        self._exit_stack = ExitStack()
        self.close = weakref.finalize(self, self._exit_stack.close)
        try:
            # The open file stays the same version, even if a run replaces `path`.
            self._stream = self._exit_stack.enter_context(path.open("rb"))
        except OSError as error:
            raise RefldError(f"{path}: {error.strerror}") from None
        self._path, self._media_type, self._lock = path, rdf_format.media_type, Lock()
        self.directory = mkdtemp(prefix="refld-serve-")
        self._exit_stack.callback(shutil.rmtree, self.directory, ignore_errors=True)
        self._loaded_store: Store | str | None = None  # a string is an error message

    def start_loading(self) -> None:
        """Start loading the file, which any other method also does."""
        _ = self._loader

    @lazy_property
    def _loader(self) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-P", str(_LOADER_PATH), self.directory, self._media_type]
        with self._stream:
            process = subprocess.Popen(command, stdin=self._stream, stderr=subprocess.PIPE)
        self._exit_stack.enter_context(process)
        self._exit_stack.callback(process.kill)
        return process

    @property
    def is_loaded(self) -> bool:
        """Return whether the file has been loaded without an error."""
        return self._loader.poll() == 0

    def wait_until_loaded(self, timeout_seconds: float | None = None) -> bool:
        """Return whether loading ends within `timeout_seconds`. Raise `RefldError` if it failed."""
        try:
            self._loader.wait(timeout_seconds)
        except subprocess.TimeoutExpired:
            return False
        return self._store is not None

    @property
    def _store(self) -> Store:
        with self._lock:
            if self._loaded_store is None:
                message = self._loader.communicate()[1].decode(errors="replace").strip()
                self._loaded_store = Store.read_only(self.directory) if self.is_loaded else message
        if isinstance(self._loaded_store, str):
            raise RefldError(f"{self._path}: {self._loaded_store or 'loading was interrupted'}")
        return self._loaded_store

    def __getitem__(self, uri: str) -> RdfResource:
        try:
            return RdfResource(uri, list(self._store.quads_for_pattern(NamedNode(uri), None, None)))
        except ValueError:
            return RdfResource(uri, [])

    def iter_subject_objects(self, predicate: NamedNode) -> Iterator[tuple[str, str]]:
        """Yield the subject and object of each triple with `predicate`."""
        for quad in self._store.quads_for_pattern(None, predicate, None):
            yield _get_term_value(quad.subject), _get_term_value(quad.object)

    def iter_incoming_quads(self, predicate: NamedNode | None, target: NamedNode) -> Iterator[Quad]:
        """Return the quads with object `target` and `predicate` (any predicate if None)."""
        return self._store.quads_for_pattern(None, predicate, target)

    def get_subjects(self, predicate: NamedNode | None, uri: str) -> set[str]:
        """Return the subjects of triples with object `uri` and `predicate` (any if None)."""
        return {
            _get_term_value(quad.subject)
            for quad in self.iter_incoming_quads(predicate, NamedNode(uri))
        }


def _get_term_value(term: object) -> str:
    return term.value if isinstance(term, NamedNode | Literal) else str(term)

"""Reloading of files that other processes replace while the server runs."""

import time
from collections.abc import Callable
from pathlib import Path
from threading import Lock, Thread, Timer

from refld.errors import RefldError
from refld.util.file_version import get_file_version

_RELOAD_TIMEOUT_SECONDS = 2
_CLOSE_DELAY_SECONDS = 3  # for the requests that still use the old content
_POLL_INTERVAL_SECONDS = 1


class FileReloader[T]:
    """The result of `load_file(path)`, refreshed in the background when the file changes.

    The previous content is kept during a reload and after a failed one. After a successful one, it
    is passed to `close_content`.
    """

    def __init__(
        self,
        path: Path,
        load_file: Callable[[Path], T],
        close_content: Callable[[T], None] | None = None,
    ) -> None:
        self.path, self._close_content = path, close_content
        self.error_message: str | None = None
        self._load = load_file
        self._lock = Lock()
        self._reload_thread: Thread | None = None
        self._deadline = 0.0
        self._version_token = get_file_version(self.path)
        self.content = load_file(path)

    @property
    def is_loading(self) -> bool:
        """Return whether a reload is in progress."""
        return self._reload_thread is not None and self._reload_thread.is_alive()

    def get_content(self) -> T:
        """Return the content, and start a reload if the file has changed.

        A call waits for a reload until `_RELOAD_TIMEOUT_SECONDS` after its start.
        """
        with self._lock:
            if (
                not self.is_loading
                and (version_token := get_file_version(self.path)) != self._version_token
            ):
                self._version_token = version_token
                self._deadline = time.monotonic() + _RELOAD_TIMEOUT_SECONDS
                self._reload_thread = Thread(target=self._reload_file, daemon=True)
                self._reload_thread.start()
            thread = self._reload_thread
        if thread:
            thread.join(max(self._deadline - time.monotonic(), 0))
        return self.content

    def start_polling(self) -> None:
        """Check the file for as long as the process runs, and not only on `get_content`."""
        Thread(target=self._poll_file, daemon=True).start()

    def _poll_file(self) -> None:
        while True:
            time.sleep(_POLL_INTERVAL_SECONDS)
            self.get_content()

    def _reload_file(self) -> None:
        old_content = self.content
        try:
            self.content, self.error_message = self._load(self.path), None
        except RefldError as error:
            self.error_message = str(error)
        else:
            if self._close_content:
                timer = Timer(_CLOSE_DELAY_SECONDS, self._close_content, [old_content])
                timer.daemon = True
                timer.start()

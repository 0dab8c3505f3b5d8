"""The interface through which a run reports its progress."""


class ProgressReporter:
    """Ignores all events. The command line overrides these methods."""

    def report_step(self, message: str) -> None:
        """Report the start of a slow step, which `message` describes."""

    def report_document_done(self) -> None:
        """Report that one more input document has been processed."""

    def report_link_progress(self, source: str, done_count: int, work_count: int) -> None:
        """Report that `source` has returned results for `done_count` of `work_count` works."""

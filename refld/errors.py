"""Exceptions that are reported to the user as a one-line message, without a traceback."""


class RefldError(Exception):
    """An error that the user can correct. The message names the file and the cause."""


class UnreadableDocumentError(RefldError):
    """A document cannot be read. The message is the cause; the caller adds the file name."""


class NoTextError(UnreadableDocumentError):
    """The document has no text layer, or its text layer is garbled."""


class NotAPaperError(RefldError):
    """An XML, JSON or HTML file has no supported format, so it is skipped and counted."""

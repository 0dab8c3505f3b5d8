"""Reads the XML parts of a DOCX or ODT zip archive."""

import io
import re
import zipfile
import zlib

from refld.errors import UnreadableDocumentError
from refld.limits import BYTES_PER_MEGABYTE, Limits
from refld.text.markup import Element, parse_xml

_MIN_EXPANSION_LIMIT_BYTES = 16 * BYTES_PER_MEGABYTE  # office XML has a high compression ratio


class OfficeArchive:
    """An open archive. Damage or an exceeded limit raises `UnreadableDocumentError`."""

    def __init__(self, content: bytes, limits: Limits) -> None:
        if content.startswith(b"\xd0\xcf\x11\xe0"):
            raise UnreadableDocumentError(
                "password-protected, or in the binary .doc format; save it as unencrypted DOCX"
            )
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(content))
        except zipfile.BadZipFile, ValueError, NotImplementedError, OSError:
            raise UnreadableDocumentError("damaged, or not a DOCX or ODT zip archive") from None
        max_expanded_bytes = max(
            len(content) * limits.archive_expansion, _MIN_EXPANSION_LIMIT_BYTES
        )
        self._max_part_bytes = min(max_expanded_bytes, limits.file_megabytes * BYTES_PER_MEGABYTE)

    def parse_parts(self, *names: str) -> list[Element]:
        """Return the root element of each part in `names` that exists."""
        return [parse_xml(self._read_part(name)) for name in names if name in self._zip.NameToInfo]

    def list_parts(self, pattern: str) -> list[str]:
        """Return the names of the parts that match the regular expression `pattern`."""
        return [name for name in self._zip.NameToInfo if re.fullmatch(pattern, name)]

    def parse_main_part(self, *names: str) -> Element:
        """Return the root of the first existing part in `names`.

        Raise `UnreadableDocumentError` if none exists.
        """
        for root in self.parse_parts(*names):
            return root
        raise UnreadableDocumentError(f"not a text document: the archive has no {names[0]}")

    def _read_part(self, name: str) -> bytes:
        size = self._zip.getinfo(name).file_size
        if size > self._max_part_bytes:
            raise UnreadableDocumentError(
                f"{name} decompresses to {size:,} bytes, over the limit of "
                f"{self._max_part_bytes:,} (archive-expansion or file-megabytes)"
            )
        try:
            with self._zip.open(name) as stream:
                return stream.read(size + 1)
        except (
            zipfile.BadZipFile,
            zlib.error,
            EOFError,
            RuntimeError,
            ValueError,
            OSError,
        ) as error:
            raise UnreadableDocumentError(f"the file is damaged: {error}") from None

"""Decodes the Base64 files that are embedded in an XML export."""

import binascii
import io
from contextlib import suppress

from refld.errors import UnreadableDocumentError
from refld.inputs.access import CLOSED
from refld.inputs.file_tree import check_file_size
from refld.inputs.loose_files import compute_md5
from refld.inputs.manifest import ExportManifest
from refld.limits import Limits


def decode_embedded_file(text: str, limits: Limits) -> bytes:
    """Return the decoded `text`. Raise `UnreadableDocumentError` if invalid or over `limits`."""
    check_file_size(len(text) * 3 // 4, limits)
    try:
        return binascii.a2b_base64(text)
    except ValueError:
        raise UnreadableDocumentError("its embedded file is not valid Base64") from None


def claim_embedded_content(text: str | None, owner: str, manifest: ExportManifest) -> None:
    """Mark all copies of the Base64 file `text`, of the closed record `owner`, as closed."""
    with suppress(UnreadableDocumentError):
        if content := decode_embedded_file(text or "", manifest.file_tree.limits):
            manifest.claims.add_content(
                len(content), compute_md5(io.BytesIO(content)), CLOSED, owner
            )

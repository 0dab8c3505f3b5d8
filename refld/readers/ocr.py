"""Recognises the text of a scanned page with Tesseract."""

import ctypes
import os
import shutil
import subprocess
from functools import cache
from itertools import groupby
from statistics import median
from typing import Any

import pypdfium2.raw as pdfium

from refld.errors import UnreadableDocumentError
from refld.readers.pdf.fragment import TextFragment

_PIXELS_PER_POINT = 300 / 72
_MAX_IMAGE_SIDE_PIXELS = 5000  # pixels; some scanners give a page one point for each pixel
_PAGE_TIMEOUT_SECONDS = 120
# Each further language slows Tesseract, so with more than these installed it reads English.
_MAX_LANGUAGE_COUNT = 4


def recognise_text(page: Any) -> list[TextFragment]:
    """Return a fragment per line that Tesseract recognises on the PDFium `page`.

    Raise `UnreadableDocumentError` if Tesseract is missing, fails or times out.
    """
    width, height = pdfium.FPDF_GetPageWidthF(page), pdfium.FPDF_GetPageHeightF(page)
    scale = min(_PIXELS_PER_POINT, _MAX_IMAGE_SIDE_PIXELS / max(width, height, 1))
    image = _render_page(page, max(round(width * scale), 1), max(round(height * scale), 1))
    options = ("--dpi", "300", "-l", _select_languages(), "-c", "tessedit_create_tsv=1")
    rows = [row.split("\t") for row in _run_tesseract("-", "-", *options, image=image).splitlines()]
    words = [row for row in rows[1:] if len(row) == 12 and row[11].strip()]
    fragments: list[TextFragment] = []
    for _, group in groupby(words, key=lambda row: row[2:5]):
        line = list(group)
        boxes = [[int(number) / scale for number in row[6:10]] for row in line]
        # Most words end at the baseline; those with descenders extend below it.
        baseline = sorted(top + box_height for _, top, _, box_height in boxes)[len(boxes) // 4]
        size = 1.4 * max(baseline - median(top for _, top, _, _ in boxes), 1)
        left, right = boxes[0][0], boxes[-1][0] + boxes[-1][2]
        text = " ".join(row[11] for row in line)
        fragments.append(TextFragment(baseline, left, right, len(fragments), text, size))
    return _normalise_font_sizes(fragments)


def _normalise_font_sizes(fragments: list[TextFragment]) -> list[TextFragment]:
    """Set sizes near the median of `fragments` to the median, as OCR sizes are noisy."""
    median_size = median([fragment.font_size for fragment in fragments] or [0])
    for fragment in fragments:
        is_link = any(
            character in fragment.text for character in "/_%"
        )  # one long word gives no baseline
        if (
            0.88 * median_size < fragment.font_size < 1.15 * median_size
            or len(fragment.text) < 8
            or is_link
        ):
            fragment.font_size = median_size
    return fragments


def _render_page(page: Any, width: int, height: int) -> bytes:
    """Render `page` as a greyscale PGM image of `width` by `height` pixels."""
    pixels = ctypes.create_string_buffer(b"\xff" * (width * height), width * height)
    bitmap = pdfium.FPDFBitmap_CreateEx(width, height, pdfium.FPDFBitmap_Gray, pixels, width)
    pdfium.FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, pdfium.FPDF_GRAYSCALE)
    pdfium.FPDFBitmap_Destroy(bitmap)
    return b"P5 %d %d 255\n" % (width, height) + pixels.raw


@cache
def _select_languages() -> str:
    installed = [name for name in _run_tesseract("--list-langs").splitlines()[1:] if name != "osd"]
    return "+".join(installed) if 0 < len(installed) <= _MAX_LANGUAGE_COUNT else "eng"


def _run_tesseract(*arguments: str, image: bytes = b"") -> str:
    program = shutil.which("tesseract")
    if program is None:
        raise UnreadableDocumentError(
            "--ocr needs Tesseract, which is not installed (Debian: tesseract-ocr)"
        )
    try:
        process = subprocess.run(
            [program, *arguments],
            input=image,
            capture_output=True,
            timeout=_PAGE_TIMEOUT_SECONDS,
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},  # other workers use the other cores
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise UnreadableDocumentError(
            f"Tesseract timed out after {_PAGE_TIMEOUT_SECONDS} seconds on one page"
        ) from None
    if process.returncode:
        cause = " ".join(process.stderr.decode(errors="replace").split())[:200]
        raise UnreadableDocumentError(f"Tesseract failed: {cause}")
    return process.stdout.decode(errors="replace")

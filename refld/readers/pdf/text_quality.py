"""Detects pages whose text layer is missing or misencoded."""

import ctypes
from collections import Counter
from typing import Any

import pypdfium2_raw as pdfium

from refld.text.folding import NON_LETTER_BYTES
from refld.text.patterns import compile_lazily

_MIN_TEXT_LENGTH = 300  # a scan may still carry a typed stamp: "Downloaded from ..."
_SAMPLE_LENGTH = 1200
_WINDOW_LENGTH = 200
# Over half the letters of any language in Latin script, but a third or less of a wrong encoding.
_FREQUENT_LETTERS = b"aeinorstAEINORST"
_UNUSUAL_CHARACTER_PATTERN = compile_lazily(
    '[\0\1\3-\x08\x0e-\x1f!"#$%&@^`~\x7f-\x9f\xa1-\xbf\u2700-\u27bf\ue000-\uf8ff\ufffd]'
)
# Glyph indexes that are read as code points fall into phonetic letters and many unrelated scripts.
_RARE_LETTER_PATTERN = compile_lazily("[\u0180-\u02ff\u0700-\u1dff\u2c00-\u2eff\u3200-\u4dff]")
_IDEOGRAPH_PATTERN = compile_lazily("[\u4e00-\u9fff]")
_FREQUENT_CJK_PATTERN = compile_lazily(
    "[的一是在不了有和人中大为為上以用学學年出文之国國ぁ-ヿ가-힣]"
)
_MAX_PAGE_OBJECT_COUNT = 1000


def has_usable_text(page: Any, text: str) -> bool:
    """Return whether `text`, the text layer of `page`, represents the page's content."""
    return not (
        _is_misencoded_text(text) or (len(text) < _MIN_TEXT_LENGTH and _is_image_page(page))
    )


def _is_misencoded_text(text: str) -> bool:
    """Return whether `text` holds glyph codes instead of characters."""
    sample = text[:: len(text) // _SAMPLE_LENGTH + 1]
    if len(sample) < _WINDOW_LENGTH:
        return False
    letter_ratio = _compute_frequent_letter_ratio(sample)
    is_anomalous = (
        _has_improbable_characters(sample) if letter_ratio is None else letter_ratio < 0.34
    )
    # A figure's labels may be garbled on a page whose text is sound.
    windows = (
        text[start : start + _WINDOW_LENGTH] for start in range(0, len(text), _WINDOW_LENGTH)
    )
    return is_anomalous and not any(
        len(window) == _WINDOW_LENGTH and (_compute_frequent_letter_ratio(window) or 0) > 0.52
        for window in windows
    )


def _has_improbable_characters(sample: str) -> bool:
    """Return whether `sample`, which has few ASCII letters, is not text in any other script."""
    rare_letters = _RARE_LETTER_PATTERN.findall(sample)
    block_counts = Counter(ord(letter) >> 8 for letter in rare_letters if letter > "\u02ff")
    # The letters of a real script, such as Thai or Georgian, are in one block.
    improbable_count = len(rare_letters) - max(block_counts.values(), default=0)
    if improbable_count + len(_UNUSUAL_CHARACTER_PATTERN.findall(sample)) > 0.25 * len(sample):
        return True
    ideograph_count = len(_IDEOGRAPH_PATTERN.findall(sample))
    return ideograph_count > 300 and (
        len(_FREQUENT_CJK_PATTERN.findall(sample)) < 0.01 * ideograph_count
    )


def _compute_frequent_letter_ratio(text: str) -> float | None:
    """Return the ratio of frequent letters in `text`, or None if it has few Latin letters."""
    letters = text.encode("ascii", "ignore").translate(None, NON_LETTER_BYTES)
    if len(letters) <= 0.4 * len(text):
        return None
    return 1 - len(letters.translate(None, _FREQUENT_LETTERS)) / len(letters)


def _is_image_page(page: Any) -> bool:
    """Return whether `page` is mostly images, or has enough objects to be outlined text."""
    count = pdfium.FPDFPage_CountObjects(page)
    if count > _MAX_PAGE_OBJECT_COUNT:
        return True
    left, bottom, right, top = sides = [ctypes.c_float() for _ in range(4)]
    image_area = 0.0
    for index in range(count):
        page_object = pdfium.FPDFPage_GetObject(page, index)
        if _contains_image(page_object) and pdfium.FPDFPageObj_GetBounds(page_object, *sides):
            image_area += (right.value - left.value) * (top.value - bottom.value)
    return bool(
        image_area > 0.5 * pdfium.FPDF_GetPageWidthF(page) * pdfium.FPDF_GetPageHeightF(page)
    )


def _contains_image(page_object: Any) -> bool:
    object_type = pdfium.FPDFPageObj_GetType(page_object)
    if object_type != pdfium.FPDF_PAGEOBJ_FORM:
        return bool(object_type == pdfium.FPDF_PAGEOBJ_IMAGE)
    parts = range(pdfium.FPDFFormObj_CountObjects(page_object))
    return any(_contains_image(pdfium.FPDFFormObj_GetObject(page_object, part)) for part in parts)

"""The queries to PDFium about the characters of one page. Coordinates have y upwards."""

import ctypes
import re
import struct
from functools import lru_cache, partial
from typing import Any

import pypdfium2_raw as pdfium

type BoundingBox = tuple[float, ...]  # left, top, right, bottom

_BOLD_FONT_PATTERN = re.compile(r"(?i:bold|black|heavy|demi|medi(?!um))|BX|[-.,]Bd?I?(?:\+|$)|TB$")
_FONT_NAME_BYTES = 128
_MIN_BULK_READ_LENGTH = 16  # characters


def _bind_unchecked_function(function: Any) -> Any:
    """Rebind the C `function` without argument conversion and without releasing the GIL.

    Both take longer than these short calls do.
    """
    unchecked_function = ctypes.PYFUNCTYPE(function.restype)(
        ctypes.cast(function, ctypes.c_void_p).value or 0
    )
    unchecked_function.argtypes = None  # type: ignore[assignment]
    return unchecked_function


_count_boxes = _bind_unchecked_function(pdfium.FPDFText_CountRects)
_get_box = _bind_unchecked_function(pdfium.FPDFText_GetRect)
_get_ink_box = _bind_unchecked_function(pdfium.FPDFText_GetCharBox)
_get_advance_box = _bind_unchecked_function(pdfium.FPDFText_GetLooseCharBox)
_get_origin = _bind_unchecked_function(pdfium.FPDFText_GetCharOrigin)
_get_angle = _bind_unchecked_function(pdfium.FPDFText_GetCharAngle)
_get_font_size = _bind_unchecked_function(pdfium.FPDFText_GetFontSize)
_get_matrix = _bind_unchecked_function(pdfium.FPDFText_GetMatrix)
_get_font = _bind_unchecked_function(pdfium.FPDFText_GetFontInfo)
_get_text = _bind_unchecked_function(pdfium.FPDFText_GetText)
_get_code_point = _bind_unchecked_function(pdfium.FPDFText_GetUnicode)

# Output parameters. All pages share them, because PDFium is only called under one lock.
_DOUBLES = (ctypes.c_double * 4)()
_FIRST, _SECOND, _THIRD, _FOURTH = (ctypes.byref(_DOUBLES, 8 * slot) for slot in range(4))
_FLOATS = (ctypes.c_float * 6)()
_FLOATS_POINTER = ctypes.byref(_FLOATS)
_FONT_NAME = ctypes.create_string_buffer(_FONT_NAME_BYTES)
_FONT_NAME_POINTER = ctypes.byref(_FONT_NAME)

_unpack_doubles = struct.Struct("4d").unpack
_unpack_floats = struct.Struct("4f").unpack_from


@lru_cache(maxsize=1024)
def _parse_font_name(name: bytes) -> tuple[str, bool]:
    """Return the font `name` without its subset tag, and whether the font is bold."""
    base_name = re.sub(r"^[A-Z]{6}\+", "", name.decode("latin-1"))
    return base_name, bool(_BOLD_FONT_PATTERN.search(base_name))


class TextPage:
    """PDFium's text page of the loaded `page`. Characters are addressed by index."""

    def __init__(self, page: Any) -> None:
        self.handle = pdfium.FPDFText_LoadPage(page)
        self._pointer = ctypes.byref(self.handle.contents)
        # Takes the start and length of a range, and counts its runs of one text object.
        self.count_boxes: partial[int] = partial(_count_boxes, self._pointer)

    def close(self) -> None:
        """Release the text page."""
        pdfium.FPDFText_ClosePage(self.handle)

    def read_text(self) -> str:
        """Return the text, with one character for each index."""
        count = max(pdfium.FPDFText_CountChars(self.handle), 0)
        # ctypes makes a class for each length of array, so lengths are rounded up.
        return self._read_characters(0, count, (ctypes.c_ushort * (4 << count.bit_length()))())

    def _read_characters(self, start: int, count: int, units: Any) -> str:
        """Return exactly `count` characters from `start`, including those that PDFium omits."""
        if count < _MIN_BULK_READ_LENGTH:
            codes = map(partial(_get_code_point, self._pointer), range(start, start + count))
            return "".join([chr(code) if code < 0x110000 else "\ufffd" for code in codes])
        written = max(_get_text(self._pointer, start, count, units) - 1, 0)
        if written == count:
            text = str(memoryview(units)[:written], "utf-16-le", "surrogatepass")
            if len(text) == count:
                return text
        half = count // 2
        first = self._read_characters(start, half, units)
        return first + self._read_characters(start + half, count - half, units)

    def get_boxes(self, start: int, length: int) -> list[BoundingBox]:
        """Return the box of each run of one text object among `length` characters from `start`."""
        pointer, boxes = self._pointer, []
        for index in range(_count_boxes(pointer, start, length)):
            _get_box(pointer, index, _FIRST, _SECOND, _THIRD, _FOURTH)
            boxes.append(_unpack_doubles(_DOUBLES))
        return boxes

    def get_ink_box(self, index: int) -> BoundingBox:
        """Return the box of the outline of the character at `index`."""
        _get_ink_box(self._pointer, index, _FIRST, _THIRD, _FOURTH, _SECOND)
        return _unpack_doubles(_DOUBLES)

    def get_advance_box(self, index: int) -> BoundingBox:
        """Return the box of the character at `index`, with its side bearings."""
        _get_advance_box(self._pointer, index, _FLOATS_POINTER)
        return _unpack_floats(_FLOATS)

    def get_origin(self, index: int) -> list[float]:
        """Return the x coordinate and the baseline of the character at `index`."""
        _get_origin(self._pointer, index, _FIRST, _SECOND)
        return _DOUBLES[:2]

    def get_angle(self, index: int) -> float:
        """Return the clockwise rotation of the character at `index`, in radians."""
        angle: float = _get_angle(self._pointer, index)
        return angle

    def get_font_size(self, index: int) -> tuple[float, bool]:
        """Return the font size of the character at `index`, and whether it is upright.

        The size is 0 for a Type 3 font that has units of its own.
        """
        _get_matrix(self._pointer, index, _FLOATS_POINTER)
        a, b, _, d = _unpack_floats(_FLOATS)
        size = abs(_get_font_size(self._pointer, index) * d)
        return size if 2 < size < 200 else 0.0, abs(b) <= 0.1 * abs(a)

    def get_font(self, index: int) -> tuple[str, bool]:
        """Return the font name of the character at `index`, and whether the font is bold."""
        length = _get_font(self._pointer, index, _FONT_NAME_POINTER, _FONT_NAME_BYTES, None)
        return _parse_font_name(_FONT_NAME.value if 0 < length <= _FONT_NAME_BYTES else b"")

    def find_character(self, x: float, y: float, tolerance: float) -> int:
        """Return the index of the character within `tolerance` of (`x`, `y`), or a negative one."""
        index: int = pdfium.FPDFText_GetCharIndexAtPos(self.handle, x, y, tolerance, tolerance)
        return index

    def is_generated(self, index: int) -> bool:
        """Return whether PDFium inserted the character at `index`."""
        return bool(pdfium.FPDFText_IsGenerated(self.handle, index))

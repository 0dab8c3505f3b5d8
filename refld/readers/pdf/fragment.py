"""The unit in which both PDFium and Tesseract give their text."""

from msgspec import Struct

# A shorter fragment may be a label or a number instead of a line of a column.
MIN_BODY_FRAGMENT_LENGTH = 14


class TextFragment(Struct, gc=False):
    """A run of text on one baseline. `draw_index` is its index in the drawing order."""

    baseline: float
    left: float
    right: float
    draw_index: int
    text: str
    font_size: float
    font: str = ""
    is_bold: bool = False
    superscript_ranges: tuple[tuple[int, int], ...] = ()
    row_index: int = 0  # shared by fragments that are drawn consecutively on one line

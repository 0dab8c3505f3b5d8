"""The text of a page, upright and with its characters repaired."""

import math
from typing import Any

import pypdfium2_raw as pdfium

from refld.readers.pdf.accents import AccentEdits
from refld.readers.pdf.encodings import repair_encoding, select_unusual_characters
from refld.readers.pdf.glyph_lines import GLYPH_LINE_PATTERN
from refld.readers.pdf.text_page import TextPage
from refld.readers.scripts import fold_wide_forms

_ROTATION_MATRICES = {1: (0, 1, -1, 0), 2: (-1, 0, 0, -1), 3: (0, -1, 1, 0)}


class TextLayer:
    """The text of one loaded page, rotated so that most of it is upright."""

    def __init__(self, page: Any) -> None:
        self.page = page
        frame = pdfium.FS_RECTF()
        pdfium.FPDF_GetPageBoundingBox(page, frame)
        corners = [(frame.left, frame.top), (frame.right, frame.bottom)]
        text = self._load_text()
        if rotation_matrix := _ROTATION_MATRICES.get(self._detect_rotation(text)):
            a, b, c, d = rotation_matrix
            text = self._rotate_page(rotation_matrix)
            corners = [(a * x + c * y, b * x + d * y) for x, y in corners]
        xs, ys = zip(*corners, strict=True)
        self.left: float = min(xs)
        self.top: float = max(ys)
        self.width: float = max(xs) - min(xs)
        self.height: float = max(ys) - min(ys)
        unusual_characters = select_unusual_characters(text)
        self.edits = AccentEdits(self.text_page, text)
        self.edits.attach_accent_glyphs(unusual_characters)
        self.has_wide_forms = fold_wide_forms(unusual_characters) != unusual_characters
        self.has_glyph_lines = bool(
            GLYPH_LINE_PATTERN.search(unusual_characters) and GLYPH_LINE_PATTERN.search(text)
        )

    def close(self) -> None:
        """Close the text page and the page."""
        self.text_page.close()
        pdfium.FPDF_ClosePage(self.page)

    def get_plain_text(self) -> str:
        """Return the text with its line ends and line-end hyphens."""
        text = self.edits.render_text(0, len(self.edits.text))
        text = fold_wide_forms(text) if self.has_wide_forms else text
        return text.replace("\r\n", "\n").replace("\ufffe", "-\n").replace("\x02", "-\n")

    def _load_text(self) -> str:
        self.text_page = TextPage(self.page)
        return repair_encoding(self.text_page.read_text())

    def _detect_rotation(self, text: str) -> int:
        """Return the clockwise rotation of most of `text`, in quarter turns."""
        quarter_turns = []
        for index in range(0, len(text), len(text) // 9 + 1):
            if not text[index].isspace():
                quarter_turns.append(round(self.text_page.get_angle(index) / (math.pi / 2)) % 4)
            if quarter_turns == [0, 0, 0, 0]:
                return 0
        return max(range(4), key=quarter_turns.count)

    def _rotate_page(self, rotation_matrix: tuple[int, int, int, int]) -> str:
        """Transform the page's objects by `rotation_matrix`, and return its text."""
        self.text_page.close()
        rotation = pdfium.FPDFPage_GetRotation(self.page)
        for object_index in range(pdfium.FPDFPage_CountObjects(self.page)):
            pdfium.FPDFPageObj_Transform(
                pdfium.FPDFPage_GetObject(self.page, object_index), *rotation_matrix, 0, 0
            )
        pdfium.FPDFPage_SetRotation(self.page, 0)
        text = self._load_text()
        pdfium.FPDFPage_SetRotation(self.page, rotation)
        return text

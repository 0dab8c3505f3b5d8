"""Collects a manuscript's abstract and keywords from the names of its paragraph styles."""

import re
from collections.abc import Iterable

from refld.records.documents import Passage
from refld.records.papers import PaperDetails
from refld.text.paper_details import build_paper_details

_KEYWORD_LABEL_PATTERN = r"(?i)(?:key ?words|index terms)\b[ :.—–-]*"


class StyledDetailCollector:
    """Collects the paragraphs whose style is named like "Abstract" or "Keywords"."""

    def __init__(self) -> None:
        self._abstract_parts: list[str] = []
        self._keyword_lists: list[str] = []

    def add_paragraphs(self, style_name: str, paragraphs: Iterable[Passage]) -> None:
        """Store `paragraphs` if `style_name` marks them as the abstract or the keywords."""
        match = re.search(r"(?i)(abstract|key ?words?)(?:[ _]?(?:text|body))?$", style_name)
        if match is None:
            return
        for paragraph in paragraphs:
            label = re.match(_KEYWORD_LABEL_PATTERN, paragraph.text)
            if label or match[1].lower() != "abstract":
                self._keyword_lists.append(paragraph.text[label.end() if label else 0 :])
            elif paragraph.text.lower() != "abstract":
                self._abstract_parts.append(paragraph.text)

    def build_details(self) -> PaperDetails:
        """Return the collected abstract and keywords."""
        return build_paper_details(
            abstract=" ".join(self._abstract_parts), keywords=self._keyword_lists
        )

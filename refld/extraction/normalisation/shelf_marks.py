"""Finds the shelf marks of archives and libraries, whose numbers are no year or volume."""

from refld.text.patterns import compile_lazily

_REPOSITORY_KEYWORDS = (
    "rchiv",
    "ibrary",
    "ibliot",
    "Record Office",
    "BnF",
    "BArch",
    "TNA",
    " fol.",
)
_SHELF_MARK_PATTERN = compile_lazily(
    r"\b(?:(?:MSS?|[Mm]ss?\.|[Cc]od\.|Hs\.|[Rr]eg\.|[Bb]ox|[Bb]usta|filza|carton|liasse|[Ll]egajo)"
    r"(?! (?i:thesis|diss))(?: [A-Za-z]+\.?){0,2} \d+|[A-Z]{1,4} \d+(?=/\d))(?:/\d+)*"
)


def find_shelf_mark(text: str) -> tuple[int, int] | None:
    """Return the offsets of a shelf mark that follows the name of a repository in `text`."""
    for keyword in _REPOSITORY_KEYWORDS:
        if keyword in text:
            start = 0 if keyword == " fol." else text.index(keyword)
            match = _SHELF_MARK_PATTERN.search(text, start)
            return match.span() if match else None
    return None

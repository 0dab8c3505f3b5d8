"""Removes the punctuation and annotations that a citation style adds to a title."""

from refld.text.patterns import compile_lazily

_CLOSING_BY_OPENING_DELIMITER = {
    '"': '"”“',
    "“": '”"“',
    "„": '“”"',
    "«": "»",
    "»": "«",
    "‘": "’'",
    "‚": "‘’",
    "'": "'’",
    "‹": "›",
    "›": "‹",
    "『": "』",
    "「": "」",
    "《": "》",
    "〈": "〉",
    "[": "]",
    "(": ")",
}
_OUTER_PUNCTUATION = " ,;:/–—-，．。：、،"
_MEDIUM_PATTERN = (
    r"internet|online|software|data ?set|thesis|dissertation|abstract|letter|editorial|review"
    r"|preprint|текст|ресурс"
)
_ANNOTATION_PATTERN = compile_lazily(
    r"(?i)\[(?:(?-i:[A-Z]{1,2}(?:/OL)?\]$)|in \w+\]"
    rf"|[^\[\]]{{0,30}}(?:{_MEDIUM_PATTERN})[^\[\]]{{0,30}}(?:\]|$))"
    r"|\((?:version [^()]{1,20}|v\d+(?:\.\d+)+|latest"
    r"|[^()]{1,16} (?:ed|edn|edition|aufl|auflage)\.?"
    r"|in [a-z]{2,9}(?:ese|an|ch|ish))(?:\)(?= ?\[|\.?$)|$)"
)
_LANGUAGE_TAG_PATTERN = compile_lazily(
    r"(?<=[”»“\"])\.? [a-z]{2}(?:-[A-Z]{2})?\.?$"  # biblatex prints Zotero's "en-US"
)
_TRAILING_INITIALS_PATTERN = compile_lazily(r"\b[^\W\d]\.[^\W\d]\.$|\.\.\.$")


def normalise_title(raw_text: str) -> str | None:
    """Return `raw_text` without outer quotes, a final full stop or an annotation ("[Internet]")."""
    title = raw_text.strip(_OUTER_PUNCTUATION)
    if (
        title[-2:].isalpha()
        and title[0].isalpha()
        and not ("[" in title or "(" in title or title[-2:] == "Nr")
    ):
        return title  # a fast path
    if "[" in title or "(" in title:
        annotation = _ANNOTATION_PATTERN.search(title, 1)
        title = title[: annotation.start()].rstrip(_OUTER_PUNCTUATION) if annotation else title
    if title[:1] in _CLOSING_BY_OPENING_DELIMITER:
        title = _LANGUAGE_TAG_PATTERN.sub("", title)
    if title.endswith((" Nr", " Nr.")):  # the number itself is the issue
        title = title.rpartition(" ")[0].rstrip(_OUTER_PUNCTUATION)
    title = _strip_trailing_period(title)
    if (
        title
        and title[-1] in _CLOSING_BY_OPENING_DELIMITER.get(title[0], "")
        and _is_single_quotation(title)
    ):
        title = _strip_trailing_period(title[1:-1].strip(_OUTER_PUNCTUATION))
    return title or None


def _is_single_quotation(title: str) -> bool:
    """Return whether `title` is one quotation, unlike: “Here” and “there”."""
    inner = title[1:-1]
    if title[0] in "'‘":
        return True
    closing_index = inner.find(title[-1])
    return closing_index < 0 or 0 <= inner.find(title[0]) < closing_index


def _strip_trailing_period(title: str) -> str:
    if title.endswith(".") and not _TRAILING_INITIALS_PATTERN.search(title[-5:]):
        return title.rstrip(". ")
    return title

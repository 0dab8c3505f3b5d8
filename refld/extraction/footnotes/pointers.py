"""Recognises the parts of a note that look like citations but name no source."""

from collections.abc import Sequence

from refld.extraction.footnotes.keywords import PROSE_WORDS, WORD_CLASSES
from refld.text.citation_patterns import PAGE_WORD_PATTERN
from refld.text.patterns import compile_lazily

_MAX_CONTEXT_WORD_COUNT = 6
_PART_PATTERN = r"(?i:sections?|parts?|chapters?|paras?\.?|pp?\.|§§?|text|notes)(?!\w)"
_CROSS_REFERENCE_PATTERN = compile_lazily(
    rf"\b[Ii]nfra\b(?!-| red)|^[Ss]upra,? (?!(?i:pp?\.)){_PART_PATTERN}"
)
# The commentary before "III.B, pp. 4–9" and before "supra note 4".
_PART_PREFIX_PATTERN = compile_lazily(
    rf"\b(?i:infra|supra),? {_PART_PATTERN}(?: [\dIVX][\w.]*,?| and)*$"
)
_NOTE_PREFIX_PATTERN = compile_lazily(r"\b(?:(?:sources|cases|works) cited|accompanying)$")
_PART_NUMBER_PATTERN = compile_lazily(r"[\dIVX]+(?:\.\w+)*(?:,|\.?$)")
# "pp. 4, 9" or "art. 15(1), para. 2", after at most a few words.
_PINPOINT_PATTERN = compile_lazily(
    rf"(?P<lead>\D{{0,40}}? )??(?:(?:{PAGE_WORD_PATTERN}|(?i:at|artt?s?|articles?|artikel|recitals?"
    r"|considerando|sec(?:tion)?s?|abs|clauses?|points?)\b\.?)(?: ?nn?\.)? ?\d"
    r"(?:[\d\W]|\b(?:[a-z]|ff|ss|sq|nn|et seq|and|und|et)\b|(?<=\d)ff?\b)*+){1,3}"
)


def is_cross_reference(text: str, preceding_words: Sequence[str]) -> bool:
    """Return whether `text`, which has no year or URL, points to a part of the citing paper."""
    if "fra" in text or "upra" in text[:5]:
        if _CROSS_REFERENCE_PATTERN.search(text):
            return True
        prefix_pattern = _NOTE_PREFIX_PATTERN
    elif _PART_NUMBER_PATTERN.match(text):
        prefix_pattern = _PART_PREFIX_PATTERN
    else:
        return False
    return bool(prefix_pattern.search(" ".join(preceding_words[-_MAX_CONTEXT_WORD_COUNT:])))


def is_pinpoint(text: str, *, allow_prose: bool = False) -> bool:
    """Return whether `text` is like "art. 46", or with `allow_prose`, "As she says, at 4"."""
    if not (match := _PINPOINT_PATTERN.fullmatch(text)):
        return False
    if not (lead_words := (match["lead"] or "").split()):
        return True
    # Without a capital after the first word, only these words distinguish prose from a name.
    has_prose = not PROSE_WORDS.isdisjoint(lead_words) or (
        WORD_CLASSES.get(lead_words[-1].lower().rstrip(".")) in ("function", "signal")
    )
    return allow_prose and has_prose and all(map(str.islower, lead_words[1:]))

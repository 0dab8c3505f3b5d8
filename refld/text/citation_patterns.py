"""Patterns for back-references ("ibid.", "op. cit.") and locators ("p. 4").

They are strings, so that callers can embed them.
"""

from refld.text.folding import fold_case
from refld.text.patterns import YEAR_PATTERN, compile_lazily

CITATION_YEAR_PATTERN = rf"(?<![\d-]){YEAR_PATTERN}(?!\d\d)"
AUTHOR_DASH_PATTERN = r"(?:[-_—–―─−⸺⸻](?: ?[-_—–―─−⸺⸻])*+)"
SAME_AUTHOR_PATTERN = (
    r"(?i:(?:ders|dies|diess|id|ead|iid|eid)\.|(?:idem|ídem|eadem|iidem|eidem|derselbe|tenże"
    r"|dieselben?(?=[,:])|du même auteur|del mismo autor|он же|она же)\b)"
)
SAME_WORK_PATTERN = (
    r"(?i:(?:ib[ií]d(?:em)?|ebda?|ebenda|ebendort|tamże|tamtéž|там же"
    r"|ivi(?!, (?-i:[A-Z]\.|[A-Z][a-z]+[,.] )))\b\.?|ib\.)"
)
EARLIER_WORK_PATTERN = (
    r"(?:(?i:\b(?:op|ob|loc|art|ouvr?|ouvrage|article|obra|opere|dz)\.? ?c[iy]t(?:é|ada|ato)?\b"
    r"|\bpré-?citée?s?\b|\bуказ\. ?соч)\.?"
    r"|\b[Aa]\. ?a\. ?O\b\.?|\b[Aa]aO\b\.?|\b[ol]\. ?c\.|\bsupra\b(?![- ][a-z]{5})"
    r"|\bcit\.(?! (?:in|en|por|par|da|dans|d['’]après)\b))"
)
_NOTE_WORD_PATTERN = r"(?i:(?:foot)?notes?|nota|nt|nn?|fn|anm|anmerkung|fußn(?:ote)?)\.? ?"
_SUPRA_PATTERN = r"(?i:supra|above|ante|oben|o\.|ci-dessus|sopra)"
# "n. 4" alone is an issue, and "(note 4)" after a page is a note of the cited work.
EARLIER_NOTE_PATTERN = (
    rf"(?:(?:\b{_SUPRA_PATTERN}|\bwie|\bas in|\bcit(?:\.|ée?|ed in)|\ba\. ?a\. ?O\.),? ?"
    rf"\(?{_NOTE_WORD_PATTERN}"
    rf"|\b{_NOTE_WORD_PATTERN}(?=\d{{1,4}},? {_SUPRA_PATTERN})"
    rf"|(?<![\d.] )[(\[](?!Note )(?:s\. ?|see |siehe )?{_NOTE_WORD_PATTERN})"
    r"(?P<note>\d{1,4})\b"
)
PAGE_WORD_PATTERN = (
    r"(?:(?<![\w.])(?:[Pp]p?|SS?|ss?|Sp|Rn|Rz|Rdnr?|Rdn|p[áa]gg?s?|paras?|parr?|ch(?:ap)?s?|cap"
    r"|Kap|fols?|coll?|[СсC]|str)\b\.?|\b(?:at|pages?|Seiten?|chapters?|paragraphs?)\b|§§?|¶¶?)"
)
LOCATOR_PATTERN = rf"{PAGE_WORD_PATTERN} ?(?:\d|[ivxlc]{{1,7}}\b|[IVX]{{1,7}}\b(?!\. ?[A-Z]))"

# Each match of `SAME_WORK_PATTERN` and `EARLIER_WORK_PATTERN` contains one of these.
_BACK_REFERENCE_CUES = (
    "ibid", "ibíd", "ib.", "ebd", "ebend", "tamż", "tamt", "там же", "ivi",
    "cit", "cyt", "соч", "a.o", "a. o", "aao", "c.", "supra",
)  # fmt: skip
# Each match of `EARLIER_NOTE_PATTERN` ends like this, in any letter case.
_NOTE_NUMBER_CUE_PATTERN = compile_lazily(r"n(?:t|m|g|ot(?:a|es?))?\.? ?\d")


def may_have_back_reference(text: str) -> bool:
    """Return False if `text` has no "ibid.", "op. cit." or note number. It is a fast pre-filter."""
    text = fold_case(text)
    return any(map(text.__contains__, _BACK_REFERENCE_CUES)) or bool(
        _NOTE_NUMBER_CUE_PATTERN.search(text)
    )

"""Detects scripts other than Latin, Greek and Cyrillic, and folds their digits and punctuation."""

import re
import unicodedata
from functools import cache

from refld.text.patterns import compile_lazily

# Han, kana and Hangul letters, as the content of a character class.
CJK_LETTER_RANGES = (
    r"\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"
)
_EUROPEAN_TEXT_PATTERN = compile_lazily("[\0-\u058f\u1d00-\u2e7f]*+")
_CJK_DIGITS = "〇一二三四五六七八九"
_DIGIT_BY_CJK_NUMERAL = str.maketrans(_CJK_DIGITS, "0123456789")
_CJK_NUMBER_PATTERN = f"[{_CJK_DIGITS}十]{{1,4}}"
_CJK_NUMERAL_PATTERN = compile_lazily(
    rf"(?<=第){_CJK_NUMBER_PATTERN}(?=[巻卷号號期輯辑集])|[一二][{_CJK_DIGITS}]{{3}}(?=年(?!代))"
    rf"|(?<=平成|昭和|令和|大正|明治|民国|民國){_CJK_NUMBER_PATTERN}(?=年)"
    rf"|{_CJK_NUMBER_PATTERN}(?=(?:\W{_CJK_NUMBER_PATTERN})?[頁页]|[巻卷号號](?![^\W\d第{_CJK_DIGITS}]))"
)
_FULL_WIDTH_OFFSET = 0xFEE0
_DIGIT_ZEROS = "٠۰०০๐０"  # Arabic, Persian, Devanagari, Bengali, Thai and full-width


def has_non_european_script(text: str) -> bool:
    """Return whether `text` has a character of Hebrew, Arabic, CJK or another Asian script."""
    return not (text.isascii() or _EUROPEAN_TEXT_PATTERN.fullmatch(text))


def is_cjk(character: str) -> bool:
    """Return whether `character` is Han, kana or Hangul. Mathematical letters such as 𝑘 are not."""
    return character >= "々" and (
        "\u3040" <= character <= "\ud7ff"
        or character == "々"
        or "\uf900" <= character <= "\ufaff"
        or "\U00020000" <= character <= "\U0003ffff"
    )


def is_hangul(character: str) -> bool:
    """Return whether `character` is a Hangul syllable."""
    return "\uac00" <= character <= "\ud7af"


def is_right_to_left(character: str) -> bool:
    """Return whether the letter `character` is Hebrew or Arabic."""
    return "\u0590" <= character <= "\u07ff"


def fold_digits_and_punctuation(text: str) -> str:
    """Return `text` with ASCII for other scripts' digits and punctuation. Offsets are unchanged."""
    return fold_cjk_numerals(text).translate(_build_folding_table())


def fold_cjk_numerals(text: str) -> str:
    """Return `text` with digits for the Han numerals of dates, volumes and pages: "第一二巻".

    Offsets are unchanged: a shorter number is padded with a space, and "十" is left as it is.
    """
    return _CJK_NUMERAL_PATTERN.sub(_convert_cjk_numeral, text)


def _convert_cjk_numeral(match: re.Match[str]) -> str:
    tens, ten_sign, units = match[0].translate(_DIGIT_BY_CJK_NUMERAL).rpartition("十")
    number = f"{tens or 1}{units or 0}" if ten_sign else units
    return number.rjust(len(match[0])) if len(number) <= len(match[0]) else match[0]


def fold_compatibility_forms(text: str) -> str:
    """Replace full-width letters and digits, half-width kana and Arabic presentation forms.

    Full-width punctuation is part of CJK orthography, so it is replaced only in URLs and DOIs.
    """
    text = re.sub(
        "[０-９Ａ-Ｚａ-ｚ\uff66-\uff9f\ufb1d-\ufdff\ufe70-\ufefc\u2f00-\u2fd5]+",
        _normalise_match,
        text,
    )
    return re.sub(
        r"(?:https?[:：][/／]|www．|(?<![\d.．])10[.．]\d{4,5}[/／])[!-~－．／：＿？＝＆％＃～]*",
        _normalise_match,
        text,
    )


def _normalise_match(match: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", match[0])


@cache
def _build_folding_table() -> dict[int, int]:
    return {
        **{code + _FULL_WIDTH_OFFSET: code for code in range(ord("!"), ord("~") + 1)},
        **{ord(zero) + digit: ord("0") + digit for zero in _DIGIT_ZEROS for digit in range(10)},
        **str.maketrans("、。―〜【】〔〕،؛؟٫־׳״", ",.-~[][],;?.-'\""),
    }

"""Splits a reference into tokens and the gaps (punctuation and whitespace) around them."""

import re
from functools import cache

from refld.text.scripts import CJK_LETTER_RANGES, has_non_european_script

_NUMBER_PATTERN = r"[A-Z]?+\d++(?:(?:st|nd|rd|th|ème|er|re|[a-eg-z])(?![a-z]))?"  # 3rd; not 12f
_URL_START_PATTERN = r"(?:https?://|ftp://|www\.|10\.\d{4,5}/)"
_REPEATED_AUTHOR_PATTERN = "^[-–—―_─]+"
# A new kind of token must also be one of the irregular words of `batch_tokens.py`.
EUROPEAN_TOKEN_PATTERN = re.compile(
    rf"""(
        {_URL_START_PATTERN}\S*[\w/]
      | {_NUMBER_PATTERN}
      | [^\W\d_]++(?:[\u0300-\u036f]++[^\W\d_]*+)*+
      | {_REPEATED_AUTHOR_PATTERN}
    )""",
    re.VERBOSE,
)
# Vowel signs and the zero-width non-joiner are not \w.
_WORD_INTERNAL_RANGES = (
    r"\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u064b-\u065f\u0900-\u0963\u0980-\u0dff\u0e31-\u0e4e"
    r"\u200c\u200d"
)
# CJK has no spaces, so a run of letters is one token, without the keywords that delimit a field.
_CJK_TRAILING_KEYWORD_PATTERN = r"""
    [第제](?=\ ?\d) | (?:平成|昭和|令和|大正|明治|民国|民國)(?=\ ?[\d元])
  | (?:主[编編]|[编編][著译訳]?|監[修訳]|[訳译譯著等他]|ほか)(?![^\W\d_])"""
_CJK_LEADING_KEYWORD_PATTERN = r"""
    (?<=\d)[年月日卷巻期号號页頁辑輯集권호집쪽면년월일] | 参见|參見|转引自|载于?|載"""


def split_tokens_and_gaps(text: str) -> list[str]:
    """Split `text` into gap, token, gap, ..., token, gap. The parts concatenate to `text`."""
    return select_token_pattern(text).split(text)


def find_token_offsets(text: str) -> list[tuple[int, int]]:
    """Return the start and end offset of each token in `text`."""
    return [match.span() for match in select_token_pattern(text).finditer(text)]


def select_token_pattern(text: str) -> re.Pattern[str]:
    """Return the pattern that matches the tokens of `text`."""
    is_european = not has_non_european_script(text)
    return EUROPEAN_TOKEN_PATTERN if is_european else _compile_multiscript_pattern()


@cache  # large character classes take milliseconds to compile
def _compile_multiscript_pattern() -> re.Pattern[str]:
    letter = rf"[^\W\d_ㆍ{CJK_LETTER_RANGES}]"  # Korean uses the letter ㆍ as a middle dot
    return re.compile(
        rf"""(
            {_URL_START_PATTERN}[!-~]*[A-Za-z0-9/]
          | {_NUMBER_PATTERN}
          | {letter}(?:{letter}|[{_WORD_INTERNAL_RANGES}]|(?<=[א-ת])["״](?=[א-ת]\b))*+
          | {_CJK_LEADING_KEYWORD_PATTERN} | {_CJK_TRAILING_KEYWORD_PATTERN}
          | (?:(?!{_CJK_TRAILING_KEYWORD_PATTERN})[{CJK_LETTER_RANGES}])++
          | {_REPEATED_AUTHOR_PATTERN}
        )""",
        re.VERBOSE,
    )

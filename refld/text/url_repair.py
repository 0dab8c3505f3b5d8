"""Joins URLs and DOIs that a line end or a space has split."""

import re

from refld.text.dehyphenation import get_word_after, get_word_before, is_single_word
from refld.text.patterns import MODERN_YEAR_PATTERN, compile_lazily

_URL_START_PATTERN = compile_lazily(
    r"(?:ht|f)tps?\s?:\s?/\s?/|10(?<![\w.]10)\s?\.\s?\d(?:\n?\d){3,4}\s?/"
    # A title can end in "the www." and the next field begin with a capital.
    r"|www\s?\.(?=\w|\s[a-z\d]|\s[\w-]{1,63}\.\w)"
)
_TOKEN_REMAINDER_PATTERN = compile_lazily(r"\S*")
_NEXT_TOKEN_PATTERN = compile_lazily(r"(\s)(\S+)")
_URL_TAIL_LENGTH = 60  # trailing characters of the URL that are used to classify the next token

_INCOMPLETE_URL_PATTERN = compile_lazily(
    r"(?://(?:www\d?|dx|dx\.doi|doi)?\.?|^www\.|doi\.org/?|(?:^|/)10?\.?\d{0,3}|\b10\.\d{4,5}/?)$"
)
_NON_URL_TOKEN_PATTERN = compile_lazily(
    r"(?i)(?:https?:|www\.|doi\b|url\b|arxiv:|pmc?id|pubmed\b|is[bs]n|epub\b|\d\d?[./]\d\d?[./]\d+\W*$"
    r"|(?:last|accessed|retrieved|visited|cited|viewed|online|zugriff|zuletzt|letzter|abgerufen"
    r"|stand|consult\w+|acess\w+|acceso|and|und|or|in|on|am|pp?|s|vol|e\.g|i\.e)[.:,]?$)"
)
_URL_LIKE_PATTERN = compile_lazily(r"\w[/_=]\w|\w/\W*$|[a-z\d]\.[a-z\d]|\d-\w|\w-\d|\w-\w+-\w")
_URL_SUFFIX_PATTERN = compile_lazily(
    r"(?:com|org|net|edu|gov|int|info|s?html?|pdf|php|aspx?|x)\W*$"
)
_LEADING_DELIMITER_PATTERN = compile_lazily(r"[./_?#=&%~-]\w|/\W*$")
_DOI_NUMBER_PATTERN = compile_lazily(
    rf"(?!{MODERN_YEAR_PATTERN}[a-z]?\W*$)[a-z]?\d{{3,}}[a-z]?\W*$"
)
_FINAL_NUMBER_PATTERN = compile_lazily(r"\d{1,3}\.?")
_TRAILING_FIELD_PATTERN = compile_lazily(r"$|\s(?i:url|https?:|arxiv|pmc?id|pubmed)")
_BRACKETED_SEGMENT_PATTERN = compile_lazily(r"\(\w+(?:/\d+)?\)[\w.]*\w|<\d+:")
_SPACED_URL_PATTERN = compile_lazily(r"\s[-/_.]\s[a-z]{0,3}\d|(?:\s[-/_.]\s\w+){2}")
_URL_DELIMITERS = "-_=&?~#%+"


def repair_urls(text: str) -> str:
    """Return `text` without the whitespace inside its URLs and DOIs."""
    if "/" not in text and "www" not in text:
        return text
    parts, position = [], 0
    while start := _URL_START_PATTERN.search(text, position):
        url, end = _read_url(start)
        parts += [text[position : start.start()], url]
        position = end
    return "".join(parts) + text[position:]


def _read_url(start: re.Match[str]) -> tuple[str, int]:
    """Return the URL that begins at the match `start`, and its end index in the text."""
    text = start.string
    rest = _TOKEN_REMAINDER_PATTERN.match(text, start.end())
    end = rest.end() if rest else start.end()
    tokens = text[start.start() : end].split()
    # biblatex adds space around every punctuation mark of a URL.
    is_spaced = "/ /" in start[0] or " ." in start[0] or bool(_SPACED_URL_PATTERN.match(text, end))
    tail = "".join(tokens)[-_URL_TAIL_LENGTH:]
    is_doi = start[0].startswith("10")
    while following := _NEXT_TOKEN_PATTERN.match(text, end):
        separator, token = following.groups()
        is_doi = is_doi or "doi.org" in tail or "/10." in tail or "/abs/" in tail
        is_last = bool(_TRAILING_FIELD_PATTERN.match(text, following.end()))
        if not (
            _requires_continuation(tail, token, is_doi)
            or (is_spaced and _is_spaced_continuation(tail, token))
            or _is_likely_continuation(tail, token, separator == "\n", is_doi, is_last)
        ):
            break
        if tail.endswith("-") and is_single_word(
            get_word_before(tail, len(tail) - 1), get_word_after(token, 0)
        ):
            tokens[-1] = tokens[-1][:-1]  # the typesetter's own hyphen: "jour-nal.pone"
        tokens.append(token)
        tail = (tail + token)[-_URL_TAIL_LENGTH:]
        end = following.end()
    return "".join(tokens), end


def _requires_continuation(url: str, token: str, is_doi: bool) -> bool:
    incomplete_match = _INCOMPLETE_URL_PATTERN.search(url, max(len(url) - len("//dx.doi.org/"), 0))
    if incomplete_match and (is_doi or not incomplete_match[0].lstrip("/").startswith("1")):
        return not token.startswith("http") and (token[0].isalnum() or token[0] in "./(")
    if not is_doi:
        return False
    # A SICI runs to its check character: "<204::AID-JCN5>3.0.CO;2-K".
    in_sici = ("<" in url or "(sici)" in url.lower()) and ";2" not in url
    if in_sici or (url[-1] == ")" and url[-2:-1].isdigit() and "(" in url):
        return any(map(str.isdigit, token)) and (in_sici or token[0].isdigit())
    return url[-1] not in ".,;" and bool(_BRACKETED_SEGMENT_PATTERN.match(token))


def _is_spaced_continuation(url: str, token: str) -> bool:
    if token[0] in _URL_DELIMITERS + "./":
        return url[-1] not in ".,;"
    if _NON_URL_TOKEN_PATTERN.match(token) and not token.startswith("www"):
        return False
    return (url[-1] in _URL_DELIMITERS + "/" and token[0] not in "([") or (
        url[-1] == "." and (token[0].islower() or token[0].isdigit())
    )


def _is_likely_continuation(
    url: str, token: str, is_line_end: bool, is_doi: bool, is_last: bool
) -> bool:
    last = url[-1]
    if last in ',;)]>"”' or url.endswith("..") or _NON_URL_TOKEN_PATTERN.match(token):
        return False
    if not token[0].isalnum():
        return bool(_LEADING_DELIMITER_PATTERN.match(token))
    if last in _URL_DELIMITERS:
        return is_line_end or last in "-_"
    is_url_like = bool(_URL_LIKE_PATTERN.search(token))
    is_doi_number = is_doi and bool(_DOI_NUMBER_PATTERN.match(token))
    if last == "/":
        return is_url_like or is_doi_number or (is_line_end and (is_last or not token.istitle()))
    if last == ".":
        if _URL_SUFFIX_PATTERN.match(token) or (is_doi_number and (is_line_end or token[0] == "0")):
            return True
        if is_doi and is_last and _FINAL_NUMBER_PATTERN.fullmatch(token):  # "2017.\n12."
            return is_line_end or url[-2:-1].isdigit()
        if token[0].isupper() and not (is_doi and is_line_end):
            return is_line_end and "/" in token
        if is_line_end and token.islower() and token[0].isalpha() and is_last:
            return True
        return is_url_like and (is_line_end or is_doi or "/" in token)
    return is_line_end and (is_url_like or is_doi_number)

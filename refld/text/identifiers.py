"""Finds identifiers in text. Each `find_` function returns the first, in canonical form."""

import re
from urllib.parse import unquote

from refld.text.patterns import compile_lazily

# Angle brackets and semicolons belong to SICI DOIs: 10.5555/1520(2001)058<1120:FO>2.0.CO;2
DOI_PATTERN = compile_lazily(
    r"10\.(?<![\d.]10\.)\d{4,9}(?:\.\d{1,4})?(?:/|%2[Ff])[^\s\"“”«»，。；（）،]+"
)
URL_PATTERN = compile_lazily(
    r"(?:https?://|ftp://|www\d?\.)[^\s<>\"“”«»〈〉⟨⟩，。；（）،]+", re.IGNORECASE
)

_ARXIV_NUMBER_PATTERN = r"\d\d(?:0[1-9]|1[0-2])\.\d{4,5}"
_ARXIV_ARCHIVE_PATTERN = (
    r"(?:astro-ph|cond-mat|gr-qc|hep-(?:ex|lat|ph|th)|math-ph|nucl-(?:ex|th)|quant-ph|q-bio|q-alg"
    r"|alg-geom|chao-dyn|cmp-lg|dg-ga|funct-an|patt-sol|solv-int|adap-org|physics|nlin|math|cs)"
)
_ARXIV_ID_PATTERN = compile_lazily(
    rf"(?i)(?:arxiv|corr\b|\babs/)[^\d]{{0,30}}?({_ARXIV_NUMBER_PATTERN})(?!\d)"
    rf"|(?<![\w-])({_ARXIV_ARCHIVE_PATTERN})(?:\.[a-z]{{2}})?/ ?(\d{{7}})(?!\d)"
)
_PMID_PATTERN = compile_lazily(
    r"(?i)(?:PMID|\bPubMed(?: ?ID)?|pubmed\.ncbi\.nlm\.nih\.gov)[ :/]{0,3}(\d{1,8})(?!\d)"
)
_ORCID_PATTERN = compile_lazily(r"(?<![\dX])\d{4}-\d{4}-\d{4}-\d{3}[\dX](?![\dX])")
_ISSN_PATTERN = compile_lazily(r"(?i)ISSN\D{0,12}(\d{4})[-–‐ ]?(\d{3}[\dX])(?!\d)")
_ISBN_PATTERN = compile_lazily(r"(?<![\d-])((?:97[89][-–‐ ]?)?(?:\d[-–‐ ]?){9}[\dXx])(?!\d)")

_OPENING_BRACKETS = {")": "(", "]": "[", ">": "<", "}": "{"}
_SENTENCE_PUNCTUATION = ".,;:!?'’›〉⟩"
_DOI_TERMINATOR_PATTERN = compile_lazily(
    r"[?&]\w+=|#\w|[.,;](?:epub|accessed|http|jsessionid)|\[[a-z]{3}"
    r"|[.,;]?(?:pubmed(?:central)?(?=pmc?id|\W*$|:)|pmc?id(?![a-z]))"
    # The view of an article in a publisher's URL.
    r"|(?:[/.](?:full(?:text|-text)?|abstract|e?pdf|meta|html|short|long|summary|references|figures"
    r"|suppinfo|epub|xml)(?:\+html)?)+\W*$"
)
_BIORXIV_VERSION_PATTERN = compile_lazily(r"(?<=\d{6})v\d{1,2}(?:\W.*)?$")
# Silverchair's sites append an article ID, and sometimes a title or a file name, to the DOI.
_SILVERCHAIR_PATH_SUFFIXES = ("article/doi/", "-abstract/doi/", "-pdf/doi/", "-standard/doi/")
_SILVERCHAIR_ID_PATTERN = compile_lazily(r"(?<=.{12})/\d{5,9}(?:/.*)?$")


def trim_url(url: str) -> str:
    """Strip trailing sentence punctuation and unbalanced brackets from `url`, a URL or DOI."""
    url = url.rstrip(_SENTENCE_PUNCTUATION)
    for _ in _OPENING_BRACKETS:
        closing_bracket = url[-1:]
        if closing_bracket not in _OPENING_BRACKETS or url.count(closing_bracket) <= url.count(
            _OPENING_BRACKETS[closing_bracket]
        ):
            break
        url = url[:-1].rstrip(_SENTENCE_PUNCTUATION)
    return url


def find_doi(text: str, start: int = 0) -> str | None:
    """Return the bare lower-case DOI in `text`, or None. Prefer one after index `start`."""
    match = DOI_PATTERN.search(text, start) or (DOI_PATTERN.search(text) if start else None)
    if match is None:
        return None
    doi = unquote(match[0]).lower().replace("–", "-").replace("‐", "-").replace("−", "-")
    if terminator := _DOI_TERMINATOR_PATTERN.search(doi):
        doi = doi[: terminator.start()]
    doi = trim_url(doi).rstrip("/")
    if doi.startswith("10.1101/"):
        doi = _BIORXIV_VERSION_PATTERN.sub("", doi)
    if text.endswith(_SILVERCHAIR_PATH_SUFFIXES, 0, match.start()):
        doi = _SILVERCHAIR_ID_PATTERN.sub("", doi)
    return doi if "/" in doi and doi.isprintable() else None


def find_url(text: str) -> str | None:
    """Return the URL in `text`, with "http://" added before a bare "www.", or None."""
    match = URL_PATTERN.search(text)
    if match is None:
        return None
    url = trim_url(match[0])
    if url[0] in "wW":
        return f"http://{url}" if url.count(".") > 1 else None
    return None if url.endswith("//") else url


def find_arxiv_id(text: str) -> str | None:
    """Return the arXiv ID in `text`, or None.

    It has no version or subject class: "2104.01234", "hep-th/9901001".
    """
    match = _ARXIV_ID_PATTERN.search(text)
    if match is None:
        return None
    return match[1] or f"{match[2].lower()}/{match[3]}"


def find_pmid(text: str) -> str | None:
    """Return the number after "PMID" or in a PubMed URL in `text`, or None."""
    match = _PMID_PATTERN.search(text)
    return match[1] if match else None


def find_orcid(text: str) -> str | None:
    """Return the bare ORCID in `text` that has a valid check digit, or None."""
    for orcid in _ORCID_PATTERN.findall(text.upper()):
        digits = _parse_digits(orcid)
        if sum(digit << exponent for exponent, digit in enumerate(reversed(digits))) % 11 == 1:
            return str(orcid)
    return None


def find_issn(text: str) -> str | None:
    """Return the number after "ISSN" in `text` that has a valid check digit, or None."""
    for head, tail in _ISSN_PATTERN.findall(text):
        if _has_valid_mod11_checksum(_parse_digits(head + tail)):
            return f"{head}-{tail.upper()}"
    return None


def find_isbn(text: str) -> str | None:
    """Return the ISBN in `text` that has a valid check digit, without hyphens, or None."""
    for raw_isbn in _ISBN_PATTERN.findall(text):
        digits = _parse_digits(raw_isbn)
        if len(digits) == 10:
            is_valid = _has_valid_mod11_checksum(digits)
        else:
            is_valid = (sum(digits) + 2 * sum(digits[1::2])) % 10 == 0
        if is_valid:
            return "".join("0123456789X"[digit] for digit in digits)
    return None


def _parse_digits(number: str) -> list[int]:
    return [
        10 if character in "Xx" else int(character) for character in number if character.isalnum()
    ]


def _has_valid_mod11_checksum(digits: list[int]) -> bool:
    return sum(weight * digit for weight, digit in enumerate(reversed(digits), 1)) % 11 == 0

"""Builds a paper's details and affiliations from metadata, without values that are private."""

import re
from collections.abc import Iterable
from ipaddress import ip_address
from urllib.parse import unquote, urlsplit

from msgspec.structs import replace

from refld.records.papers import PaperDetails
from refld.records.works import Affiliation, AgentName
from refld.text.email_addresses import remove_email_addresses
from refld.text.markup import strip_html_styling
from refld.text.patterns import compile_lazily

type OptionalTexts = Iterable[str | None]

_BLOCK_TAG_PATTERN = compile_lazily(
    r"(?i)</?(?:p|br|div|ul|ol|li|h\d|blockquote)(?: [^<>=]*=[^<>]*)? ?/?>"
)
_INLINE_TAG_PATTERN = compile_lazily(r"(?i)</?(?:a|font)(?: [^<>=]*=[^<>]*)?>")
_ACCESS_TERM_PATTERN = compile_lazily(
    r"(?i)info:eu-repo|/access_right/|/accessRights/|^(?:open|open.?access|public)$"
)
_ROR_ID_PATTERN = compile_lazily(r"(?:^|ror\.org/)(0[0-9a-hjkmnp-tv-z]{6}\d\d)\b")
_PRIVATE_HOST_PATTERN = compile_lazily(
    r"[^.]*|[\d.]+|.*\.(?:localhost|localdomain|local|internal|lan|home\.arpa)"
)
# Any other parameter may be a session ID, a signature or an access token.
_PUBLIC_QUERY_PATTERN = compile_lazily(
    r"(?:(?:sequence|isAllowed|download|article|context|type|id)=[\w.-]*&?)*"
)
_LANGUAGE_ALIASES = (
    "ar ara arabic,ca cat catalan,cs ces cze czech,da dan danish,de deu ger german deutsch,"
    "el ell gre greek,en eng english,es spa spanish español,fa fas per persian,fi fin finnish,"
    "fr fra fre french français,he heb hebrew,hi hin hindi,hr hrv croatian,hu hun hungarian,"
    "id ind indonesian,it ita italian,ja jpn japanese,ko kor korean,nb nob,nl nld dut dutch,"
    "no nor norwegian,pl pol polish,pt por portuguese português,ro ron rum romanian,"
    "ru rus russian,sv swe swedish,th tha thai,tr tur turkish,uk ukr ukrainian,"
    "vi vie vietnamese,zh zho chi chinese"
)


def build_paper_details(
    *,
    abstract: str | None = None,
    keywords: OptionalTexts = (),
    subjects: OptionalTexts = (),
    language: str | None = None,
    licenses: OptionalTexts = (),
    advisors: Iterable[AgentName] = (),
    full_text_urls: OptionalTexts = (),
) -> PaperDetails:
    """Return normalised details without e-mail addresses.

    A URL in `licenses` takes precedence over a statement. The first public one of
    `full_text_urls` is used.
    """
    license_texts = _clean_values(
        text for text in licenses if not _ACCESS_TERM_PATTERN.search(text or "")
    )
    return PaperDetails(
        abstract=re.sub(r"(?i)^abstract ?[:.—–] ?", "", _clean_value(abstract)) or None,
        keywords=split_keywords(keywords),
        subjects=_clean_values(subjects),
        language=parse_language_tag(language),
        license=select_public_url(license_texts)
        or next((text for text in license_texts if not re.match(r"\w+:/|/", text)), None),
        advisors=tuple(name for name in advisors if "@" not in name.full_name),
        full_text_url=select_public_url(full_text_urls),
    )


def _clean_value(text: str | None) -> str:
    plain_text = _INLINE_TAG_PATTERN.sub("", _BLOCK_TAG_PATTERN.sub(" ", text or ""))
    return remove_email_addresses(strip_html_styling(plain_text) or "")


def _clean_values(texts: OptionalTexts) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(_clean_value, texts))))


def split_keywords(texts: OptionalTexts) -> tuple[str, ...]:
    """Return the keywords in `texts`. Commas separate them only in a single list without ";"."""
    values = _clean_values(re.sub(r"\n", ";", text) for text in texts if text)
    strong_separator = r";|\|\|| [·•] "
    has_commas_only = len(values) == 1 and not re.search(strong_separator, values[0])
    separator = r",(?!\d)" if has_commas_only else strong_separator
    parts = (part.strip(" .,") for value in values for part in re.split(separator, value))
    return tuple(dict.fromkeys(filter(None, parts)))


def parse_language_tag(text: str | None) -> str | None:
    """Return the BCP 47 tag for `text` ("en_US", "ger", "French"), or None."""
    language, *subtags = re.split("[-_]", (text or "").strip().lower().partition("@")[0])
    aliases = (names.split() for names in _LANGUAGE_ALIASES.split(","))
    language = next((names[0] for names in aliases if language in names), language)
    if not re.fullmatch("[a-z]{2,3}", language) or language in ("und", "zxx", "mul", "mis"):
        return None
    scripts = [subtag.title() for subtag in subtags if re.fullmatch("[a-z]{4}", subtag)]
    regions = [subtag.upper() for subtag in subtags if re.fullmatch(r"[a-z]{2}|\d{3}", subtag)]
    return "-".join([language, *scripts[:1], *regions[:1]])


def select_public_url(texts: OptionalTexts) -> str | None:
    """Return the first of `texts` that is an HTTP URL without credentials or a private host."""
    return next((text for text in texts if text and _is_public_url(text)), None)


def _is_public_url(text: str) -> bool:
    if not re.fullmatch(r'(?i)https?://[^\s<>"\\;]+', text) or "@" in unquote(text):
        return False
    try:
        url = urlsplit(text)
        host = (url.hostname or "").rstrip(".")
        is_public_host = not _PRIVATE_HOST_PATTERN.fullmatch(host) or ip_address(host).is_global
    except ValueError:
        return False
    return is_public_host and not url.fragment and bool(_PUBLIC_QUERY_PATTERN.fullmatch(url.query))


def build_affiliation(
    text: str | None, institution: str | None = None, identifiers: OptionalTexts = ()
) -> tuple[Affiliation, ...]:
    """Return a tuple of one affiliation, or () if blank, with the ROR IDs in `identifiers`."""
    institution = _clean_value(institution).strip(" ,;") or None
    printed_text = _clean_value(text).strip(" ,;") or institution
    matches = (_ROR_ID_PATTERN.search(identifier or "") for identifier in identifiers)
    same_as = tuple(dict.fromkeys(f"https://ror.org/{match[1]}" for match in matches if match))
    return (Affiliation(printed_text, institution, same_as),) if printed_text else ()


def attach_affiliations(
    names: Iterable[AgentName], affiliations: Iterable[Affiliation]
) -> tuple[AgentName, ...]:
    """Return `names`, each with the distinct `affiliations`."""
    distinct_affiliations = tuple(dict.fromkeys(affiliations))
    return tuple(replace(name, affiliations=distinct_affiliations) for name in names)

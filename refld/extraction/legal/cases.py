"""Parses citations of court decisions: Bluebook, OSCOLA, European, German and French forms."""

import re

from refld.extraction.legal import elements as shared
from refld.extraction.legal.courts import (
    COURT_PATTERN,
    DECISION_PATTERN,
    GERMAN_COLLECTION_PATTERN,
    NEUTRAL_COURTS,
)
from refld.extraction.legal.elements import (
    ABBREVIATION,
    DATE,
    MASK,
    NUMBER_WORD,
    UPPERCASE,
    YEAR,
    Element,
    LegalCitation,
    define_element,
)
from refld.text.folding import fold_to_alphanumeric
from refld.text.gazetteers import load_gazetteer
from refld.text.patterns import compile_lazily

_MAX_NAME_LENGTH = 220  # characters
_MAX_POPULAR_NAME_WORD_COUNT = 8  # in a name without parties: "Slaughter-House Cases"
_PINPOINT_PAGES = r"(?:(?:,| &) (?:at |nn?\. ?)?\d+(?:[-–]\d+)?(?![\w/]| [A-Z])| nn?\. ?\d+)*"
_EU_NUMBER = r"[CTF] ?[-‑–] ?\d{1,4}/\d\d(?: (?:P|PPU|R)\b)?"
_PARTIES_PATTERN = compile_lazily(
    r" (?:vs?\.?|c[./]|contre|gegen|\./\.) (?:the |l[ae] )?[^\W\da-z]| v\.? (?:\d+|[a-z]+ ?)[A-Z]"
    r"|^(?:In re|Re|Ex parte|Ex p|(?:In the )?Matter of) "
)
_HEAD_PATTERN = compile_lazily(r"([^\d(\[]*+)(?!\(\d{4}\w?\)\W+[^\W\d]|\d{4}\w?[.:] |\[\d{1,3}\])")
_LEADING_COURT_PATTERN = compile_lazily(rf"(?:{COURT_PATTERN})(?!\w)")
_VERSUS_PATTERN = compile_lazily(r" (?:vs?\.?|c[./]|contre|gegen|\./\.) ")
# Commas and colons separate an author from a title, except in a company's name.
_TITLE_DELIMITER_PATTERN = compile_lazily(
    r"[:“”\"‘«„]|\(\d{4}\)|[a-z]{6}\. [A-Z]\w+ [a-z]"
    r"|, (?!(?:Inc|Ltd|LLC|L\.?L?\.?[PC]|Co|Corp|N\.?A|S\.?A|P\.?[AC]|Jr|et al|ex p\w*|Local)\b)"
)
_JOURNAL_PATTERN = compile_lazily(
    r"\b(?:Rev|REV|Review|Journal|L\.? ?[JQ]|J|LQR|MLR|CLJ|OJLS|ICLQ)\b"
)
_SOURCE_PATTERN = compile_lazily(r"\b(?:Press|Verlag|Journal|Review|Rev\.|eds?\.|Hrsg|vol\.)(?!\w)")
_FINAL_PERIOD_PATTERN = compile_lazily(
    r"(?:[^\W\dA-Z]{5}|\)|\b[A-Z][^\W\d]{0,4}[aeiouhy])(?<!Co)\.$"
)
_ECLI_YEAR_PATTERN = compile_lazily(rf":({YEAR}):")
_COMMENT_PATTERN = compile_lazily(
    r"(?:Anm|Bull|Rec|Lebon|JurisData|BeckRS|Az|Rs|GC|Rn)\b|[^(]*\)|.*\d{3}"
)


def is_reporter(name: str) -> bool:
    """Return whether `name` is the abbreviation of a series of law reports."""
    return fold_to_alphanumeric(name) in load_gazetteer("reporters")


def _has_reporter(match: re.Match[str]) -> bool:
    """An unlisted reporter is accepted directly after the names of the parties."""
    name = match["container"]
    if is_reporter(name):
        return True
    return not _JOURNAL_PATTERN.search(name) and _is_party_list(match.string[: match.start()])


def _is_party_list(text: str) -> bool:
    return (
        len(text) < _MAX_NAME_LENGTH
        and bool(_PARTIES_PATTERN.search(text))
        and not _TITLE_DELIMITER_PATTERN.search(text.rstrip(f" ,{MASK}"))
    )


_ELEMENT_TYPES = (
    shared.URL_ELEMENT,
    define_element(
        "identifier", r"\b(?P<ecli>(?:ECLI:[A-Z]{2}|EU|CE):[A-Z0-9]{1,7}:\d{4}:[\w.]*\w)"
    ),
    shared.BACK_REFERENCE_ELEMENT,
    define_element(
        "identifier",
        rf"(?P<number>\[?(?P<year>{YEAR})\]? (?P<court>[A-Z][A-Za-z]{{1,5}}(?: Civ| Crim| Admin)?)"
        r" \d{1,5})\b(?: \([A-Z][A-Za-z]{1,6}\))?",
        lambda match: match["court"].split()[0] in NEUTRAL_COURTS,
    ),
    define_element(  # "Case C-734/15", "Rs. 120/78"
        "identifier",
        r"(?:\b(?:(?:Joined |verb\. )?(?:Cases?|Rs\.|Rechtssache)|[Aa]ff(?:\.|aires?)(?: jointes)?"
        rf"|[Cc]ausa|[Aa]sunto) (?P<number>{_EU_NUMBER}|\d{{1,3}}/\d\d)"
        rf"|\b(?P<number_2>{_EU_NUMBER}))"
        r"(?![\d/])(?:(?:,| and| to| und| et| &) (?:[CT][-‑–])?\d+/\d\d(?: P\b)?)*",
    ),
    define_element(  # "[1932] AC 562", "(1992) 175 CLR 1"
        "report",
        rf"[\[(](?P<year>{YEAR})[\])],? (?:(?P<volume>\d{{1,4}}) )?(?P<container>{ABBREVIATION}"
        rf"(?: \([A-Z]\w*\))?)(?<! I)(?<! II)(?: \(\d\w\w?\))? (?P<page>(?:I{{1,2}} ?[-‑–] ?)?\d+)"
        rf"\b{_PINPOINT_PAGES}",
        _has_reporter,
    ),
    define_element(  # "[1991] ECR I-5357", "Slg. 1979, 649", "I.C.J. Reports 1986, p. 14"
        "report",
        rf"(?:\[?(?P<year>{YEAR})\]? (?P<container>ECR|E\.C\.R\.)|\b(?P<container_2>ECR|Slg\.|Rec\."
        rf"|I\.?C\.?J\.? Reports|AIR|BeckRS) (?P<year_2>{YEAR}),?(?: [pS]\.| SC)?)"
        rf" (?P<page>(?:I{{1,2}} ?[-‑–] ?)?\d+){_PINPOINT_PAGES}",
    ),
    define_element(
        "report",
        rf"\b(?P<container>{GERMAN_COLLECTION_PATTERN}) "
        rf"(?P<volume>\d{{1,3}}(?: [IV]+[ab]?(?= ))?),?"
        rf" (?:S\. )?(?P<page>\d+)(?: ?ff?\.)?(?: [(\[<][\d ,f.–-]+[)\]>])?{_PINPOINT_PAGES}",
    ),
    define_element(  # "ECHR 2005-XI", "Series A no 24"
        "report",
        rf"\b(?P<container>ECHR|CEDH|Reports) (?P<volume>(?P<year>{YEAR})[-‑–][IVX]+)\b"
        rf"|\b(?P<container_2>S[eé]ries? A),? {NUMBER_WORD}(?P<volume_2>\d+(?:-[A-Z])?)",
    ),
    define_element(  # "VI ZR 412/04", "1 BvR 209/83", "B 1 KR 12/05 R", "4 Ob 12/05x"
        "number",
        r"(?:\bAz\.?:? ?)?\b(?P<number>(?:B )?(?:[IVX]+[ab]?|\d{1,2}) [A-Z][A-Za-z]{0,4}"
        r"(?: \(\w+\))? \d{1,5}[/.]\d\d[a-z]?(?: R\b)?|\d[A-Z]_\d+/\d{4})(?!\d)",
    ),
    define_element(  # "5 U.S. (1 Cranch) 137, 177", "5 U.S. at 177"
        "report",
        rf"(?<![\w./-])(?P<volume>\d{{1,4}})(?: \(\d\))? (?P<container>{ABBREVIATION})"
        r"(?: \((?:\d+ )?[A-Z\d][\w. ]{1,9}\))?"
        rf"(?: (?P<page>\d+)\b| _+|,? at \*?\d+(?:[-–]\d+)?){_PINPOINT_PAGES}",
        _has_reporter,
    ),
    define_element(  # "App no 41872/09", "n° 11-18.904", "No. 1:19-cv-01234"
        "number",
        r"(?:\b(?i:app(?:l?\.|lications?)?|req(?:\.|uête)|pourvoi|case|docket|civ\.(?: a\.)?"
        rf"|civil action|beschwerde|décision) )?(?<![\w.])(?!(?<=\()No\.? \d\d?\)){NUMBER_WORD}"
        r"(?P<number>(?:[A-Z]{1,4}[ -]?)?\d[\w:./–-]*+(?<![.:])(?: (?:DC|QPC)\b)?"
        r"|\d[\d./-]*\d)(?! v\.? | of [A-Z])(?:(?:,| and| et) \d+/\d\d)*",
    ),
    define_element("number", r"(?<=[–-] )(?P<number>\d{3,5}/\d\d)\b"),  # "– 40660/08"
    define_element(  # "(9th Cir. 2005)", "(ECtHR, 12 March 2013)"
        "court and date",
        rf"\((?:(?P<court>(?!\d+ [A-Z][a-z]+ \d)[A-Z\d][^()\d]{{0,50}}?"
        rf"(?:\d+\w\w? [^()\d]+?)??),? )??"
        rf"(?:{DATE}|(?P<year_2>{YEAR}))\)",
    ),
    define_element("court", rf"(?:^|(?<=[,({MASK}] )|(?<=\())(?P<court>{COURT_PATTERN})(?!\w)"),
    define_element("date", rf"(?<![\w/])(?:{DECISION_PATTERN} ?|v\. ?|vom |du )?{DATE}"),
    define_element(  # "NJW 2006, 1234", "D. 2012, p. 1510"
        "journal",
        rf"(?:(?<=[,={MASK}] )|(?<=, in: ))(?P<container>[A-Z][\w.-]{{0,9}}(?: [A-Z][\w.]{{0,6}})?)"
        rf" (?P<year>{YEAR})[,.] ?(?:[Sp]\. )?(?P<page>\d+)(?: ?ff?\.)?(?: \([\d ,f.]+\))?"
        rf"{_PINPOINT_PAGES}",
    ),
    shared.PINPOINT_ELEMENT,
    define_element("other", rf"(?<={MASK} )\((?P<court>[A-Z]{{2,5}}|Ch|Fam|Comm|Admin)\)"),
    define_element("other", rf"(?:^|(?<=[,{MASK}] ))(?:{DECISION_PATTERN})(?=[ ,])|\[GC\]"),
    shared.YEAR_ELEMENT,
)
_DECISIVE_ELEMENTS = frozenset({"identifier", "report"})
_COURT_DETAILS = _DECISIVE_ELEMENTS | {"number", "date", "journal", "back reference"}


def parse_case(text: str) -> LegalCitation | None:
    """Return the decision that `text` cites, or None if it cites none or only mentions one."""
    if not _may_be_case(text):
        return None
    elements, masked_text = shared.find_elements(text, _ELEMENT_TYPES)
    if not elements:
        return None
    gaps = shared.find_gaps(masked_text)
    has_leading_name = bool(gaps) and gaps[0][0] < elements[0].start
    if has_leading_name:
        name = gaps[0]
        if not _is_named_case(text[slice(*name)], elements, masked_text[elements[0].start :]):
            return None
    elif not _is_unnamed_case(elements, gaps, text):
        return None
    offsets = shared.collect_offsets(elements)
    if re.fullmatch(YEAR, text[slice(*offsets.get("volume", (0, 0)))]) and "year" not in offsets:
        offsets["year"] = offsets.pop("volume")  # "1932 SC (HL) 31"
    names = gaps[:1] if has_leading_name else [gap for gap in gaps if _is_name(text, *gap)]
    if names:
        start, end = next((gap for gap in names if _is_party_list(text[slice(*gap)])), names[0])
        # A final period belongs to the name only after an abbreviation: "Acme Co., 5 U.S. 1".
        offsets["title"] = start, end - bool(_FINAL_PERIOD_PATTERN.search(text, start, end))
    ecli_year = _ECLI_YEAR_PATTERN.search(text, *offsets.get("ecli", (0, 0)))
    return shared.build_citation(
        text, "legal-case", offsets, int(ecli_year[1]) if ecli_year else None
    )


def _may_be_case(text: str) -> bool:
    """Return whether `text` names parties, or starts with a court or with no author."""
    head = _HEAD_PATTERN.match(text)
    return bool(
        (head and not _TITLE_DELIMITER_PATTERN.search(head[1].rstrip(", ")))
        or _LEADING_COURT_PATTERN.match(text)
        or "ECLI:" in text
        or "EU:" in text
        or _PARTIES_PATTERN.search(text)
    )


def _is_named_case(name: str, elements: list[Element], remainder: str) -> bool:
    """Return whether `name`, which `elements` follow, is a case's and not an author's."""
    element_names = {element.name for element in elements}
    has_other_source = bool(_SOURCE_PATTERN.search(remainder.partition("(")[0]))
    if len(name) > _MAX_NAME_LENGTH or name.count("(") > name.count(")") or has_other_source:
        return False
    is_decisive = not element_names.isdisjoint(_DECISIVE_ELEMENTS)
    if _is_party_list(name):
        # Without a report or a number, nothing else may follow: "Roe v. Wade (1973)".
        return (
            is_decisive
            or not element_names.isdisjoint(("number", "court"))
            or not any(map(str.isalpha, remainder))
        )
    if elements[0].name in _DECISIVE_ELEMENTS or (is_decisive and elements[0].name == "number"):
        if _VERSUS_PATTERN.search(name):
            return not re.search(r"[:“\"‘]", name)
        # In a title, the sentence continues after the report.
        continuation = remainder.lstrip(f"{MASK}) ")[:1]
        return not _TITLE_DELIMITER_PATTERN.search(name) and not continuation.islower()
    # "Military Activities (Nicaragua v. United States), Merits, I.C.J. Reports 1986, p. 14"
    return is_decisive and bool(re.search(r"\([^()]+ v\.? [^()]+\)", name))


def _is_unnamed_case(elements: list[Element], gaps: list[tuple[int, int]], text: str) -> bool:
    """Return whether `elements`, one of which starts `text`, identify a decision."""
    first, *others = elements
    if any(_SOURCE_PATTERN.search(text, *gap) for gap in gaps):
        return False
    if first.name in _DECISIVE_ELEMENTS:
        return True
    if first.name != "court":
        return first.name != "year" and any(other.name in _DECISIVE_ELEMENTS for other in others)
    detail = next((other for other in others if other.name in _COURT_DETAILS), None)
    return detail is not None and all(
        end - start < 20 or _is_party_list(text[start:end])
        for start, end in gaps
        if start < detail.start
    )


def _is_name(text: str, start: int, end: int) -> bool:
    """Return whether the gap from `start` to `end`, after a court or a number, names the case."""
    name = text[start:end]
    if not re.match(UPPERCASE, name):
        return False
    return _is_party_list(name) or (
        name.count(" ") < _MAX_POPULAR_NAME_WORD_COUNT and not _COMMENT_PATTERN.match(name)
    )

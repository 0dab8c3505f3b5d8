"""Parses citations of acts, codes, constitutions, regulations and treaties."""

import re

from refld.extraction.legal import elements as shared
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

_MAX_TITLE_LENGTH = 500  # characters
_CENTURY_PIVOT = 50  # "93/13/EEC" is of 1993
_SECTION = r"§§? ?\d[\w.:–-]*(?<![.:])"
_COMMUNITY = r"(?:E[UCG]|EEC|EWG|UE|CEE?|Euratom|JHA|CFSP|GASP)"
_EU_ACT = (
    r"(?:(?:Council|Commission|European|Parliament|and|Implementing|Delegated|Framework|EU|EC) )*"
    r"(?:Directive|Regulation|Decision|Richtlinie|RL|(?:Durchführungsv|V)erordnung|VO|Règlement"
    r"|Direttiva|Regolamento|Directiva|Reglamento|Richtlijn|Verordening)"
)
_NATIONAL_ACT = (
    r"(?:Loi(?: organique| constitutionnelle)?|L\.|Décret(?:-loi)?|Ordonnance|Arrêté|Legge"
    r"|D\. ?[Ll]gs\.?|D\.P\.R\.|Decreto(?:[ -](?i:legislativo|legge|ley|lei))?|Ley(?: Orgánica)?"
    r"|Real Decreto(?:[ -](?i:ley|legislativo))?|Lei(?: Complementar)?|Law|Act|Decree)"
)
_CODE = (
    r"(?:[A-ZÄÖÜ][A-Za-zäöü]{0,9}[A-Z](?:-[A-Z]{2,3})?(?: [IVX]+\b)?"
    r"|C\. ?(?:civ|pén|com|trav|consom)\."
    r"|c\.[cp]\.(?:[cp]\.)?|Cost\.|[A-Z]\w+gesetz(?:buch|es)?"
    r"|[Cc]od(?:e|ice) (?:civile?|pénal|penale|d[eu]s? [\w' ’]{3,40}\w))"
)
_ENGLISH_TITLE_PATTERN = compile_lazily(
    r"(?:(?:[A-Z(][\w’'.&()-]*|of|and|the|for|on|to|in|at|from|with|against|etc\.?|\d\)),? )*?"
    r"(?:Act|Regulations|Order|Rules|Measure|Ordinance|Code|Constitution)(?: \([A-Z][\w. ]+\))?"
    rf"(?:(?:,| of)? (?P<year>{YEAR}))?"
)
_TREATY_PATTERN = compile_lazily(
    r"[^,:“\"‘]*\b(?:Treaty|Convention|Charter|Covenant|Protocol|Agreement|Statute)\b"
)
_GERMAN_TITLE_PATTERN = compile_lazily(
    r"(?:\w+ ){0,2}\w*(?:[Gg]esetz(?:buch)?|[Oo]rdnung|[Vv]ertrag)\b(?!.*\b(?:Aufl|Hrsg|Kommentar))"
)
_AUTHOR_PATTERN = compile_lazily(r"[^,]*, (?:The |An? |[A-Z]\.)|[^“\"‘]*[“\"‘]|.*\(\d{4}\)")
# "Roe, J.", "J. Roe,", "Roe JA," or "Roe, Jane (2004)"
_LEADING_AUTHOR_PATTERN = compile_lazily(
    r"[^\W\d]+(?:, [A-Z]\.| [A-Z]{1,2},|, [^\W\d]+ ?[(/:])|(?:[A-Z]\. ?)+[A-Z][a-z]+,"
)
_SHORT_TITLE_PATTERN = compile_lazily(
    r"\(([A-Z][\w -]+(?:Regulation|Directive|Act|[Vv]erordnung|[Rr]ichtlinie))\)"
)
_SOURCE_PATTERN = compile_lazily(
    r"\b(?:Press|Verlag|Journal(?<!Official Journal)(?! off)|Rev\.|Hrsg)"
)
_ACT_YEAR_PATTERN = compile_lazily(
    rf"(?<![\d/]){NUMBER_WORD}\d+/(\d\d|{YEAR})(?![\d/])|\b(\d\d|{YEAR})[/-]\d+|/({YEAR})"
)


def _has_statute_book(match: re.Match[str]) -> bool:
    return fold_to_alphanumeric(match["container"]) in load_gazetteer("statute-books")


_ELEMENT_TYPES = (
    shared.URL_ELEMENT,
    shared.BACK_REFERENCE_ELEMENT,
    define_element(  # "42 U.S.C. § 4332"
        "source",
        rf"\b(?P<volume>\d{{1,3}}) (?P<container>{ABBREVIATION})"
        rf" (?P<number>{_SECTION}|(?:pt\.|[Pp]art) \d+|(?<=[CR]\. )\d[\d.]*\b)"
        rf"(?:\(\w+\))*(?: et seq\.)?",
        _has_statute_book,
    ),
    define_element(  # "124 Stat. 119", "85 Fed. Reg. 12,345", "1155 U.N.T.S. 331"
        "source",
        rf"\b(?P<volume>\d{{1,4}}) (?P<container>{ABBREVIATION}) (?P<page>\d+(?:,\d{{3}})?)\b",
        _has_statute_book,
    ),
    define_element(  # "U.S. Const. amend. V", "Fed. R. Civ. P. 12"
        "code",
        r"^(?P<title>(?:[A-Z][A-Za-z.]* ){1,2}(?i:const\.)(?= (?:art|amend|pmbl))"
        r"|(?i:fed\. r\. (?:(?:civ|crim|app|bankr)\. p|evid)\.)(?= \d))",
    ),
    define_element(  # "Cal. Penal Code § 187"
        "source",
        rf"(?:^|(?<=, ))(?P<container>{ABBREVIATION}(?:,? (?:tit"
        rf"|ch)\. \d+\w?,)?) (?P<number>{_SECTION})",
        lambda match: bool(
            re.search(r"\.(?i:.*\b(?:code|stat|laws?|ann)\b)|U\.C\.C", match["container"])
        ),
    ),
    define_element(
        "source",
        r"\b(?P<number>(?:Pub(?:\.|lic) ?L(?:\.|aw)?|P\.L\.) (?:No\.? )?\d+[-–]\d+"
        r"|Exec(?:\.|utive) Order (?:No\. )?\d[\d,]*\d|S\.?S?I\.? \d{4}(?:/|,? No\.? )\d+"
        r"|(?:H\.R\.|S\.)(?: Res\.)? \d+, \d+\w\w? Cong\."
        rf"|R?\.?S\.?[COAQ]\.? (?P<year>{YEAR}), c\.? [\w.-]*\w)",
    ),
    define_element(  # "[1993] OJ L95/29", "ABl. L 119 vom 4.5.2016, S. 1"
        "source",
        rf"(?:\[?(?P<year>{YEAR})\]? )?\b(?P<container>OJ|O\.J\.|ABl\."
        rf"(?: E[UG])?|JO(?:UE|CE)?|GU(?:UE)?)"
        rf" (?:{YEAR},? )?(?:{NUMBER_WORD})?\(?(?P<volume>[LC] ?\d+)\)?"
        r"(?:(?:,| vom| du| of) [\d.]{8,10})?(?:(?:/| |, (?:pp?\.? "
        r"|S\. )?)(?P<page>\d+)\b(?!\.\d))?",
    ),
    define_element(  # "BGBl. I S. 2954"
        "source",
        rf"\b(?P<container>(?:[BR]GBl|GVBl)\.?(?: I+\b)?)(?:,? (?P<year>{YEAR})(?=,? [IS]|, \d))?"
        r"(?: I+\b)?,? (?:S\. ?|Nr\. ?)?(?P<page>\d+)",
    ),
    define_element("gazette", r"\b(?P<container>JORF|J\.O\.|JO|BOE|G\.U\.)(?!\w).*"),
    define_element(
        "act",
        rf"(?:^|(?<=, )|(?<=of )|(?<=der )){_EU_ACT} (?P<number>\({_COMMUNITY}(?:, \w+)?\) "
        rf"(?:{NUMBER_WORD})?\d+/\d+|(?:{NUMBER_WORD})?\d+/\d+(?:/{_COMMUNITY})?)",
    ),
    define_element(  # "Loi n° 78-17", "Legge 7 agosto 1990, n. 241", "Ley 39/2015"
        "act",
        rf"^{_NATIONAL_ACT} (?:(?:(?:du |del )?{DATE},? )?{NUMBER_WORD}(?P<number>\d[\d./-]*\d|\d)"
        rf"|(?P<number_2>\d+/{YEAR})|du (?=\d))",
    ),
    define_element(  # "§ 823 Abs. 1 BGB", "art. 1240 C. civ.", "Code civil, art. 1240"
        "code",
        rf"^(?:§|(?i:art))[^A-Z]*?(?:(?:Abs|S|Satz|Nr|Alt|Hs|L|R|[IV]+)\b[^A-Z]*?)*?"
        rf" (?P<title>{_CODE})"
        rf"(?=\W*$)|^(?P<title_2>{_CODE}),? (?=(?:§|(?i:art))[^,]*$)",
    ),
    shared.DATE_ELEMENT,
    define_element(
        "other",
        rf"\((?:West|McKinney|LexisNexis|Supp\.) [^()]*?(?P<year>{YEAR})\)"
        r"|\((?:Cth|NSW|Vic|Qld|WA|SA|UK|NZ|Scot|c\.? ?\d+|(?:as )?(?:amended|codified)[^()]*)\)"
        r"|, c\.? ?\d+\b|\((?:adopted|opened|signed|entered)[^()]*\)",
    ),
    shared.PINPOINT_ELEMENT,
    define_element("year", rf"\((?P<year>{YEAR})\)"),
)


def parse_legislation(text: str) -> LegalCitation | None:
    """Return the legislation that `text` cites, or None if it cites none or only mentions some."""
    if _LEADING_AUTHOR_PATTERN.match(text):
        return None
    elements, masked_text = shared.find_elements(text, _ELEMENT_TYPES)
    if _SOURCE_PATTERN.search(masked_text):
        return None
    gaps = shared.find_gaps(masked_text)
    offsets = shared.collect_offsets(elements)
    main = next((item for item in elements if item.name in ("act", "code", "source")), None)
    if main and not any(start < main.start and end - start > 3 for start, end in gaps):
        if main.name == "act":
            offsets["title"] = _find_act_title(text, main, elements)
        return shared.build_citation(text, "legislation", offsets, _find_act_year(text, main))
    if not gaps:
        return None
    start, end = gaps[0]
    start += len(prefix[0]) if (prefix := re.match("of the |of ", text[start:end])) else 0
    title = text[start:end].removesuffix(".").removesuffix(" vom")
    if len(title) > _MAX_TITLE_LENGTH or _AUTHOR_PATTERN.match(title):
        return None
    english_title = _ENGLISH_TITLE_PATTERN.fullmatch(title)
    is_title: object
    if main:
        is_title = (
            english_title or _TREATY_PATTERN.match(title) or _GERMAN_TITLE_PATTERN.match(title)
        )
        is_title = is_title or (main.name == "act" and "," not in title)
    else:
        # "Human Rights Act 1998, s 3(1)". Other titles end in "Order" or "Code" too.
        extra_words = masked_text[end:].replace(MASK, " ").split()
        has_provision = any(element.name == "pinpoint" for element in elements)
        is_title = not any(word.strip("().,:").isalpha() for word in extra_words) and (
            (english_title and (english_title["year"] or title.endswith(" Act")))
            or (_TREATY_PATTERN.match(title) and has_provision and re.search(r"\b[Aa]rt", text))
            or (_GERMAN_TITLE_PATTERN.match(title) and text.startswith(" vom ", start + len(title)))
        )
    if not is_title or not re.match(UPPERCASE, title):
        return None
    offsets["title"] = start, start + len(title)
    if english_title and english_title["year"] and "date" not in offsets:
        offsets["year"] = start + english_title.start("year"), start + english_title.end("year")
    elif "year" not in offsets and (adoption := re.search(DATE, text)):
        offsets |= {field: adoption.span(field) for field in ("date", "year")}
    return shared.build_citation(text, "legislation", offsets, main and _find_act_year(text, main))


def _find_act_title(text: str, act: Element, elements: list[Element]) -> tuple[int, int]:
    """Return the offsets of the short title in brackets, or else of the whole official title."""
    ends = (
        element.start
        for element in elements
        if element.start >= act.end and element.name not in ("date", "act")
    )
    end = next(ends, len(text))
    if short_title := _SHORT_TITLE_PATTERN.search(text, act.end):
        return short_title.span(1)
    return act.start, act.start + len(text[act.start : end].rstrip(" ,.;(["))


def _find_act_year(text: str, act: Element) -> int | None:
    """Return the year in the number of `act`: "2016/679", "No 44/2001", "93/13/EEC"."""
    start, end = act.offsets.get("number", (0, 0))
    match = _ACT_YEAR_PATTERN.search(text[start:end]) if act.name == "act" else None
    if match is None:
        return None
    long_years = re.findall(rf"\b{YEAR}\b", match[0])
    year = int(match[1] or (long_years[0] if long_years else match[2]))
    return year if year > 100 else year + (1900 if year > _CENTURY_PIVOT else 2000)

"""Recognises cases, legislation, patents and standards, whose citations follow fixed forms.

Each parser is imported and run only for a text with one of its cues, so other references cost a
word lookup and one search.
"""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from msgspec.structs import replace

from refld.extraction.normalisation import build_work
from refld.records.references import Span
from refld.records.works import Work
from refld.text.patterns import build_word_set, compile_lazily

if TYPE_CHECKING:
    from refld.extraction.legal.elements import LegalCitation

_MAX_TEXT_LENGTH = 1_200
_MAX_BARE_REPORT_WORD_COUNT = 10  # "412 F.3d 1088 (9th Cir. 2005)"
_CUES = {
    "case": """
        v vs c c/ ./. Re re parte I.C.J Case Cases Rs Urt Urteil Beschl Beschluss BVerfG BVerwG BGH
        BAG BSG BFH BPatG BayObLG BayVerfGH BayVGH OGH VfGH VwGH BGer OLG OVG VGH LAG ArbG LSG
        BVerfGE BVerfGK BVerwGE BGHZ BGHSt BAGE BSGE BFHE RGZ RGSt BGE ATF EuGH EuG EGMR CJEU ECJ
        CJUE CJCE TJUE CGUE ECtHR ECHR CEDH TEDH EDH Slg Cass cassation plén const confl CAA TGI
        Cassazione Raad
    """,
    "legislation": """
        Act Regulations Order Rules Measure Ordinance Const CONST Fed FED Directive Regulation
        Decision Richtlinie RL Verordnung VO Règlement Direttiva Regolamento Directiva Reglamento
        Richtlijn Verordening Loi Décret Ordonnance Arrêté Legge D.lgs D.Lgs Decreto Ley Lei Decree
        Art art Article Artikel BGBl RGBl GVBl vom OJ O.J Stat U.S.C C.F.R CFR USC U.N.T.S UNTS Pub
        RSC RSO SI Code
    """,
    "patent": """
        Patent patent PATENT Patente Pat Brevet brevet Brevetto Patentschrift Offenlegungsschrift
        Патент патент Пат US EP WO DE
    """,
    "standard": """
        ISO IEC ISO/IEC ISO/TS ISO/TR ISO/IEC/IEEE Std Standard ANSI ANSI/NISO ANSI/IEEE ANSI/ASHRAE
        ASTM ASME DIN EN BS NF UNE UNI ÖNORM VDI SAE NFPA JIS AS/NZS CSA ETSI 3GPP FIPS NBR GB GB/T
        GOST ГОСТ ITU-T ITU-R
    """,
}
# These words are initials or usual in other references, unless the text starts with them.
_LEADING_CUES = build_word_set("""
    RG KG LG AG VG SG FG CE C.E CA TA TJ HR Civ Com Soc Crim Conseil Cour Corte Tribunal Trib Cons
""")
_ACT_PREFIXES = ("L. n", "Law No", "D. lgs", "D.P.R")
# These are separate patterns, because a search skips fastest to a literal.
_REPORT_AFTER_COMMA_PATTERN = compile_lazily(  # ", 88 Colum.", "2004, 12 (14)"
    r", (?=[\dS])(?:\d{1,4} [A-Z]|(?<=[\d)], )(?:S\. )?\d+(?: ?ff?\.)?"
    r"(?:, \d+(?: ?ff?)?| \((?!\d{4}\))\d+[ f.]*\))\.?$)"
)
_REPORT_AFTER_YEAR_PATTERN = compile_lazily(
    r"\) (?<=\d\d\) )\d+(?:\(\d+\))? [A-Z]"
)  # "(2003) 66 MLR"
_REPORT_AFTER_MARK_PATTERN = compile_lazily(  # "Why? 88 Colum.", "[1932] AC"
    r"[\]?”] (?:(?<!\] )\d{1,4} [A-Z]|(?<=\d\d\] )[A-Z\d])"
)
_PATENT_CUE_PATTERN = compile_lazily(r"[SPONE](?<=US|EP|WO|CN|DE|JP)\d{4}")
_SIGNAL_PATTERN = compile_lazily(
    r"(?:(?:\d{1,3}[.)]|\[\d{1,3}\]) (?=[^\W\d]))?"  # the number of a pasted entry
    r"(?:(?:(?i:see(?: also| generally)?|but see|cfr?\.|accord|compare|e\.g\.|vgl\.|siehe(?: auch)?"
    r"|voir(?: aussi)?),? )+(?!v\.? ))?"
)


@cache
def _build_cue_index() -> dict[str, str]:
    """Return the parser's name for each cue word, with the punctuation that may surround it."""
    return {
        f"{prefix}{word}{suffix}": name
        for name, words in _CUES.items()
        for word in words.split()
        for prefix in ("", "(")
        for suffix in ("", ".", ",", ".,", ":", ")")
    }


def parse_legal_citation(text: str, spans: Sequence[Span]) -> LegalCitation | None:
    """Return the work and the corrected `spans` if `text` has a legal form, or else None."""
    words = text.split()
    if not words or len(text) > _MAX_TEXT_LENGTH:
        return None
    cue_index = _build_cue_index()
    cues = {cue_index[word] for word in cue_index.keys() & words}
    if (
        _REPORT_AFTER_COMMA_PATTERN.search(text)
        or _REPORT_AFTER_YEAR_PATTERN.search(text)
        or (("]" in text or "?" in text or "”" in text) and _REPORT_AFTER_MARK_PATTERN.search(text))
    ):
        cues.add("report")
    if _PATENT_CUE_PATTERN.search(text):
        cues.add("patent")
    if "§" in text or text.startswith(_ACT_PREFIXES):
        cues.add("legislation")
    is_bare_report = words[0].isdigit() and len(words) <= _MAX_BARE_REPORT_WORD_COUNT
    if is_bare_report or words[0].rstrip(".,") in _LEADING_CUES or "EU:" in text or "ECLI" in text:
        cues.add("case")
    return _run_parsers(text, spans, cues) if cues else None


def build_relabelled_work(text: str, spans: Sequence[Span]) -> Work:
    """Return the work for a curator's `spans`, with the type and numbers of a legal form in `text`.

    Spans with an author overrule a case or an act.
    """
    work, citation = build_work(text, spans), parse_legal_citation(text, spans)
    legal = citation.work if citation else Work()
    if legal.type not in ("patent", "standard") and (
        work.authors or legal.type not in ("legal-case", "legislation")
    ):
        return work
    return replace(
        work,
        type=legal.type,
        number=legal.number,
        ecli=legal.ecli,
        court=work.organization if legal.type == "legal-case" else None,
        organization=None if legal.type == "legal-case" else work.organization,
        container=legal.container
        if work.container == (legal.container or "").removesuffix(".")
        else work.container,
    )


def _run_parsers(text: str, spans: Sequence[Span], cues: set[str]) -> LegalCitation | None:
    citation = None
    if not cues.isdisjoint(("case", "report", "legislation")):
        citation = _parse_legal_source(text, cues)
    if citation is None and "report" in cues:
        from refld.extraction.legal.law_reviews import parse_law_review_article

        citation = parse_law_review_article(text, spans)
    if citation is None and not cues.isdisjoint(("patent", "standard")):
        from refld.extraction.legal.technical import parse_patent, parse_standard

        citation = parse_patent(text, spans) or parse_standard(text, spans)
    return citation


def _parse_legal_source(text: str, cues: set[str]) -> LegalCitation | None:
    """Return the case or the legislation that `text` cites, after any signal such as "See"."""
    offset = signal.end() if (signal := _SIGNAL_PATTERN.match(text)) else 0
    text, citation = text[offset:], None
    if not cues.isdisjoint(("case", "report")) and not text.startswith(("§", "Art.", "art.")):
        from refld.extraction.legal.cases import parse_case

        citation = parse_case(text)
    if citation is None and "legislation" in cues:
        from refld.extraction.legal.legislation import parse_legislation

        citation = parse_legislation(text)
    if citation is None:
        return None
    spans = (Span(span.start + offset, span.end + offset, span.label) for span in citation.spans)
    return citation._replace(spans=tuple(spans))

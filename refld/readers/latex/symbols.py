"""The text of standard LaTeX commands."""

import unicodedata

ACCENTS = dict(
    zip(
        "`'^~=u.\"rHvdckbt",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0328\u0331\u0361",
        strict=True,
    )
)
_NAMED_SYMBOLS = (
    "ss ß o ø O Ø l ł L Ł ae æ AE Æ oe œ OE Œ aa å AA Å i ı j ȷ dj đ DJ Đ th þ dh ð S § P ¶ "
    "dots … ldots … textellipsis … textendash – textemdash — textquotesingle ' textquoteright ’ "
    'textquoteleft ‘ textquotedblleft “ textquotedblright ” textquotedbl " guillemotleft « '
    "guillemotright » glqq „ grqq “ textasciitilde ~ textunderscore _ textbackslash \\ textbar | "
    "textless < textgreater > slash / textregistered ® texttrademark ™ copyright © textdegree ° "
    "pounds £ euro € times × pm ± sim ~ approx ≈ le ≤ leq ≤ ge ≥ geq ≥ to → rightarrow → infty ∞ "
    "cdot · in ∈ ell ℓ prime ′ TeX TeX LaTeX LaTeX BibTeX BibTeX lbrack [ rbrack ] "
    "bibrangedash – bibinitperiod . bibinithyphendelim .- doibase https://doi.org/ "
    "& & % % $ $ # # _ _ { { } }"
)
_SPACE_COMMANDS = (
    *(" ", "\n", "\t", ",", ";", ":", "space", "quad", "qquad", "enspace", "thinspace", "hfill"),
    *("newblock", "newline", "linebreak", "nobreakspace", "addspace", "bibinitdelim"),
    *(f"bibnamedelim{letter}" for letter in "abcdi"),
)
TEXT_BY_COMMAND = {
    **dict(zip(_NAMED_SYMBOLS.split()[::2], _NAMED_SYMBOLS.split()[1::2], strict=True)),
    **dict.fromkeys(_SPACE_COMMANDS, " "),
    **dict.fromkeys(("showISBNx", "showISBNxiii"), " ISBN "),
    **dict.fromkeys(("relax", "protect", "unskip", "urlprefix", "BibitemOpen"), ""),
    "showISSN": " ISSN ",
    "doi": " doi:",
    "bysame": "———",
    "etal": "et al.",
}
# The number of leading arguments to skip per command. Further arguments are rendered as text.
IGNORED_ARGUMENT_COUNTS = {
    name: count
    for count, names in {
        1: "label ref eqref autoref cref Cref pageref vspace hspace includegraphics "
        "documentclass usepackage RequirePackage bibliographystyle addbibresource nocite "
        "color textcolor colorbox thanks Thanks index pagestyle thispagestyle hypersetup "
        "graphicspath citestyle setcitestyle BibitemShut bibfield href@noop "
        "BIBforeignlanguage foreignlanguage selectlanguage hyphenation phantom scalebox "
        "rotatebox raisebox parbox cline cmidrule date email affiliation affil institute "
        "address inst orcidID orcid orcidlink IEEEauthorblockA IEEEauthorrefmark "
        "IEEEmembership authornote keywords ccsdesc Description todo fnref corref tnoteref "
        "newcounter showCODEN showLCCN noopsort bibAnnoteFile MR captionsetup shortauthors "
        "titlerunning authorrunning rowcolor cellcolor",
        2: "setlength addtolength setcounter addtocounter multicolumn multirow resizebox rule "
        "fontsize newtheorem markboth bibAnnote numberwithin",
        3: "newenvironment renewenvironment definecolor addcontentsline",
    }.items()
    for name in names.split()
}
# What packages and classes define for their .bbl: apacite, and the astronomers' journals.
STYLE_MACROS = r"""
\def\APACinsertmetastar#1{}\def\PrintBackRefs#1{}\def\BBA{\&}\def\BCBL{,}\def\BCBT{,}
\def\BPBI{. }\def\BHBI{.-}\def\BOthers#1{et al.}\def\BIn{In}\def\BED{Ed.}\def\BEDS{Eds.}
\def\BPG{p.}\def\BPGS{pp.}\def\BVOL{Vol.}\def\BEd{ed.}\def\APACrefYear#1{(#1)}
\def\APACrefYearMonthDay#1#2#3{(#1)}\def\APACrefatitle#1#2{#2}\def\APACrefbtitle#1#2{#2}
\def\APACjournalVolNumPages#1#2#3#4{#1, #2(#3), #4}\def\APACaddressPublisher#1#2{#1: #2}
\def\apj{ApJ}\def\apjl{ApJL}\def\apjs{ApJS}\def\aj{AJ}\def\mnras{MNRAS}\def\aap{A\&A}
\def\araa{ARA\&A}\def\pasp{PASP}\def\pasj{PASJ}\def\nat{Nature}\def\prd{Phys. Rev. D}
\def\prl{Phys. Rev. Lett.}\def\jcap{JCAP}\def\icarus{Icarus}\def\physrep{Phys. Rep.}
"""
_LIGATURES = (("---", "—"), ("--", "–"), ("``", "“"), ("''", "”"), ("`", "‘"))


def get_greek_letter(name: str) -> str:
    """Return the Greek letter for the command `name`, such as "alpha", or ""."""
    case = "CAPITAL" if name[:1].isupper() else "SMALL"
    letter = name.removeprefix("text").removeprefix("var").upper().replace("LAMBDA", "LAMDA")
    try:
        return unicodedata.lookup(f"GREEK {case} LETTER {letter}")
    except KeyError:
        return ""


def apply_accent(text: str, accent: str) -> str:
    """Return `text` with the accent command `accent` applied to its first letter."""
    if not text:
        return accent if accent in "~^" else ""
    base = text[0].replace("ı", "i").replace("ȷ", "j")
    return unicodedata.normalize("NFC", base + ACCENTS[accent] + text[1:])


def apply_ligatures(text: str) -> str:
    """Replace TeX's dash and quotation mark ligatures in `text` with their characters."""
    for sequence, character in _LIGATURES:
        text = text.replace(sequence, character)
    return text

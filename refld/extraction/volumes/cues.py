"""Recognises the parts of a paper's header, and of a volume's front matter, in lines of text."""

import re

from refld.text.folding import fold_case, fold_text
from refld.text.gazetteers import load_gazetteer
from refld.text.patterns import compile_lazily
from refld.text.prose import is_prose

# A pattern that starts with "\n" is tried at each line, and one with "^" at each character.
_ABSTRACT_PATTERN = re.compile(
    r"\n[ \t\[［【]*+(?=[AIKMPRSZ]|[^\0-\x7f])"  # the first letter rejects most lines
    r"(?i:a ?b ?s ?t ?r ?a ?c ?t|key[ -]?words?|index terms"
    r"|r[eé]sum[eé]n?|resumo|zusammenfassung|kurzfassung|riassunto|samenvatting|streszczenie"
    r"|özet|mots[ -]cl[eé]f?s"
    r"|palabras claves?|palavras-chave|schl(?:üssel|ag)wörter|аннотация|ключевые слова"
    r"|摘\s*要|关键词|概\s*要|あらまし|요\s*약|초\s*록)"
    r"(?:[ \t]*(?:$|[-.:：–—\]］】])|[ \t]+[^a-z\s])",
    re.MULTILINE,
)
_INTRODUCTION_PATTERN = re.compile(
    r"\n(?:[1I]\W{0,3})?(?:Introdu\w+|INTRODU\w+|Background|Summary|Einleitung|Введение)\W*$",
    re.MULTILINE,
)
# A substring test is several times faster than a search for alternatives.
_PATTERNS_BY_SUBSTRING = {
    "@": re.compile(r"@(?<=\S@)\w"),
    **{word: compile_lazily(rf"\b{word}s?\b") for word in ("Inc", "Ltd", "GmbH", "Lab")},
}
_INSTITUTION_KEYWORDS = (
    *("universi", "universe", "institut", "department", "departamento", "laborato", "college"),
    *("school of", "faculty", "academy", "equipe", "équipe", "recherche", "hospital", "center for"),
    *("centre for", "hochschule", "университет", "институт", "大学", "研究所", "대학교"),
)
# A search is faster if each alternative starts with a literal instead of a word boundary.
IMPRINT_PATTERN = re.compile(
    r"©|Copyright|orrespond(?:ence|ing a)|10(?<!\w10)\.\d{4,5}/|"
    + "|".join(
        rf"{word}(?<!\w{word})\b" for word in ("Received", "Accepted", "Submitted", "Published")
    )
)
_CONTENTS_PATTERN = re.compile(
    r"\n(?:(?:table of )?contents|inhalt(?:sverzeichnis)?|sommaire|table des matières|[ií]ndice"
    r"|sum[aá]rio|содержание|оглавление|目\s*[次录]|(?:technical )?program(?:me)?)\W*$",
    re.IGNORECASE | re.MULTILINE,
)
BACK_MATTER_PATTERN = compile_lazily(
    r"^(?:(?:author|subject|name|general) index|index(?: of \w+)?|(?:list of|notes on) contributors"
    r"|(?:autoren|sach|personen)(?:verzeichnis|register))\W*$",
    re.IGNORECASE | re.MULTILINE,
)
EDITORS_PATTERN = compile_lazily(
    r"\bedited by\b|\(eds?\.?\)|\(?\bhrsg\.\)?|\(hg\.\)|\bherausgegeben von\b|\ba cura di\b"
    r"|\bsous la direction de\b|^(?:volume |guest )?editors?\b:?|\(editors?\)|, editors?$",
    re.IGNORECASE | re.MULTILINE,
)
FRONT_MATTER_TITLE_PATTERN = compile_lazily(
    r"^(?:preface|foreword|message from|welcome|vorwort|préface|avant-propos|prefacio|prólogo"
    r"|organi[sz]ation$|editorial board|proceedings of)|committees?$",
    re.IGNORECASE,
)
DIVIDER_PATTERN = compile_lazily(r"(?is)|(?:part|session|track|teil|partie) \w+\b.{0,120}")
PROCEEDINGS_PATTERN = compile_lazily(
    r"\b(?:proceedings|conference|workshop|symposium|tagungsband|actes|actas|anais|atti)\b",
    re.IGNORECASE,
)
THESIS_PATTERN = compile_lazily(
    r"\b(?:thesis|dissertation|doctor of philosophy|partial fulfil+ment|thèse|tesis doctoral|tese"
    r"|tesi di|proefschrift|habilitationsschrift|(?:doktor|master|diplom)arbeit|\w*avhandling"
    r"|диссертация)\b|(?:博士|修士|学位)論文|学位论文",
    re.IGNORECASE,
)

_MAX_BYLINE_LENGTH = 200
_SEPARATORS = r",，、;&·•|\t\d*∗＊†‡§¶()（）\ue000-\uf8ff"
# A run of separators, or a conjunction. The leading character class makes the search faster.
_NAME_SEPARATOR_PATTERN = re.compile(
    rf"[\s{_SEPARATORS}](?:(?<=[\t\S])[{_SEPARATORS}]*|(?:and|AND|und|et|y|e|и)\s)"
)
_BYLINE_PREFIX_PATTERN = re.compile(r"^(?:(?:[Bb]y|BY|[Vv]on|[Pp]ar|[Pp]or):?\s+(?:and\s)?|and\s)")
_PARTICLES = ("van", "von", "de", "der", "den", "da", "dos", "di", "del", "la", "le")
_POSSIBLE_CAPITAL_PATTERN = r"[^\0-@\[-\xbf\xdf-\xff]"
_NAME_PATTERN = re.compile(
    rf"(?:(?={_POSSIBLE_CAPITAL_PATTERN}|{'|'.join(_PARTICLES)})[^\W\d_][\w'’´`¨-]*+\.?[ -]?)"
    r"{2,6}+"
)
_CJK_NAME_PATTERN = compile_lazily(r"[一-鿿가-힣]{1,2}\s*[一-鿿가-힣]{1,3}")
_LOWERCASE_WORDS_PATTERN = re.compile(r" [a-z]{2,}+ [a-z]{2,}+ [a-z]{2}")
# A CJK character, or two capitalised words that no lower-case word but a conjunction follows.
_NAME_END_PATTERN = re.compile(
    rf"{_POSSIBLE_CAPITAL_PATTERN}(?:(?<=[^\0-\u2fff])|[^\s,.]*+[\s.]++(?:[a-z´`¨]{{1,3}}\s++)*"
    rf"{_POSSIBLE_CAPITAL_PATTERN}[^\W\d]*+(?! [a-z]{{4}}))"
)
_YEAR_END_PATTERN = r"(?<!\w..)\d\d\b(?!-\d{4})"
_LIST_ENTRY_PATTERN = re.compile(
    rf"\[(?<=^.)\d+\]|19{_YEAR_END_PATTERN}|20{_YEAR_END_PATTERN}|et(?<!\w..) al\b"
)


def has_abstract(text: str) -> bool:
    """Return whether a line of `text` opens an abstract or a list of keywords."""
    return _ABSTRACT_PATTERN.search(f"\n{text}") is not None


def has_introduction(text: str) -> bool:
    """Return whether a line of `text` is the heading of an introduction."""
    return _INTRODUCTION_PATTERN.search(f"\n{text}") is not None


def has_contents_heading(text: str) -> bool:
    """Return whether a line of `text` is the heading of a table of contents."""
    return _CONTENTS_PATTERN.search(f"\n{text}") is not None


def has_affiliation_keyword(text: str) -> bool:
    """Return whether `text` has an email address, or a keyword of an institution or a company."""
    for substring, pattern in _PATTERNS_BY_SUBSTRING.items():
        if substring in text and pattern.search(text):
            return True
    return any(map(fold_case(text).__contains__, _INSTITUTION_KEYWORDS))


def is_affiliation(text: str) -> bool:
    """Return whether the line `text` has an affiliation's keyword, and is not prose."""
    return has_affiliation_keyword(text) and not is_prose(text)


def may_have_names(text: str) -> bool:
    """Return whether the line `text` may have a name, and is neither prose nor a list entry."""
    return not (
        _LOWERCASE_WORDS_PATTERN.search(text)
        or not _NAME_END_PATTERN.search(text)
        or _LIST_ENTRY_PATTERN.search(text)
    )


def split_byline(text: str, *, next_line: str = "", may_be_heading: bool = False) -> list[str]:
    """Return the personal names in the line `text`, or [] if it is not a byline.

    One name must be in the gazetteers, unless `next_line` is an affiliation. If `text`
    `may_be_heading`, a family name is not enough, because "Work" is one.
    """
    if len(text) > _MAX_BYLINE_LENGTH or not may_have_names(text):
        return []
    parts = _NAME_SEPARATOR_PATTERN.split(_BYLINE_PREFIX_PATTERN.sub("", text.replace("\xa0", " ")))
    parts = [stripped for part in parts if len((stripped := part.strip()).encode()) > 3]
    names = [part for part in parts if _has_name_shape(part)]
    if not names:
        return []
    has_affiliation = names[0] == parts[0] and has_affiliation_keyword(text)
    if 2 * len(names) <= len(parts) and not has_affiliation:
        return []
    is_known = any(_is_known_name(name, may_be_heading) for name in names)
    return names if is_known or is_affiliation(next_line) else []


def _is_cjk_name(text: str) -> bool:
    return text >= "一" and _CJK_NAME_PATTERN.fullmatch(text) is not None


def _has_name_shape(text: str) -> bool:
    if _is_cjk_name(text):
        return True
    if not _NAME_PATTERN.fullmatch(text):
        return False
    words = text.replace(".", ". ").split()
    return (
        2 <= len(words) <= 5
        and all(word[0].isupper() or word in _PARTICLES for word in words)
        and not has_affiliation_keyword(text)
    )


def _is_known_name(name: str, may_be_heading: bool) -> bool:
    """Return whether `name` has a known given name, two initials or a known family name."""
    if _is_cjk_name(name):
        return False
    first, *others = fold_text(name).replace(".", ". ").replace("-", " ").split()
    initial_count = sum(len(word) == 2 and word[1] == "." for word in (first, *others))
    if not load_gazetteer("given-names").isdisjoint([first, *others[:-1]]):
        return True
    return initial_count > 1 or (
        not may_be_heading
        and others[-1] in load_gazetteer("family-names")
        and load_gazetteer("journal-words").isdisjoint([first, *others][initial_count:])
    )

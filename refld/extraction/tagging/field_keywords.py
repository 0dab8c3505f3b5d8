"""Patterns for the keywords that precede or follow a field and are not part of its value."""

import re

from refld.text.patterns import compile_lazily

_EDITOR_PATTERN = r"""[eé]ds?|edit(?:ors?|ed|ores|eurs?)|édit(?:eurs?|é)|hrsgg?|hrg|hsg|hgg?
    |herausgeber|herausgegeben|dirs?|coords?|orgs?|red|bearb|comps?|compiled|ред|editörl?e?r?|haz|penyunting
    |oprac|تحرير|ویراستار|עור(?:ך|כת|כים)"""
_TRANSLATOR_PATTERN = r"""trans(?:l|lat(?:ed|ion|ors?))?|tr|trad(?:u[iczt]\w*)?|übers\w*
    |пер(?:\.\ с\ \w{2,5}(?=\.))?|çev|terj|tłum|przeł|ترجم[ةه]|תרגום"""
_BY_PATTERN = r"(?:by|von|v\.|par|por|de|di|da)\ "
_ET_AL_PATTERN = r"""(?:et\.?|&)\ ?(?:al(?:ii)?|coll)|(?:and|&)\ others|(?-i:u\.\ ?a)|и\ др
    |[ey]\ ou?tros|e\ altri|та\ ін|dkk|(?-i:vd|i\ in)|ve\ diğ\w*
    |等|他|ほか|(?<=\ )외(?:\ ?\d+[인명])?|وآخرون|و\ هم[کك]اران|ואחרים"""
_NOT_INITIALS_PATTERN = r"(?:(?<=\()|(?-i:(?![A-Z]{2}\b)))"  # "Roe HG" is not "Roe (Hg.)"
_WORD_START_PATTERN = r"(?:(?<![^\W\d_])|(?=[主编編監訳译譯等他ほ]))"  # CJK keywords are attached
_WORD_END_PATTERN = r"(?![^\W\d_])"  # "vol" is a keyword in "vol12", not in "volatile"


def _compile_prefix_pattern(keywords: str) -> re.Pattern[str]:
    return compile_lazily(rf"(?:(?:{keywords})[\s.:,°º)#]*)+", re.IGNORECASE | re.VERBOSE)


def _compile_suffix_pattern(keywords: str, first_character: str = "[^ .,]") -> re.Pattern[str]:
    """Compile `keywords` as a suffix. `first_character` is a lookahead that fails fast."""
    pattern = rf"(?={first_character}){_WORD_START_PATTERN}(?:{keywords})(?:\W+(?:{keywords}))?$"
    return compile_lazily(pattern, re.IGNORECASE | re.VERBOSE)


# After a number these denote a page count. The span keeps them, or the number would be parsed as a
# first page.
PAGE_UNITS = frozenset(("p", "pp", "pages", "s", "seiten", "с"))
FIELD_PREFIX_PATTERNS = {
    "editor": _compile_prefix_pattern(
        rf"""(?:{_EDITOR_PATTERN})(?:[.,:]?\ ?{_BY_PATTERN}|(?=[.:)])|(?<=\w{{3}})\ )
        |(?:a|per)\ c(?:ura|\.)\ d(?:i|el+a?)\b
        |sous\ la\ dir(?:ection|\.)?\ (?:de\b|d['’])|(?:под|за)\ (?:\w{{3,5}}\.\ )?ред\w*
        |(?:отв|науч|гл)\.\ ?ред|pod\ red\w*(?:\.?\ nauk\w*)?"""
    ),
    "translator": _compile_prefix_pattern(
        rf"(?:{_TRANSLATOR_PATTERN}){_WORD_END_PATTERN}(?:\.?\ {_BY_PATTERN})?"
    ),
    "volume": _compile_prefix_pattern(
        rf"(?:vol(?:umes?|umen|[sl])?|v|bd|band|jg|jahrg(?:ang)?|t|tom[eo]|том|т|n[or]?|nº|第"
        r"|제|通巻|통권|cilt|(?-i:[Cc])(?=[.:]\ ?\d|\.\ [IVXL])|jilid|tom"
        r"|(?-i:R)(?=\.)|ч|часть|(?:ال)?مجلد|مج|دوره|جلد|سال|כרך)"
        rf"{_WORD_END_PATTERN}"
    ),
    "issue": _compile_prefix_pattern(
        r"(?:n[or]?s?|nº|n[uú]m(?:ber|[eé]ro)?|iss(?:ue)?|h|heft|fasc|в[ыи]п(?:уск)?|第|제|sayı"
        r"|[sz](?=[.:])|nomor|zeszyt|(?:ال)?عدد|ع|شماره|ش|גיליון)"
        rf"{_WORD_END_PATTERN}"
    ),
    "pages": _compile_prefix_pattern(
        r"(?!(?-i:P)\d{5})"  # "P04117" is an article number
        r"(?:pp?|pages?|p[aá]g[gs]?|pgs?|seiten?|стр|art(?:icle)?(?:\.?\ (?:no|id|number))?"
        r"|paper(?:\ no)?|第|hlm|hal(?:aman)?|sayfa|ص(?:\ ?ص)?|עמ['׳]?)"
        rf"{_WORD_END_PATTERN}|(?:[sсрch]|ss|str)(?=[. ])"
    ),
    "identifier": _compile_prefix_pattern(
        rf"(?:doi|url|isbn(?:-1[03])?|pmid|pubmed|arxiv|preprint){_WORD_END_PATTERN}"
    ),
}
FIELD_SUFFIX_PATTERNS = {
    "author": _compile_suffix_pattern(_ET_AL_PATTERN, first_character="[e&auиyтdvi等他ほ외وו]"),
    "editor": _compile_suffix_pattern(
        rf"""{_NOT_INITIALS_PATTERN}(?:{_EDITOR_PATTERN}|edd|cur)|{_ET_AL_PATTERN}
        |a\ c(?:ura|\.)(?:\ di)?|主[编編]|[编編]著?|監修|편|엮음
        |sous\ la\ dir(?:ection|\.)?(?:\ de)?"""
    ),
    "translator": _compile_suffix_pattern(
        rf"{_NOT_INITIALS_PATTERN}(?:trans|transl|translators?|tr|trad|übers|çev)"
        "|[编編監]?[訳译譯]|옮김|역"
    ),
    "volume": _compile_suffix_pattern("jg|jahrgang|bd|band|卷|巻|권|집|集|[辑輯]"),
    "issue": _compile_suffix_pattern("期|号|號|호"),
    "pages": _compile_suffix_pattern(
        "pp?|pages|ff?|sqq?|sgg|ss|et\\ s(?:uiv)?|(?<=\\ )s|seiten|с|页|頁|쪽|면|et|and|und"
    ),
}

"""Recognises the headings of reference lists by their wording.

The result is a feature of the line tagger, which decides whether a line is such a heading.
"""

import re
import unicodedata
from enum import IntEnum
from functools import cache

import numpy as np

from refld.extraction.bibliography.text_buffer import (
    Array,
    CodePointTable,
    TextBuffer,
    pack_windows,
)
from refld.text.folding import NON_LETTER_BYTES
from refld.text.patterns import compile_lazily

# A short line that contains a word and is neither the end of a sentence nor a row of numbers.
_HEADING_CANDIDATE_PATTERN = compile_lazily(r"(?![a-z].{25})[\W\d]{0,12}+[^\W\d][^,;=%]{1,56}+")
_MAX_LOWER_CASE_LENGTH = 25  # of a heading that starts with a lower-case letter
_MAX_HEADING_LENGTH = 69  # the longest match of the pattern; rejects most lines quickly

# Headings are reduced to unaccented letters before matching, so letter-spaced headings match.
# For `find_list_headings`, a Latin keyword must include the start of a run of four literal letters.
_COMPLETE_LIST_PATTERN = (
    "references?|referencias?|referenzen|referenties|referenser|referencer|referanser|referinte"
    "|referensi|riferimenti|bibliogra(?:ph|f)(?:y|ie|ia|ija|i|ya)|literatures?|literatura|literatur"
    "|literatuur|litteratur|letteratura|(?:works?|literature|sources|papers)cited|kaynak(?:ca|lar)"
    "|(?:literatur|quellen|schriften|schrifttums)(?:verzeichnis|liste|hinweise|angaben|nachweise?)"
    "|literatuurlijst|litteratur(?:liste?a?|forteckning)|kallforteckning|schrifttum|pismiennictwo"
    "|irodalom(?:jegyzek)?|hivatkozasok|lahteet|kirjallisuus|viitteet|daftar(?:pustaka|rujukan)"
    "|tailieuthamkhao|литература|спис\\w{0,32}(?:литератур[ыа]|источников|літератури|джерел)"
    "|библиографи(?:я|ческиисписок)|література|βιβλιογραφια|αναφορες|เอกสารอางอง"
    "|บรรณานกรม|(?:использованная|цитированная|використана|използвана)л[иі]тература|бібліографія|әдебиеттер"
    "|kaynakca|yararlanilankaynaklar|(?:spis|wykaz)literatury|bibliografi|kepustakaan|rujukan"
    "|daftar(?:referensi|acuan)|pustaka(?:acuan)?"
    "|主?要?[参參引][考用照]文[献獻](?:一覧|リスト|目录)?"
    "|文[献獻](?:一覧|リスト|目録)?|[参參]考[书書]目|[参參]考引用文献|引用参考文献|[참인][고용]문헌"
    "|(?:قايمه|ثبت|فهرس)?(?:المصادرو)?المراجع|(?:فهرست)?(?:منابع|مراجع)(?:وماخذ)?|كتابنامه"
    "|(?:רשימה)?ביבליוגרפי[הת]|(?:רשימת)?ה?מקורות"
)
_PARTIAL_LIST_PATTERN = (
    "sources?|quellen?|fontes|fuentes|fonti|bronnen|kallor|kilder|zdroje|zrodla|источники"
    "|readings?|lecturas|leituras|lectures|citations|(?:works|obras|ouvrages|opere)"
    "(?:consult|ci[td])\\w{2,5}|lesetipps|zumweiterlesen|webogra(?:ph|f)\\w{1,2}|sitogra(?:ph|f)i[ae]"
    "|[参參]考[资資]料|참고자료|(?:قايمه)?المصادر|netografia"
)
_QUALIFIER_PATTERN = (
    "and|und|et|e|y|of|de|des|di|the|list[ae]?|seznam|notes?|notas|anmerkungen|links|cited|citadas?"
    "|citee?s?|citat[ae]|bibliogra(?:ph|f)i(?:ques?|cas?|cal|ci|che|ce|c)|select(?:ed)?|selective"
    "|further|suggested|recommended|additional|supplementa(?:l|ry)|supporting|si|methods?|only|main"
    "|primary|secondary|other|general|generale|online|web|internet|electronic|key|appendix|data"
    "|ausgewahlte|auswahl|verwendete[nr]?|benutzte[nr]?|zitierte[nr]?|weiterfuhrende|weitere|primar"
    "|sekundar|allgemeine|verzeichnis|der|consult(?:ed|adas?|ees?)|used|pouzit[aey]|geraadpleegde"
    "|felhasznalt|complementar(?:ia)?|recomendadas?|essenziale|indicative|sommaire|continued|cont"
    "|و|العربيه|الاجنبيه|فارسي|انگليسي|注|及び|および|と|i|и"
)
_LETTER_VARIANTS = str.maketrans("łıیىکة", "liييكه")
_HEADING_PATTERN = compile_lazily(
    f"(?P<before>(?:{_QUALIFIER_PATTERN}){{0,3}})(?:(?P<complete>{_COMPLETE_LIST_PATTERN})|{_PARTIAL_LIST_PATTERN})"
    f"(?P<after>(?:{_QUALIFIER_PATTERN}|{_COMPLETE_LIST_PATTERN}|{_PARTIAL_LIST_PATTERN}){{0,4}})"
)
_HEADING_NUMBER_PATTERN = compile_lazily(
    r"\W*(?:(?:Chapter|Appendix) \w\b|[IVX]{1,5}\b|[A-H][.)]|[A-H](?=\s\w\w)"
    r"|[一二三四五六七八九十]+[、.．])"
)
_DOCUMENT_PART_PATTERN = compile_lazily(
    r"[ :(–-]{1,3}(?i:(?:for|of|to|in|zum?|du|del?|do) )?(?i:the )?(?i:chapter|kapitel|chapitre"
    r"|cap[ií]tulo|appendix|anhang|part|section|supplement\w*|tables?|figures?)\b.{0,20}$"
)
_NO_LETTER, _OTHER_LETTERS = 1, 2
_DOT_LEADER_PATTERN = compile_lazily(r"\. ?\. ?\. ?\.|…")
_INLINE_HEADING_PATTERN = compile_lazily(
    r"(?:R(?i:eferences?|[ée]f[eéê]r[eê]ncias|éférences)|L(?i:iteratur|iterature cited)|Quellen"
    r"|B(?i:ibliogra\w{2,4})|参考文献|Литература)"
    r"(?:[:：.]?\s*(?=\[1\]|\(1\)|1\.? ?[A-Z])|:\s+(?=[A-Z]\w*[,.]? [A-Z]))"
)


class KeywordType(IntEnum):
    """The type of section or block that the first words of a line announce."""

    NONE = 0
    COMPLETE_LIST = 1
    PARTIAL_LIST = 2  # "Further reading", "Sources"
    NOTES = 3
    BACK_MATTER = 4
    CLOSING_SECTION = 5
    NOTICE = 6
    CAPTION = 7


def classify_list_heading(text: str) -> KeywordType | None:
    """Return the type of list of which `text` is a heading, or None."""
    if len(text) > _MAX_HEADING_LENGTH or not _HEADING_CANDIDATE_PATTERN.fullmatch(text):
        return None
    text = text.strip()
    if text.endswith("-") or (
        text[:1].islower() and (len(text) > _MAX_LOWER_CASE_LENGTH or "." in text)
    ):
        return None
    if len(text) > 15 and (part_match := _DOCUMENT_PART_PATTERN.search(text)):
        is_heading = classify_list_heading(text[: part_match.start()])
        return KeywordType.PARTIAL_LIST if is_heading else None
    number_match = _HEADING_NUMBER_PATTERN.match(text)
    for title in (text, text[number_match.end() :]) if number_match else (text,):
        match = _HEADING_PATTERN.fullmatch(_reduce_to_letters(title))
        if match and not _DOT_LEADER_PATTERN.search(text):
            is_complete = match["complete"] and match["before"] in ("", "listof")
            return KeywordType.COMPLETE_LIST if is_complete else KeywordType.PARTIAL_LIST
    return None


def _reduce_to_letters(text: str) -> str:
    """Return the unaccented lower-case letters of `text`."""
    text = text.lower().replace("&", "and")
    if text.isascii():
        return text.encode().translate(None, NON_LETTER_BYTES).decode()
    letters = "".join(filter(str.isalpha, unicodedata.normalize("NFKD", text)))
    if letters.isascii():
        return letters
    return unicodedata.normalize("NFC", letters).translate(_LETTER_VARIANTS)


def find_list_headings(lines: TextBuffer) -> dict[int, KeywordType]:
    """Return the results of `classify_list_heading` by index, for the headings among `lines`.

    A line in Latin script is classified only if it has the first four letters of a keyword.
    """
    is_lower_case = lines.code_points[lines.starts] - ord("a") < 26
    is_short = lines.lengths <= np.where(is_lower_case, _MAX_LOWER_CASE_LENGTH, _MAX_HEADING_LENGTH)
    # The letters of all short lines, with their offsets in the concatenation of those lines.
    codes = _LETTER_TABLE.translate(lines.code_points[1:][is_short.repeat(lines.lengths + 1)])
    offsets = (codes != _NO_LETTER).nonzero()[0]
    letters = codes.astype(np.uint8).take(offsets)
    is_keyword = _build_keyword_filter().take(_hash_quadgrams(letters))
    offsets = offsets[is_keyword | (letters == _OTHER_LETTERS)]
    # The rank among the short lines of the line that has each offset.
    ranks = (lines.lengths[is_short] + 1).cumsum().searchsorted(offsets, "right")
    indexes = is_short.nonzero()[0][np.bincount(ranks).nonzero()[0]]
    list_types = zip(
        indexes.tolist(), map(classify_list_heading, lines.get_texts(indexes)), strict=True
    )
    return {index: list_type for index, list_type in list_types if list_type}


def _encode_letter(character: str) -> int:
    letters = _reduce_to_letters(character)
    if not letters:
        return _NO_LETTER
    return ord(letters) if len(letters) == 1 and letters.isascii() else _OTHER_LETTERS


_LETTER_TABLE = CodePointTable(_encode_letter)


def _hash_quadgrams(letters: Array) -> Array:
    """Return a 16-bit hash of the four `letters` from each offset."""
    return np.asarray(pack_windows(letters, "<u4") * np.uint32(0x9E3779B1) >> 16)


@cache
def _build_keyword_filter() -> Array:
    """Return a mask of the hashes of the first four letters of the literals in the keywords."""
    prefixes = re.findall("([a-z]{4})[a-z]*", f"{_COMPLETE_LIST_PATTERN}|{_PARTIAL_LIST_PATTERN}")
    mask = np.zeros(1 << 16, bool)
    mask[_hash_quadgrams(np.frombuffer("".join(prefixes).encode(), np.uint8))[::4]] = True
    return mask


def has_list_heading(page_text: str) -> bool:
    """Return whether a line of `page_text` has the wording of a list heading."""
    return bool(find_list_headings(TextBuffer([page_text]).split_lines()))


def find_inline_heading_end(text: str) -> int:
    """Return the length of a list heading that precedes the first entry in `text`, or 0."""
    match = _INLINE_HEADING_PATTERN.match(text)
    return match.end() if match else 0

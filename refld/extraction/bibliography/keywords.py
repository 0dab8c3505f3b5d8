"""The keywords of the sections and notices that surround a list, as features of the line tagger."""

from collections.abc import Sequence

import numpy as np

from refld.extraction.bibliography.headings import KeywordType, find_list_headings
from refld.extraction.bibliography.text_buffer import Array, TextBuffer
from refld.text.patterns import compile_lazily

_MAX_KEYWORD_LENGTH = 100
# These match lower-case text, which is several times faster than ignoring case.
_SECTION_NUMBER_PATTERN = r"\W{0,3}(?:(?:\d{1,2}|[a-z]|[ivx]{1,4})(?:\.\d)?[.:)]?\s+)?"
_BACK_MATTER_PATTERN = (
    r"(?:appendi(?:x|ces|ce|xes)|anh[aä]nge?|anlagen?|annex(?:es?|os?)?|anexos?|ap[eéê]ndices?"
    r"|bijlagen?|приложени[ея]|附录|tabellenanhang|(?:online |electronic )?supplement(?:a(?:l|ry))?"
    r"(?: (?:materials?|information|data|methods|figures?|tables?|text))?|supporting information"
    r"|(?:author|subject) index|index|register|glossary|checklist|\w++ (?:checklist|\w++ checklist)"
    r"|open peer review|peer review\w*|(?:referee|reviewer) reports?|(?:chapter|kapitel) \d+"
    r"|(?:figure|table) (?:legends?|captions?)|legends|list of (?:figures|tables)|tables|figures"
    r"|additional files?|curriculum vitae|lebenslauf|付 ?録|부 ?록|الملاحق|پیوست|נספח"
    r"|ekler|lampiran|aneks|załączniki?|publications|list of publications)"
    r"(?:\s*$|:(?!/)|\s+(?:[a-z]|\d{1,2}|[ivx]+)(?:[.:]|\s|$)|\s[-–—]\s)"
)
_CLOSING_SECTION_PATTERN = (
    r"(?:acknowledge?ments?|danksagung|agradecimi?entos?|remerciements|funding"
    r"|about the (?:authors?|contributors?)|(?:authors?[’']?s?[’']? )?biograph(?:y|ies|ical \w+)"
    r"|authors?[’']?s?[’']? (?:contributions?|information|details|address\w*|affiliations?|note)"
    r"|notes? on (?:the )?(?:contributors?|authors?)|(?:zu[mr]|über d(?:ie|en)) (?:autor\w*|person)"
    r"|(?:conflicts? of|competing|declaration of) interests?(?: statement)?|abstract|summary"
    r"|zusammenfassung|r[eé]sum(?:é|o|en)|key ?words|schlüsselwörter|abbreviations|disclosures?"
    r"|disclaimer|correspond[eê]nc(?:e|ia)(?: to)?|corresponding (?:author|address)|kontakt"
    r"|address for correspondence|contact|korrespondenzadresse|anschrift(?:en)?(?: de[rs] \w+)?"
    r"|e-?mail(?: address)?|citation|(?:data|code) availability(?: statement)?|impressum"
    r"|erratum|(?:handling|academic|associate) editor|p-reviewer|致 ?谢|謝 ?辞|著者紹介|저자 ?소개"
    r"|감사의 글|сведения об авторах?|благодарности"
    r"|аннотация|özet|streszczenie|abstrak|ملخص|چکیده"
    r"|תקציר)(?:\s*$|\s?:|\.\s)"
)
_NOTICE_PATTERN = (
    r"publisher[’']s note|how to cite|(?:please |to )?cite this|submit your (?:next )?manus"
    r"|ready to submit|publish with|this (?:article|work|paper) (?:is|was)"
    r"|(?:manuscript |paper |article )?(?:received|accepted|submitted|recebido|aceito|recibido"
    r"|aceptado|reçu|eingereicht|eingegangen|angenommen)"
    r"(?::|\s+(?:\d|on\b|em\b|el |le |am |for pub|in rev|[a-z]\w+\.? \d))"
    r"|©|copyright:?(?: ?©| \d)|open access this|收稿日期|责任编辑|作者简介|基金项目"
    r"|поступила|статья поступила|для цитирования|[^受접]{0,24}+(?:受付|受理|접수)[)）]"
)
_NOTES_PATTERN = (
    r"(?:(?:end|foot) ?notes?|not(?:es?|as|en)|anmerkungen|(?:end|fu(?:ß|ss))noten|przypisy"
    r"|примечания|dipnotlar|catatan(?: kaki)?|注 ?[释釋]?|註|脚注|각주"
    r"|الهوامش|پی.?نوشت.?ها|הערות)\W*$"
)
_SECTION_PATTERN = compile_lazily(
    f"{_SECTION_NUMBER_PATTERN}(?:(?P<NOTES>{_NOTES_PATTERN})"
    f"|(?P<BACK_MATTER>{_BACK_MATTER_PATTERN})|(?P<CLOSING_SECTION>{_CLOSING_SECTION_PATTERN})"
    f"|(?P<NOTICE>{_NOTICE_PATTERN}))"
)
_CAPTION_PATTERN = compile_lazily(
    r"(?:Fig(?:ure|ura|\.)?|FIG(?:URE|\.)?|Tab(?:le|elle|ela|la|leau|\.)|TABLE|Abb(?:ildung|\.)"
    r"|Scheme|Рис\.|Таблица|[图図表]|그림|표)"
    r" ?[A-Z]?\.?(?:\d+|[IVX]+)(?:\.\d+)?(?:\s?[.:|–—-]|\s+[A-Z(]|$)"
)


def classify_keywords(texts: Sequence[str]) -> Array:
    """Return the `KeywordType` that each of the lines `texts` announces by its wording alone."""
    types = np.zeros(len(texts), int)
    for index, text in enumerate(texts):
        if text[:1].islower():
            continue
        if match := _SECTION_PATTERN.match(text[:_MAX_KEYWORD_LENGTH].lower()):
            types[index] = KeywordType[match.lastgroup or ""]
        elif _CAPTION_PATTERN.match(text):
            types[index] = KeywordType.CAPTION
    for index, list_type in find_list_headings(TextBuffer(texts)).items():
        types[index] = list_type
    return types

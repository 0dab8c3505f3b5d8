"""Words that mark the parts of a first page, in many languages. The models learn their weights."""

import re
from functools import lru_cache

from refld.extraction.header.language import LANGUAGES_BY_WORD
from refld.text.dehyphenation import load_hyphenation_lexicon
from refld.text.folding import fold_text
from refld.text.gazetteers import load_gazetteer
from refld.text.patterns import NAME_PARTICLES, compile_lazily
from refld.text.scripts import is_cjk

_STEM_LENGTH = 8  # Longer words are compared by this prefix, which covers most inflections.
_WORDS_BY_CLASS = {
    "org": "university universität universiteit uniwersytet univerzita univerzitet üniversitesi"
    " univ institute istituto instytut inst department dept departement département dipartimento"
    " faculty fakultät faculté facultad faculdade facoltà fakültesi fakultas wydział katedra school"
    " école ecole escola escuela scuola college hochschule laboratory lab labs center centre centro"
    " zentrum hospital hôpital ospedale clinic klinik klinikum division academy akademie academia"
    " foundation fondazione stiftung ministry council corporation company inc ltd gmbh llc corp"
    " museum lehrstuhl fachbereich campus polytechnic politecnico cnrs équipe equipe observatory"
    " университет институт кафедра кафедры факультет академия академии лаборатория центр ран фгбоу"
    " університет інститут جامعة كلية قسم معهد دانشگاه πανεπιστήμιο τμήμα אוניברסיטת",
    "serial": "journal zeitschrift revue revista rivista proceedings transactions annals bulletin"
    " quarterly series reihe letters issn isbn vol volume heft ausgabe conference workshop"
    " symposium pp press verlag publishing publishers doi jurnal dergisi журнал вестник сборник"
    " известия том выпуск труды مجلة العدد",
    "genre": "article articles paper review report communication editorial commentary essay note"
    " original access discussion proposal berichte chapter"
    " erratum corrigendum correction"
    " preprint manuscript foreword aufsatz beitrag artigo artículo articolo"
    " статья section sezione dossier",
    "thesis": "thesis dissertation thèse tesis tese tesi proefschrift masterarbeit bachelorarbeit"
    " diplomarbeit degree fulfillment fulfilment doctor doktor doktorgrades docteur master"
    " bachelor erlangung grades mémoire laurea grado диссертация соискание степени رسالة أطروحة",
    "advisor": "supervisor supervised advisor advisors adviser advisers committee chair examiner"
    " betreuer betreuerin gutachter gutachterin erstgutachter zweitgutachter referent directeur"
    " directrice dirigée direction jury rapporteur director directora tutor orientador relatore"
    " promotor руководитель керівник إشراف المشرف danışman pembimbing",
    "editor": "editor editors edited eds reviewed herausgegeben hrsg éditeur cura редакцией"
    " translated übersetzt",
    "by": "by von par por door author authors autor autores autoren auteur auteurs autore candidate"
    " candidato student vorgelegt présentée автор выполнил выполнила إعداد oleh",
    "rank": "prof professor dr phd ph.d md m.d msc mph bsc mbbs associate assistant lecturer fellow"
    " member ieee доцент профессор кандидат аспирант студент преподаватель",
    "date": "received accepted revised published submitted online accessed downloaded eingegangen"
    " reçu accepté recibido aceptado recebido aceito поступила получена",
    "contact": "email e-mail e-mails mail correspondence corresponding tel fax phone orcid",
    "rights": "postprint copyright license licence licensed rights commons permission terms",
    "thanks": "thank thanks grateful supported funded grant contributed",
}
_CLASS_BY_STEM = {
    word[:_STEM_LENGTH]: word_class
    for word_class, words in _WORDS_BY_CLASS.items()
    for word in words.split()
}
_CJK_CLASS_PATTERN = compile_lazily(
    "(?P<serial>学报|學報|学会|杂志|論文誌|紀要|학회|논문지)"
    "|(?P<thesis>[学學]位|[博硕修碩]士[論论]文|卒業論文|학위)"
    "|(?P<advisor>指[导導]|导师|지도)|(?P<by>^作者|^著者|姓名|氏名)|(?P<date>收稿|受付|접수)"
    "|(?P<org>大[学學]|[学學]院|研究[所院科室]|实验室|学部|公司|会社|機構|대학|연구[소원]|학과)"
)
_PATRONYMIC_SUFFIXES = ("ович", "евич", "овна", "евна", "івна", "ївна", "ична")
_COMMON_SUFFIXES = (
    *("tion", "tions", "sion", "ment", "ity", "ities", "ism", "ical", "ics", "ive", "ogy", "ness"),
    *("ed", "ing", "ungen", "keit", "ische", "ción", "ция", "ции", "ние", "ния", "ости", "ых"),
)
_INITIALS_PATTERN = re.compile(r"(?:[^\W\d_]\.?-?){1,3}")

_HEADINGS_BY_CUE = {
    "abstract": "abstract|summary|synopsis|zusammenfassung|kurzfassung|résumé|resume[n]?|resumo"
    "|riassunto|sommario|samenvatting|streszczenie|abstra[kc]t|abstrak|özet|öz|аннотация|резюме"
    "|реферат|анотація|περίληψη|תקציר|ملخص|الملخص|چکیده|摘要|内容提要|内容梗概|概要|要旨|抄録|あらまし|요약|초록",
    "keywords": "keywords and phrases|additional key words and phrases|author keywords|keywords"
    "|keyword|key-words|index terms|key terms|schlüsselwörter|schlagwörter|schlagworte|stichworte"
    "|mots-clés|mots clés|mots-clefs|palabras claves?|palavras-chaves?|palavras chave|descritores"
    "|descriptores|descriptors|parole chiave|trefwoorden|słowa kluczowe|klíčová slova|kata kunci"
    "|anahtar kelimeler|ключевые слова|ключові слова|λέξεις κλειδιά|الكلمات المفتاحية|关键词|关键字"
    "|關鍵詞|キーワード|주제어|키워드|핵심어",
    "introduction": "introduction|einleitung|einführung|introducción|introdução|introduzione"
    "|inleiding|wstęp|úvod|giriş|pendahuluan|введение|вступ|εισαγωγή|مقدمة|引言|はじめに|서론",
    "background": "background|objectives?|purpose|aims?|methods?|results?|conclusions?",
    "contents": "table of contents|contents|inhaltsverzeichnis|inhalt|sommaire|table des matières"
    "|[ií]ndice|sumário|содержание|оглавление|目录|目次|목차",
    "classification": "jel|pacs|msc|ams|mathematics subject|ccs concepts|categories and subject"
    "|general terms|acm reference|abbreviations|subject areas|highlights|удк|udc|中图分类号",
    "notice": "copyright|©|received|how to cite|citation|cite this|to cite|doi|e-?mail"
    "|correspond(?:ence|ing)|please cite|address (?:for )?correspondence|suggested citation"
    "|recommended citation|empfohlene zitierung|terms of use|nutzungsbedingungen",
}


def _allow_letter_spacing(headings: str) -> str:
    """Return the pattern `headings` with an optional space between letters: "A B S T R A C T"."""
    return re.sub(r"(?<=\w) ?(?=\w)(?![^\[]*\])", " ?", headings)


_CUE_PATTERN = re.compile(
    r"[\W\d_]{0,5}?(?:[IⅠ]\.? )?(?:"
    + "|".join(
        f"(?P<{cue}>{_allow_letter_spacing(headings)})"
        for cue, headings in _HEADINGS_BY_CUE.items()
    )
    + r")(?![a-zа-я])[\s:.\]】)—–-]*"
)


def match_cue(text: str) -> re.Match[str] | None:
    """Match a heading such as "Abstract:" at the start of `text`; `lastgroup` is its type."""
    if text[:1].islower() and text[1:2] != " " and not text.startswith("keywords:"):
        return None
    return _CUE_PATTERN.match(text[:50].replace("İ", "I").lower())


@lru_cache(maxsize=1 << 14)
def classify_word(word: str) -> str:
    """Return the vocabulary class of `word`, or else its gazetteer or its letter case."""
    if "@" in word:
        return "email"
    if word[0].isdigit():
        return "year" if len(word) == 4 and word[:2] in ("19", "20") else "number"
    if not word[0].isalpha():
        return "symbol"
    if is_cjk(word[0]):
        match = _CJK_CLASS_PATTERN.search(word)
        return match.lastgroup or "" if match else "cjk" if len(word) <= 4 else "cjk-text"
    if word[0].isupper() and (
        len(word) == 1 or (word[-1] == "." and _INITIALS_PATTERN.fullmatch(word))
    ):
        return "initial"
    lower_word = word.lower().rstrip(".")
    if lower_word.startswith(("http", "www")):
        return "url"
    if word_class := _CLASS_BY_STEM.get(lower_word[:_STEM_LENGTH]):
        return word_class
    if lower_word in NAME_PARTICLES and word.islower():
        return "particle"
    if lower_word in LANGUAGES_BY_WORD and not (word.istitle() and len(word) < 4 and word != "The"):
        return "function"
    if word.islower():
        return "lower"
    return _classify_capitalised_word(lower_word) if word[0].isupper() else "uncased"


def _classify_capitalised_word(lower_word: str) -> str:
    forms = {lower_word, fold_text(lower_word).partition("-")[0]}
    if not forms.isdisjoint(load_gazetteer("months")) and len(lower_word) > 3:
        return "month"
    if lower_word in load_gazetteer("regions"):
        return "region"
    is_family_name = not forms.isdisjoint(load_gazetteer("family-names"))
    if not forms.isdisjoint(load_gazetteer("given-names")):
        return "name" if is_family_name else "given"
    if lower_word.endswith(_PATRONYMIC_SUFFIXES):
        return "given"
    if is_family_name:
        return "family"
    if lower_word in load_gazetteer("journal-words") or lower_word.endswith(_COMMON_SUFFIXES):
        return "common"
    if lower_word in load_gazetteer("places"):
        return "place"
    return "common" if load_hyphenation_lexicon().has_word(lower_word) else "capital"


def is_front_matter_text(text: str) -> bool:
    """Return whether the short `text` is a list of names, a document type or a serial's data."""
    classes = [classify_word(word) for word in re.findall(r"[\w@][\w.@'’-]*", text)]
    name_count = sum(name in ("given", "family", "name", "initial") for name in classes)
    return (
        (name_count > 1 and 2 * name_count >= len(classes) and "lower" not in classes)
        or (classes[-1:] == ["genre"] and len(classes) <= 3)
        or not {"email", "url", "date", "serial", "rights"}.isdisjoint(classes)
    )

"""Token and gap classes, from which the context features are built."""

import re

from refld.text.scripts import is_cjk, is_hangul, is_right_to_left

# Keywords that indicate a field, in the most common languages of references.
KEYWORDS_BY_CLASS = {
    "in": "in dans en em",
    "and": "and und y och og",
    "et": "et",
    "others": "al alii others coll др",
    "editor": """eds editor editors edited hg hgg hrsg hrg hsg edd hrsgg herausgegeben
        herausgeber dir dirs direction éds éditeurs édité coord coords cura
        red bearb orgs editores ред""",
    "ed": "ed éd",
    "by": "by par por",
    "translator": """trans transl translated translation translator trad traduit traduction
        traduzione traducción übers übersetzt übersetzung пер""",
    "page": "pp page pages pag pagg pág págs pg seite seiten ss ff sq sqq стр",
    "p": "p с",
    "volume": "vol vols volume volumes voll bd bde band jg jahrgang jahrg tome tomo том",
    "issue": "no nos nr num núm number issue heft numéro fasc nº iss suppl supplement вып",
    "edition": "edition edn édition aufl auflage ausgabe edizione edición edição изд",
    "journal": """journal zeitschrift revue rivista revista review transactions annals annales
        bulletin letters quarterly cahiers jahrbuch blätter archiv acta magazine zeitung журнал""",
    "meeting": """conference conf symposium symp workshop congress meeting colloquium colloque
        congrès kongress tagung konferenz convegno congresso congreso конференции""",
    "proceedings": "proceedings proc procs actes atti actas anais verhandlungen",
    "publisher": """press presses verlag verl publishers publisher publishing publications
        éditions editions editore editrice edizioni editorial ediciones editora books inc ltd""",
    "university": """university univ universität université università universidad universidade
        universiteit institute institut istituto instituto department dept school college
        laboratory faculty fakultät hochschule centre center zentrum""",
    "thesis": """thesis dissertation diss phd thèse tesi tesis tese diplomarbeit doctoral doctorat
        masterarbeit magisterarbeit habilitation mémoire msc master дис""",
    "report": """report rep tech technical tr memo working discussion paper papers rapport
        bericht arbeitspapier patent rfc manuscript preprint""",
    "series": "series lecture lncs lnai reihe schriftenreihe collection collana série serie",
    "access": """accessed retrieved available online visited viewed zugriff abgerufen verfügbar
        consulté disponible consultado acesso url""",
    "unpublished": "appear forthcoming submitted unpublished preparation paraître erscheinen",
    "identifier": "doi arxiv isbn issn pmid pmcid pmc corr abs",
    "same author": "ders dies idem id ead eadem",
    "same work": "ibid ibidem ebd ebenda ivi cit op loc supra anm fn",
    "see": "see cf cfr vgl voir siehe véase zit zitiert quoted cité",
    "particle": "van von de der den del della di da du la le dos ten ter",
    "of": "of for für on zur zum des pour",
    "the": "the die das les il el",
}
# Keywords of other languages. They are kept apart because gazetteers derive from the table above.
_FURTHER_KEYWORDS_BY_CLASS = {
    "in": "içinde dalam 载 载于 載 בתוך",
    "and": "dan ve و",
    "others": "dkk vd ін 等 他 ほか 외 وآخرون همکاران همكاران ואחרים",
    "editor": """редакцией editör editörler haz penyunting redakcją oprac 主编 主編 编 編 编著 編著
        監修 편 엮음 تحرير ویراستار עורך עורכת עורכים""",
    "translator": "çev terj tłum przeł 訳 译 譯 監訳 옮김 ترجمة ترجمه תרגום",
    "page": "hlm halaman sayfa ص صص עמ 页 頁 쪽 면",
    "volume": "cilt jilid 卷 巻 권 집 المجلد مجلد مج دوره جلد כרך",
    "issue": "sayı nomor zeszyt выпуск вип 期 号 號 호 العدد عدد شماره גיליון",
    "edition": "вид baskı edisi cetakan wyd ط الطبعة چاپ מהדורה",
    "journal": """вестник известия вісник jurnal dergisi przegląd kwartalnik zeszyty roczniki مجلة
        مجله فصلنامه نشریه""",
    "meeting": "конференция конф конференції sempozyumu kongresi konferencji المؤتمر همایش کنفرانس",
    "proceedings": "материалы матеріали труды тезисы сборник prosiding bildiriler",
    "publisher": """издательство yayınları yayınevi yayıncılık penerbit pustaka wydawnictwo دار
        انتشارات نشر הוצאת""",
    "university": """университет университета ун институт університет üniversitesi enstitüsü
        universitas fakultas uniwersytet uniwersytetu جامعة كلية دانشگاه אוניברסיטת""",
    "thesis": """дисс диссертация автореф канд tezi doktora lisans skripsi disertasi rozprawa
        doktorska magisterska dissertação doutorado mestrado ماجستير دكتوراه أطروحة ارشد 学位论文
        博士論文 修士論文 박사학위논문 석사학위논문""",
    "access": "обращения доступа звернення erişim diakses dostęp",
    "see": "см bkz lihat zob 参见 參見 转引自",
}
NUMBER_SHAPES = ("year", "year+", "1", "12", "123", "1234", "12345", "ordinal", "A1", "roman")
CJK_SHAPES = ("han", "kana", "hangul")
WORD_SHAPES = (
    *("A", "S", "a", "AB", "ABCD", "AbC", "abc", "caseless", "address", "dash", "Abc"),
    *CJK_SHAPES,
)
# A capitalised word that is in a gazetteer has that gazetteer's class.
GAZETTEER_CLASSES = (
    *("Given", "Family", "Place", "Common", "Journal", "Publisher", "Month", "Frequent"),
)
TOKEN_CLASSES = ("edge", *NUMBER_SHAPES, *WORD_SHAPES, *GAZETTEER_CLASSES, *KEYWORDS_BY_CLASS)
TOKEN_CLASS_IDS = {name: number for number, name in enumerate(TOKEN_CLASSES)}
CLASS_ID_BY_KEYWORD = {
    token: TOKEN_CLASS_IDS[cue]
    for table in (KEYWORDS_BY_CLASS, _FURTHER_KEYWORDS_BY_CLASS)
    for cue, words in table.items()
    for token in words.split()
}

GAP_CLASSES = (
    *("edge", " ", "", "-", "'", "&", ".x", "/", "other"),
    *(",", ".,", ".", ":", ".:", ";", "?", " - ", "//"),
    *("(", ".(", ")", ").", "),", "):", "[", "]", "“", ".“", "”", ".”", ",”"),
)
GAP_CLASS_IDS = {name: number for number, name in enumerate(GAP_CLASSES)}
MIN_PHRASE_BREAK_ID = GAP_CLASS_IDS[","]  # gap classes from this ID on end a phrase

_ROMAN_NUMERAL_PATTERN = re.compile(r"(?=..)(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})")
_PUNCTUATION_TRANSLATION_TABLE: dict[int, int | str] = {
    **str.maketrans("–—−‐‑―－～〜־،؛؟）／？！!’`´׳{}<>［］【】", "----------,;?)/???''''[][][][]"),
    **dict.fromkeys(map(ord, "・･·ㆍ"), "&"),
    # A full-width mark includes its space.
    **str.maketrans({"，": ", ", "、": ", ", "．": ". ", "。": ". ", "：": ": ", "；": "; "}),
    ord("（"): " (",
}
# CJK quotation marks have a fixed direction. Double ones, marked by "*", enclose a book or journal.
_CJK_QUOTE_TRANSLATION_TABLE = str.maketrans(
    {"「": "“", "〈": "“", "」": "”", "〉": "”", "『": "“*", "《": "“*", "』": "*”", "》": "*”"}
)
_QUOTE_PATTERN = re.compile("' ?'|,,|[\"'“”„‟«»‹›‘‚״]")
_FRENCH_SPACE_PATTERN = re.compile("(?<=“) | (?=[”?;:])")
_MAX_GAP_LENGTH = 12
_YEAR_RANGE = range(1450, 2040)
_HIJRI_YEAR_RANGE = range(1300, 1450)


def classify_token_shape(token: str) -> str:
    """Return the shape of `token`: one of `NUMBER_SHAPES` or `WORD_SHAPES`."""
    if not token.isalpha():
        if is_right_to_left(token[0]) and not token[0].isdecimal():
            return "caseless"
        return _classify_number_shape(token) if token[-1].isalnum() or "/" in token else "dash"
    if token.islower():
        return "abc" if len(token) > 1 else "a"
    if token.isupper():
        if len(token) == 1:
            return "S" if token == "S" else "A"  # "S." is also the German "p."
        if _ROMAN_NUMERAL_PATTERN.fullmatch(token):
            return "roman"
        return "AB" if len(token) <= 3 else "ABCD"
    if token.istitle():
        return "Abc"
    return "AbC" if token != token.lower() else _classify_caseless_shape(token)


def _classify_caseless_shape(token: str) -> str:
    if not is_cjk(token[0]):
        return "caseless"
    if is_hangul(token[-1]):
        return "hangul"
    return "kana" if min(token.replace("々", "一")) < "\u3100" else "han"


def _classify_number_shape(token: str) -> str:
    if "." in token or "/" in token:
        return "address"
    if len(token) in (4, 5) and token[:4].isdecimal() and int(token[:4]) in _YEAR_RANGE:
        if len(token) == 4:
            return "year"
        if token[4].isalpha():
            return "year+"
    if token.isdecimal():
        if not token.isascii() and len(token) == 4 and int(token) in _HIJRI_YEAR_RANGE:
            return "year"
        return "12345"[: len(token)]
    return "ordinal" if token.endswith(("st", "nd", "rd", "th", "e", "er")) else "A1"


def normalise_gap(gap: str) -> str:
    """Return `gap` with all dashes as "-", opening quotes as “ and closing quotes as ”."""
    gap = gap[:_MAX_GAP_LENGTH].replace("``", "“").translate(_PUNCTUATION_TRANSLATION_TABLE)
    gap = gap.replace("  ", " ")
    if gap == "'":
        return gap
    gap = _QUOTE_PATTERN.sub(_normalise_quotation_mark, gap)
    return _FRENCH_SPACE_PATTERN.sub("", gap.translate(_CJK_QUOTE_TRANSLATION_TABLE))


def _normalise_quotation_mark(match: re.Match[str]) -> str:
    """Return “ or ” for `match`, by adjacency where possible: opening marks vary by language."""
    before, after = match.string[: match.start()], match.string[match.end() :]
    if before.endswith((" ", "(", "[")) and not after.startswith((" ", ",", ".")):
        return "“"
    if match[0] in "«“„‘" and (before.endswith(" ") or not after or match.string == "« "):
        return "“"
    return "“" if match.string in ('"', "»") else "”"


def classify_gap(gap: str) -> str:
    """Return the class of the normalised `gap`: one of `GAP_CLASSES`."""
    if gap in ("", " ", "."):
        return ".x" if gap == "." else gap
    punctuation = gap.replace(" ", "")
    terminator = "." if "." in punctuation else "," if "," in punctuation else ""
    if "”" in punctuation:
        return terminator + "”"
    for opening in "“(":
        if opening in punctuation:
            return ("." if terminator == "." else "") + opening
    if ")" in punctuation:
        after = punctuation.partition(")")[2][:1].replace(";", ",")
        return ")" + after if after in ".,:" else ")"
    if "-" in punctuation and " " in gap:
        return " - "
    if punctuation in GAP_CLASS_IDS:
        return punctuation
    return next(
        (mark for mark in ("[", "]", "//", "&", *";:?,-./") if mark in punctuation), "other"
    )

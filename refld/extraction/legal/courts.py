"""The names of courts and of their reports, outside the United States."""

from refld.text.patterns import build_word_set

_CITY = (
    r"(?: (?:de |d['’]|di )?[A-ZÉ][a-zäöüéèî]+(?:-[\wé]+)*(?: a\. ?M\.| am Main|/Main)?(?![\w.]))?"
)
_CHAMBER = (
    r"(?:,? \(?(?:\d(?:re|ère|er?|ème|e)\b|(?i:civ|com|soc|crim|ass|pl[ée]n|ch|mixte|req|sect|réun"
    r"|pen|sez|un|lav|gr|r[ée]f|gde|civile|commerciale|sociale|criminelle|chambre|assemblée"
    r"|plénière|section|grand chamber|gc|gk)\b\.?|[IV]{1,3}\b(?! [A-Z]))"
    r"(?:\)(?<!\w\w\w\w\w\w\w\w\)))?)*"
)
COURT_PATTERN = (
    # Germany, Austria and Switzerland
    r"BVerfG|BVerwG|BGH|BAG|BSG|BFH|BPatG|BayObLG|BayVerfGH|BayVGH|RG|KG|OGH|VfGH|VwGH|BGer|BVGer"
    r"|Bundes(?:verfassungs|verwaltungs|arbeits|sozial)?gericht(?:shof)?|Bundesfinanzhof"
    r"|(?:OLG|LG|AG|OVG|VGH|VG|LAG|ArbG|LSG|SG|FG|VerfGH|"
    r"(?:Oberlandes|Land|Amts|Verwaltungs)gericht)"
    rf"(?: (?:NRW|[A-Z][a-zäöü]+(?:-\w+)*(?: a\. ?M\.| am Main"
    rf"| I+\b)?)(?<!Urt)(?<!Urteil)(?<!Beschl)"
    r"(?<!Beschluss)\b)?"
    # The European Union and the Council of Europe
    r"|(?:EuGH|EuG|EGMR|CJEU|ECJ|CFI|CJUE|CJCE|TPICE|TJUE|CGUE|ECtHR|ECHR(?! \d{4})|CEDH|TEDH"
    r"|Cour EDH|Corte EDU|Eur\. Ct\. H\.R\.|European Court of (?:Human Rights|Justice)|ICJ(?! Rep)"
    r"|Court of Justice(?: of the European Union)?|General Court|Trib\. UE"
    # France, Belgium, Italy, Spain and the Netherlands
    r"|Cass\.?|Cour de cassation|Civ\.|Com\.|Soc\.|Crim\."
    r"|Ass\. plén\.|CE|C\.E\.|Conseil d['’][ÉE]tat"
    r"|Cons\. ?const\.|Conseil constitutionnel|T\. ?confl\.|Tribunal des conflits|Cassazione"
    r"|Corte (?:[Cc]ost\.|[Cc]ostituzionale|di [Cc]assazione)|Cons\. Stato|Consiglio di Stato"
    rf"|Tribunal (?:Supremo|Constitucional)|Hoge Raad|HR){_CHAMBER}"
    rf"|(?:CAA?|TA|TGI|TJ|T\. com\.|Cour d['’]appel|Trib\.|Tribunale|Rb\.){_CITY}{_CHAMBER}"
)
# What precedes the date of a decision.
DECISION_PATTERN = (
    r"(?i:urt(?:eil)?|beschl(?:uss)?|entsch(?:eidung)?|[ub]|judge?ment|decision|order|arrêt"
    r"|déc(?:ision)?|ord(?:onnance|inanza)?|sent(?:enza|encia)?|advisory opinion)\b\.?"
    r"(?: (?:des|of the|de la) [\w. ]{3,30}?(?= (?:vom|of|du) \d))?"
    r"(?: (?:vom|v\.|of|du|del?)(?= ?\d))?"
)
# Official collections that are cited by volume and page: "BVerfGE 65, 1".
GERMAN_COLLECTION_PATTERN = (
    r"BVerfG[EK]|BVerwGE|BGH(?:Z|St)|BAGE|BSGE|BFHE|RG(?:Z|St)|BayObLGZ|OLGZ|OVGE|BGE|ATF"
)
# The courts of neutral citations: "[2009] UKHL 61", "2019 SCC 65".
NEUTRAL_COURTS = build_word_set("""
    UKSC UKHL UKPC EWCA EWHC EWFC EWCOP UKUT UKFTT UKEAT EAT UKAIT UKIAT CSIH CSOH HCJAC NICA NIQB
    NIKB IESC IEHC IECA HCA FCA FCAFC FamCA NSWCA NSWSC NSWCCA VSC VSCA QCA QSC WASC WASCA SASC
    NZSC NZCA NZHC SCC CSC FC ONCA ONSC BCCA BCSC ABCA ABQB ABKB QCCA QCCS NSCA SKCA MBCA ZACC ZASCA
    SGCA SGHC HKCFA HKCA HKCFI INSC
""")

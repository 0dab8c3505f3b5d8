"""Tests of whole references in other scripts and languages, from string to values."""

import pytest

from refld.extraction.pipeline import ExtractionPipeline
from refld.extraction.tagging.tokens import split_tokens_and_gaps

# The text, then its type, family names, title, container, year, volume, issue and pages.
CASES = [
    (
        "林海川，赵雨．潮汐对港口淤积的影响［Ｊ］．海岸工程学报，２０１８，２１（４）：１１－１９．",
        "article|林 赵|潮汐对港口淤积的影响|海岸工程学报|2018|21|4|11|19",
    ),
    (
        "周潮生：《近代港口史》，北京：海风出版社2009年版，第45页。",
        "book|周|近代港口史||2009|||45|",
    ),
    (
        "浜田 潮・磯崎 凪（2011）「干潟の生態と保全」『沿岸環境研究』第8巻第2号，15-27頁．",
        "article|浜田 磯崎|干潟の生態と保全|沿岸環境研究|2011|8|2|15|27",
    ),
    (
        "浜田潮「港町の成立」『海事史研究』第二三巻第四号、一九八七年、一五―三二頁。",
        "article|浜田|港町の成立|海事史研究|1987|23|4|15|32",
    ),
    ("浜田潮『港町の歴史』汐風書房、昭和58年。", "book|浜田|港町の歴史||1983||||"),
    (
        "김바다·이솔 (2015). 갯벌 생태계의 변화에 관한 연구. 해양환경연구, 제12권 제3호, 33-58.",
        "article|김 이|갯벌 생태계의 변화에 관한 연구|해양환경연구|2015|12|3|33|58",
    ),
    (
        "البحري، منى (2012). أثر المد في الموانئ. مجلة علوم البحار، المجلد ٥، العدد ٢، ص ١١-٣٠.",
        "article|البحري|أثر المد في الموانئ|مجلة علوم البحار|2012|5|2|11|30",
    ),
    (
        "גלי, ר' (2009). גאות ושפל בנמלי הארץ. מחקרי ים, 14(2), 55-70.",
        "article|גלי|גאות ושפל בנמלי הארץ|מחקרי ים|2009|14|2|55|70",
    ),
    (
        "Речнов А. П. Приливы северных морей // Вестник Морского университета. – 2014. – Т. 9,"
        " № 2. – С. 5–17.",
        "article|Речнов|Приливы северных морей|Вестник Морского университета|2014|9|2|5|17",
    ),
    (
        "Denizci, Ayla, “Liman Kentlerinde Ticaret”, Kıyı Araştırmaları Dergisi, C. 7, S. 2, 2010,"
        " s. 15-40.",
        "article|Denizci|Liman Kentlerinde Ticaret|Kıyı Araştırmaları Dergisi|2010|7|2|15|40",
    ),
    (
        "A. Morska, Porty Bałtyku, [w:] Dzieje żeglugi, red. J. Falski, Gdańsk 2001, s. 9–30.",
        "chapter|Morska|Porty Bałtyku|Dzieje żeglugi|2001|||9|30",
    ),
    (
        "Lautan, R. 2015. Pasang Surut di Teluk Ambon. Skripsi. Universitas Bahari. Ambon.",
        "thesis|Lautan|Pasang Surut di Teluk Ambon||2015||||",
    ),
]


@pytest.mark.parametrize(("text", "expected"), CASES)
def test_parse_references_returns_values(tagger, text, expected):
    work = ExtractionPipeline(tagger).parse_references([text])[0].work
    families = " ".join(author.sort_name for author in work.authors)
    values = [work.type, families, work.title, work.container, work.year, work.volume, work.issue]
    values += [work.first_page, work.last_page]
    assert "|".join(str(value or "") for value in values) == expected


def test_split_tokens_and_gaps_separates_cjk_keywords():
    tokens = split_tokens_and_gaps("林海主编：沿岸GIS研究第8巻第2号")[1::2]
    assert tokens == ["林海", "主编", "沿岸", "GIS", "研究", "第", "8", "巻", "第", "2", "号"]

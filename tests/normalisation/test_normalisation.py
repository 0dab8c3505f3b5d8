"""Tests of `build_work`. The cases write a span as {label text}."""

import re
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refld.extraction.normalisation import build_work, build_works
from refld.records.references import FieldLabel, Span, TaggedReference

FIELD_PATTERN = re.compile(r"\{(\w+) ([^}]*)\}")


def parse_marked_text(marked):
    text, spans, previous_end = "", [], 0
    for field in FIELD_PATTERN.finditer(marked):
        text += marked[previous_end : field.start()]
        spans.append(Span(len(text), len(text) + len(field[2]), field[1]))
        text += field[2]
        previous_end = field.end()
    return text + marked[previous_end:], tuple(spans)


def build_marked_work(marked):
    return build_work(*parse_marked_text(marked))


@pytest.mark.parametrize(
    ("marked", "numbers"),
    [
        ("{volume 7}({issue 2}), {pages 467-86}", ("7", "2", "467", "486")),
        ("{volume 7}:{pages S12–9}", ("7", None, "S12", "S19")),
        ("{volume 7}, {pages e0123}", ("7", None, "e0123", None)),
        ("{volume 7}, {note Article 6402}", ("7", None, "6402", None)),
        ("{pages pp. xi–xiv}", (None, None, "xi", "xiv")),
        ("{pages 248 p.}", (None, None, None, None)),
        ("{date 2007}. – {pages 312} с.", (None, None, None, None)),
        ("{pages S. 12f.}", (None, None, "12", None)),
        ("{volume 7/2}: {pages 5 - 8}", ("7", "2", "5", "8")),
        ("{volume 21}-{issue 22}, {pages 3-9}", ("21-22", None, "3", "9")),
        ("{volume 21}-{issue 22}/{date 2004}, {pages 3-9}", (None, "21-22", "3", "9")),
        ("{volume 7}-{issue 2}, {pages 3-9}", ("7", "2", "3", "9")),
        ("{volume 3}({issue 4}), {pages 3-4}", ("3", "4", "3", "4")),
        ("{volume Vol. 2: Tides}", ("2", None, None, None)),
        ("{volume H. 4}", (None, "4", None, None)),
        ("{volume 2017};{issue 7(2)}:{pages 1294-8}", ("7", "2", "1294", "1298")),
        ("{volume 7}{issue (2):11–20}", ("7", "2", "11", "20")),
        ("{volume 612} ({date 1997}) {pages 375}", ("612", None, "375", None)),
        ("{note 7. Jg., Heft 2, S. 5-8}", ("7", "2", "5", "8")),
        ("{pages 291-301, hier S. 292}", (None, None, "291", "301")),
        ("{pages 77 f.}", (None, None, "77", None)),
        ("{volume 8–9/2012}", ("8–9", None, None, None)),
        ("{volume 7} ({date 2015}) {note 527e529}", ("7", None, "527", "529")),
        ("{date 2012}, {pages 115, 57–63}", ("115", None, "57", "63")),
        ("{tech Dune Working Paper No. 12}", ("12", None, None, None)),
        ("{tech Dune Paper 7/2006}", ("7", None, None, None)),
        ("{date 2005}. {note Tide Brief 6/2005}", (None, "6", None, None)),
        ("{journal Tides} {date 21–22/2004}", (None, "21–22", None, None)),
        ("{journal Tides} {date 3/2004}", (None, None, None, None)),
        ("{title Symphony No. 5, Vol. 2}", (None, None, None, None)),
    ],
)
def test_build_work_parses_volume_issue_and_pages(marked, numbers):
    work = build_marked_work(marked)
    assert (work.volume, work.issue, work.first_page, work.last_page) == numbers


@pytest.mark.parametrize(
    ("marked", "year"),
    [
        ("({date 2004a}). {title The flood of 1953}", (2004, "a")),
        ("({date n.d.}). {title Tides}. Retrieved {date May 4, 2019}", (None, None)),
        ("{title Tides}. [cited {date 2022}]. {date 2017}", (2017, None)),
        ("{title Open access}. {date 2017}", (2017, None)),
        ("{title The flood of 1953}. {pages 1912–1914}", (None, None)),
        ("{title Tides}. {publisher Dune Press 1999}", (1999, None)),
    ],
)
def test_build_work_finds_year(marked, year):
    work = build_marked_work(marked)
    assert (work.year, work.year_suffix) == year


@pytest.mark.parametrize(
    ("raw_text", "title"),
    [
        ("“Tides,”", "Tides"),
        ("« Les marées ».", "Les marées"),
        ("“Ebb” and “flow”", "“Ebb” and “flow”"),
        ("Who owns the shore?", "Who owns the shore?"),
        ("Tides in the U.S.", "Tides in the U.S."),
        ("Tides [Internet]", "Tides"),
        ("Tides[J]", "Tides"),
        ("Tides (Version 2.1) [Computer software]. Dune", "Tides"),
        ("Tides (v2.1.0)", "Tides"),
        ("Tides (latest)", "Tides"),
        ("Tides (and dunes)", "Tides (and dunes)"),
        ("Uptake of [3H] salt", "Uptake of [3H] salt"),
    ],
)
def test_build_work_normalises_title(raw_text, title):
    assert build_marked_work(f"{{title {raw_text}}}").title == title


@pytest.mark.parametrize(
    ("text_after_title", "expected_type"),
    [
        ("{journal Proc. Coast. Soc.}", "article"),
        ("In {conference Proceedings of TIDE}", "conference-paper"),
        ("In {workshop Workshop on Dunes}", "workshop-paper"),
        ("In {booktitle Shores}. {publisher Dune}", "chapter"),
        ("{location Hull}: {publisher Dune}", "book"),
        ("{tech PhD thesis}, {organization Sand University}", "thesis"),
        ("{tech Technical Report 4}", "report"),
        ("{url https://example.org/a}", "webpage"),
        ("{journal arXiv preprint} {arxiv arXiv:2103.98765}", "preprint"),
        ("[Computer software]. {publisher Dune}", "software"),
        ("[Data set]. {journal Dune Data}", "dataset"),
        ("", None),
    ],
)
def test_build_work_infers_type(text_after_title, expected_type):
    assert (
        build_marked_work("{title A report on my thesis}. " + text_after_title).type
        == expected_type
    )


def test_build_work_treats_title_before_year_as_author():
    work = build_marked_work("{title Tide Council} ({date 2004}). ¿{title Y las mareas?}")
    assert (work.authors[0].name, work.title) == ("Tide Council", "¿Y las mareas?")


@pytest.mark.parametrize("label", ["title", "series"])
def test_build_work_treats_title_after_editors_as_container(label):
    work = build_marked_work(f"{{title Tides}}. In: {{editor Poe, K.}} (Hg.): {{{label} Shores}}")
    assert (work.title, work.container, work.type) == ("Tides", "Shores", "chapter")


def test_build_work_joins_author_and_title_before_year():
    work = build_marked_work("{author Tide Council} {title of Norway}. ({date 2004}). {title Ebb}")
    assert (work.authors[0].name, work.title) == ("Tide Council of Norway", "Ebb")


def test_build_work_treats_second_title_after_in_as_container():
    work = build_marked_work("{title Ebb}, in: {author Tide Council} ({date 2004}): {title Shores}")
    assert (work.title, work.container) == ("Ebb", "Shores")


def test_build_work_extracts_roles_and_identifiers():
    work = build_marked_work(
        "{author Roe J} {etal et al.} {title Tides}. Ed. {editor K. Poe}, tr. {translator L. Doe}. "
        "{doi https://doi.org/10.5555/AB}. PMID: {pmid 98765432}. ISBN {isbn 978-0-00-000000-2}"
    )
    roles = work.authors, work.editors, work.translators
    assert [names[0].family for names in roles] == ["Roe", "Poe", "Doe"]
    assert work.et_al
    assert (work.doi, work.url, work.pmid) == ("10.5555/ab", None, "98765432")
    assert work.isbn == "9780000000002"


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(get_args(FieldLabel)),
            st.lists(st.sampled_from([*" .,;:()[]“”-/7²fS", "1999", "vol", "Roe"]), min_size=1),
        )
    )
)
def test_build_work_never_returns_empty_string(fields):
    work = build_marked_work(
        " ".join(f"{{{label} {''.join(characters)}}}" for label, characters in fields)
    )
    assert "" not in [getattr(work, name) for name in work.__struct_fields__]


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("{date 2011 Feb 28}", (2011, 2, 28)),
        ("{date 2011 Feb 30}", (2011, 2, None)),
        ("{date 3. März 1998}", (1998, 3, 3)),
        ("{date 21-23 juillet 2004}", (2004, 7, None)),
        ("{date 14.10.2009}", (2009, 10, 14)),
        ("{date 2009-10-14}", (2009, 10, 14)),
        ("{date 10/14/2009}", (2009, 10, 14)),
        ("{date 3/4/2009}", (2009, None, None)),
        ("{date Spring 2009}", (2009, None, None)),
        ("{date 2009}. {title Tides}. {date 5 May 2012}", (2009, None, None)),
        ("{date 2009}. {title Tides}, {date May 5}", (2009, 5, 5)),
        ("{date 2020年5月22日}", (2020, 5, 22)),
        ("{date 平成元年3月}", (1989, 3, None)),
        ("{date 昭和二十三年}", (1948, None, None)),
        ("{date 民國98年}", (2009, None, None)),
        ("{author ساحلی} ({date ۱۴۰۱})", (2022, None, None)),
        ("{author البحري} ({date 1425هـ})", (2004, None, None)),
        ("{author البحري} ({date ٢٠١٤})", (2014, None, None)),
        ('{date תשס"ד}', (2004, None, None)),
    ],
)
def test_build_work_parses_date(marked, expected):
    work = build_marked_work(marked)
    assert (work.year, work.month, work.day) == expected


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("vol. {volume 7}, Art. no. {pages 412}", ("412", "7", "412", None)),
        ("{volume 7}, Paper No. {pages 2.5}, {note 31 pp}", ("2.5", "7", "2.5", None)),
        ("{volume 7}, pages {pages 12:1–12:14}", ("12", "7", "12", None)),
        ("{volume 7}, {pages P03001}", ("P03001", "7", "P03001", None)),
        ("{volume 7}:{pages e1004}", ("e1004", "7", "e1004", None)),
        ("{volume 7}, {pages 10412}", (None, "7", "10412", None)),
        ("{date 2019}({issue 3}): {pages ۴۵-۶۰}", (None, None, "45", "60")),
        ("{pages 187} f. {tech Tese}", (None, None, None, None)),
    ],
)
def test_build_work_parses_article_number(marked, expected):
    work = build_marked_work(marked)
    assert (work.article_number, work.volume, work.first_page, work.last_page) == expected


def test_build_work_moves_section_letter_to_journal():
    work = build_marked_work("{journal Nucl. Phys.} {volume B412} ({date 1994}) {pages 55}")
    assert (work.container, work.volume) == ("Nucl. Phys. B", "412")


@pytest.mark.parametrize(
    ("marked", "year"),
    [
        ("{organization Harbour Library}, MS Roe {date 1743}, fol. {pages 12}", None),
        ("{title City Archives}, HB {volume 12}/{date 1921}, {date 4 May 1890}", 1890),
    ],
)
def test_build_work_ignores_numbers_of_shelf_mark(marked, year):
    work = build_marked_work(marked)
    assert (work.year, work.volume) == (year, None)


def test_build_works_gives_each_reference_its_own_values():
    marked_texts = [
        "{author Roe, J.} ({date 2004}). {title Tides}. {journal Notes} {volume 7}, {pages 1-9}",
        "",
        "{editor Tide Council} (ed.), {title Harbours}, {date 1999}. https://example.org/a",
        "{author 王伟}. {title 潮汐}. {date 2010}",
        "{author Roe, J.}, {title Ebbs}, trans. {translator Anna van Poe}",
    ]
    works = build_works([TaggedReference(*parse_marked_text(text)) for text in marked_texts])
    assert works == list(map(build_marked_work, marked_texts))
    assert [len(work.contributors) for work in works] == [1, 0, 1, 1, 2]


@pytest.mark.parametrize("keyword", ["Accessed", "ERİŞİM", "Stand"])
def test_build_work_ignores_access_date_in_any_letter_case(keyword):
    assert build_marked_work(f"{{title İİİ Tides}}. {keyword}: {{date 2 May 2020}}").year is None


@pytest.mark.parametrize(
    ("marked", "expected_values"),
    [
        ("In {conference In Proc. COAST}. {publisher Publisher: Quay}", ("Proc. COAST", "Quay")),
        ("In {booktitle In Praise of Moss}, {pages 4-8}", ("In Praise of Moss", None)),
    ],
)
def test_build_work_removes_redundant_prefixes(marked, expected_values):
    work = build_marked_work("{title Tides}. " + marked)
    assert (work.container, work.publisher) == expected_values

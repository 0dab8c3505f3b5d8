import pytest
from msgspec.structs import replace
from support.linking import TIDES

import refld
from refld.matching.match_record import MatchRecord
from refld.matching.scorer import compare_records
from refld.matching.work_clustering import cluster_works
from refld.records.works import AgentName, Work

TITLE_TEMPLATES = [
    "Harbour Council (2019). Survey of coastal ports: {} 2019. Oslo: Harbour Press.",
    "Roe, J., Moss, A., Fenn, B., & Lund, F. (2018). Long-term flood risk assessment and "
    "policy review for {}. Coastal Notes, 7(2).",
    "Roe, J. (2004). Dunes and marshes of {}. In B. Fenn (Ed.), Shores. Springer. "
    "doi:10.5555/shores",
]
BOOK_TEMPLATES = [
    "Roe, J. (1976). Tides: A history of coastal measurement ({}). London: Harbour Press.",
    "Roe J, Moss A. Handbook of tidal mixing in estuaries. London: Harbour Press; 2004. {}.",
    "J. Roe. The Art of Harbour Construction, {}. Harbour Press, 1997. doi:10.5555/art",
]


def count_clusters(*texts):
    return len(set(cluster_works([reference.work for reference in refld.parse(texts)], texts)))


def is_linked(cited, candidate):
    return compare_records(MatchRecord(cited), MatchRecord(candidate)).is_match


@pytest.mark.parametrize("template", TITLE_TEMPLATES)
@pytest.mark.parametrize(
    "words",
    [
        ("Austria", "Australia"),
        ("Iran", "Iraq"),
        ("Niger", "Nigeria"),
        ("Mauritius", "Mauritania"),
        ("Sudan", "South Sudan"),
        ("Peru", "New Zealand"),
        ("hyperkalemia", "hypokalemia"),
        ("males", "females"),
        ("vitamin A", "vitamin D"),
        ("BRCA1", "BRCA2"),
        ("stage VIII", "stage XIII"),
        ("nitrate", "nitrite"),
    ],
)
def test_cluster_works_separates_substituted_words(template, words):
    assert count_clusters(*map(template.format, words)) == 2


@pytest.mark.parametrize("template", TITLE_TEMPLATES)
@pytest.mark.parametrize(
    "words",
    [
        ("Australia", "Austrlia"),
        ("Australia", "Austra1ia"),
        ("Australia", "Aus tralia"),
        ("modern ports", "modem ports"),
        ("behaviour", "behavior"),
        ("paediatric care", "pediatric care"),
        ("estuaries", "estuary"),
    ],
)
def test_cluster_works_joins_typos_and_spelling_variants(template, words):
    assert count_clusters(*map(template.format, words)) == 1


@pytest.mark.parametrize("template", BOOK_TEMPLATES)
@pytest.mark.parametrize(
    "numbers",
    [
        ("Vol. I", "Vol. 2"),
        ("Bd. 1", "Bd. 2"),
        ("tome I", "tome II"),
        ("Part A", "Part B"),
        ("Vol. 1, Part 1", "Vol. 1, Part 2"),
        ("Volume XXI", "Volume XXII"),
        ("2nd ed.", "3rd ed."),
        ("Report No. 12", "Report No. 13"),
        ("Technical Report TR-04-12", "Technical Report TR-04-13"),
    ],
)
def test_cluster_works_separates_numbered_parts(template, numbers):
    assert count_clusters(*map(template.format, numbers)) == 2


def test_cluster_works_joins_two_notations_of_one_volume():
    assert count_clusters(*map(BOOK_TEMPLATES[0].format, ("Vol. II", "Vol. 2"))) == 1


def test_cluster_works_separates_unlabelled_subtitles():
    template = (
        "World Bank. 2017. Port Reform 2017. Economy Profile. {}. Washington, DC: World Bank."
    )
    assert count_clusters(*map(template.format, ("Gambia", "Zambia", "Kansas", "Arkansas"))) == 4


@pytest.mark.parametrize(
    "texts",
    [
        [
            f"Roe, J. (2004). {title}. Coastal Notes, 7. doi:10.5555/notes"
            for title in ("Dunes of the north", "Salt marsh erosion by waves")
        ],
        [
            f"{author} (2004). Introduction. In B. Fenn (Ed.), Shores. doi:10.5555/shores"
            for author in ("Roe, J.", "Lund, F.")
        ],
    ],
)
def test_cluster_works_separates_works_with_their_containers_doi(texts):
    assert count_clusters(*texts) == 2


def test_cluster_works_does_not_chain_through_a_typo():
    works = [
        Work("book", TIDES.authors, title=f"Survey of coastal ports in {name}", year=2004)
        for name in ("Austrlia", "Austria", "Australia")
    ]
    works[0] = replace(works[0], publisher="Harbour Press")
    labels = cluster_works(works, [""] * 3)
    assert labels[1] != labels[2]


def test_cluster_works_joins_year_letters_in_strings_only_at_the_same_page():
    template = "Roe, J. (2004{}). Tidal mixing in shallow estuaries. Coastal Notes, 7{}."
    assert count_clusters(*(template.format(letter, "") for letter in "ab")) == 2
    assert count_clusters(*(template.format(letter, ", 467-486") for letter in "ab")) == 1


def test_compare_records_rejects_a_record_for_another_country_or_volume():
    book = Work("book", TIDES.authors, title="Survey of ports in Austria", year=2004, volume="1")
    assert is_linked(book, book)
    assert not is_linked(book, replace(book, title="Survey of ports in Australia"))
    assert not is_linked(book, replace(book, volume="II"))


def test_compare_records_rejects_book_for_chapter_with_its_doi():
    book = Work("book", (AgentName("J.", "Roe"),), title="Shores", year=2004, doi="10.5555/shores")
    chapter = replace(book, type="chapter", title="Dunes of the north", container="Shores")
    assert not is_linked(chapter, book)


def test_compare_records_accepts_a_translated_title_with_the_articles_doi():
    candidate = replace(TIDES, doi="10.5555/tides")
    assert is_linked(
        replace(candidate, title="Gezeiten der Flussmündungen", first_page=None), candidate
    )


@pytest.mark.parametrize(
    ("work_type", "words", "expected"),
    [
        ("conference-paper", ("effective", "efficient"), True),
        ("article", ("effective", "efficient"), False),
        ("conference-paper", ("northern", "southern"), False),
        ("conference-paper", ("nitrate", "nitrite"), False),
    ],
)
def test_compare_records_accepts_replaced_word_only_in_one_conference(work_type, words, expected):
    work = Work(work_type, TIDES.authors, container="Marsh Birds", year=2004)
    titles = (f"A model of {word} transport in shallow tidal estuaries" for word in words)
    assert is_linked(*(replace(work, title=title) for title in titles)) is expected

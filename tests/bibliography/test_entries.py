"""Tests of entry splitting in plain text, which has few layout features."""

import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.pdf_builder import generate_references

from refld.extraction.bibliography import find_reference_lists
from refld.extraction.bibliography.headings import classify_list_heading
from refld.extraction.bibliography.multi_reference import split_compound_entry
from refld.readers.plain_text import build_paragraph_pages, read_plain_text, read_reference_list
from refld.records.documents import Document

BODY = "We found that the silt was deeper than had been thought.\n\n"
REFERENCES = generate_references(8)


def wrap_entries(entry_texts, **options):
    return "\n".join(
        textwrap.fill(text, 60, break_on_hyphens=False, **options) for text in entry_texts
    )


@pytest.mark.parametrize(
    "title",
    [
        *("References", "7. REFERENCES", "VI. References and Notes", "R E F E R E N C E S"),
        *("Refer-\nences", "R\nEFERENCES", "Works Cited", "Literature cited:", "Further reading"),
        *("Literatur- und Quellenverzeichnis", "Références bibliographiques", "Bibliografía"),
        *(
            "Kaynakça",
            "Piśmiennictwo",
            "Список литературы",
            "参考文献",
            "참고문헌",
            "Βιβλιογραφία",
            "เอกสารอ้างอิง",
            "Tài liệu tham khảo",
            "Lähteet",
            "Källförteckning",
            "Irodalomjegyzék",
            "Список використаних джерел",
            "Библиографический список",
            "References for Chapter 2",
        ),
    ],
)
def test_find_reference_lists_recognises_heading(entry_extractor, title):
    assert entry_extractor(f"{BODY}{title}\n{wrap_entries(REFERENCES[:2])}") == REFERENCES[:2]


@pytest.mark.parametrize(
    "line", ["references.", "Literature review", "References . . . . . . 31", "Reference values"]
)
def test_classify_list_heading_rejects_other_lines(line):
    assert classify_list_heading(line) is None


def test_find_reference_lists_supports_inline_heading(entry_extractor):
    assert (
        entry_extractor(f"{BODY}References: 1. {REFERENCES[0]}\n2. {REFERENCES[1]}")
        == REFERENCES[:2]
    )


@pytest.mark.parametrize("template", ["[{}] {}", "{}. {}"])
def test_find_reference_lists_splits_single_paragraph_list(entry_extractor, template):
    paragraph = " ".join(template.format(number, text) for number, text in enumerate(REFERENCES, 1))
    assert entry_extractor(f"{BODY}References\n{wrap_entries([paragraph])}") == REFERENCES


def test_find_reference_lists_ignores_numbers_outside_sequence(entry_extractor):
    list_text = "1. Roe, A.: Tidal Mills. Millrace Press, Leeds (2001). Part\n3. Sluices\n2. Doe, B.: Peat. Fen Press, Ely (1999), vol.\n2. With maps\n3. Poe, C.: Silt. Fen Press, Ely (2004)"  # noqa: E501
    assert entry_extractor(f"References\n{list_text}") == [
        "Roe, A.: Tidal Mills. Millrace Press, Leeds (2001). Part 3. Sluices",
        "Doe, B.: Peat. Fen Press, Ely (1999), vol. 2. With maps",
        "Poe, C.: Silt. Fen Press, Ely (2004)",
    ]


def test_find_reference_lists_keeps_entry_with_missing_number(list_finder):
    numbered_texts = [
        f"{number}. {text}" if number != 4 else text for number, text in enumerate(REFERENCES, 1)
    ]
    result = list_finder(f"References\n{wrap_entries(numbered_texts)}")
    assert [entry.text.replace("\n", " ") for entry in result.entries] == REFERENCES
    assert result.entries[3].marker is None


def test_find_reference_lists_excludes_numbered_remarks(list_finder):
    remark = "We thank the millers, who were so kind as to let us measure their ponds."
    result = list_finder(
        f"References and Notes\n1. {REFERENCES[0]}\n2. {remark}\n3. {REFERENCES[1]}"
    )
    assert [entry.marker for entry in result.entries] == ["1", "3"]
    assert result.warnings == ()


def test_find_reference_lists_splits_author_grouped_entries(entry_extractor):
    list_text = """
        Ashdown, Mary
           1987 Salt and Society. Millrace Press, Leeds.
           1991 The Salters of the Wash. Rural History Review
                4:12-40.
        Corvino, Luca, and Ann Jessop
           2003 Tolls and Tides. Fen Press, Ely.
    """
    assert entry_extractor(f"References Cited\n{list_text}") == [
        "Ashdown, Mary 1987 Salt and Society. Millrace Press, Leeds.",
        "Ashdown, Mary 1991 The Salters of the Wash. Rural History Review 4:12-40.",
        "Corvino, Luca, and Ann Jessop 2003 Tolls and Tides. Fen Press, Ely.",
    ]


@pytest.mark.parametrize(
    ("text", "entry_count"),
    [
        ("A. Roe, Soil Lett. 4, 93 (1990); B. J. Doe and C. Poe, Soil Lett. 7, 1 (1993).", 2),
        ("(a) Roe, A.; Doe, B. Soil Lett. 1990, 4, 93. (b) Poe, C. Soil Lett. 1993, 7, 1.", 2),
        ("Roe A B 1992 J. Upland Ecol. 13 188\nRoe A B and Doe C 1994 Soil Lett. 27 153", 2),
        ("Roe, A.; Doe, B. In Silt Surveys 1990; Poe, C., Ed.; Fen Press: Ely, 1993; p 4.", 1),
        ("Roe A, Doe B. Silt since 1990. Soil Lett. 2004;12(3):45-9. Epub 2003 Dec 2.", 1),
    ],
)
def test_split_compound_entry_returns_one_text_per_work(text, entry_count):
    assert len(split_compound_entry(text)) == entry_count


@pytest.mark.parametrize("separator", ["\n", "\n\n"])
@pytest.mark.parametrize("entry_count", [1, 8])
def test_find_reference_lists_splits_bare_list(separator, entry_count):
    result = find_reference_lists(
        read_reference_list(separator.join(REFERENCES[:entry_count]).encode())
    )
    assert [entry.text for entry in result.entries] == REFERENCES[:entry_count]


def test_find_reference_lists_treats_paragraphs_as_entries():
    paragraphs = [BODY, "References", *REFERENCES, "Appendix", "1. How deep is the pond?"]
    result = find_reference_lists(Document("docx", build_paragraph_pages(paragraphs)))
    assert [entry.text for entry in result.entries] == REFERENCES


FRAGMENTS = st.sampled_from(
    [
        *REFERENCES[:3],
        "References",
        "Appendix",
        "[1]",
        "[2] ",
        "1. ",
        "2. ",
        "3",
        "•",
        "1990 A",
        "²",
    ]
) | st.sampled_from(["\n", "\n\n", "\f", "    ", "\t", "Roe, Ann", "(a) ", "References: "])


def test_find_reference_lists_returns_only_source_words():
    entry_counts = []

    @settings(max_examples=300, derandomize=True, deadline=None)
    @given(st.lists(FRAGMENTS | st.text("ab.;[]19 ", max_size=4), max_size=40), st.booleans())
    def check_entries(fragments, is_bare_list):
        text = "".join(fragments)
        read_document = read_reference_list if is_bare_list else read_plain_text
        entries = find_reference_lists(read_document(text.encode("utf-8-sig"))).entries
        entry_counts.append(len(entries))
        for entry in entries:
            assert entry.text
            assert all(word in text for word in entry.text.split())

    check_entries()
    assert any(entry_counts)


@pytest.mark.parametrize(
    "title",
    [
        *(
            "参 考 文 献",
            "五、参考文献",
            "【引用文献】",
            "主要參考文獻",
            "참 고 문 헌",
            "ביבליוגרפיה",
        ),
        *("قائمة المصادر والمراجع", "فهرست منابع", "منابع و مآخذ", "רשימת מקורות", "KAYNAKLAR"),
        *("СПИСОК ИСПОЛЬЗОВАННОЙ ЛИТЕРАТУРЫ", "DAFTAR PUSTAKA", "Spis literatury"),
    ],
)
def test_find_reference_lists_recognises_heading_in_other_scripts(entry_extractor, title):
    assert classify_list_heading(title)
    assert entry_extractor(f"{BODY}{title}\n{wrap_entries(REFERENCES[:2])}") == REFERENCES[:2]


@pytest.mark.parametrize(
    "markers", ["［１］ ［２］ ［３］", "1） 2） 3）", "١- ٢- ٣-", "（1） （2） （3）"]
)
def test_find_reference_lists_returns_ascii_markers(list_finder, markers):
    lines = map(" ".join, zip(markers.split(), REFERENCES, strict=False))
    entries = list_finder(f"{BODY}References\n" + "\n".join(lines)).entries
    assert [(entry.marker, entry.text) for entry in entries] == [
        *zip("123", REFERENCES, strict=False)
    ]


def test_find_reference_lists_restores_a_drawn_rule(entry_extractor):
    list_text = """
        Ashdown, Mary. 1987. Salt and Society. Leeds: Millrace Press.
                . 1991. "The Salters of the Wash." Rural History Review
            4: 12-40.
        Corvino, Luca. 2003. Tolls and Tides. Ely: Fen Press.
    """
    assert entry_extractor(f"References\n{list_text}")[1:] == [
        '———. 1991. "The Salters of the Wash." Rural History Review 4: 12-40.',
        "Corvino, Luca. 2003. Tolls and Tides. Ely: Fen Press.",
    ]


def test_find_reference_lists_excludes_a_checklist(entry_extractor):
    checklist = (
        "Checklist\n1. For all authors\n(a) Did you cite the data? Yes, Roe (2011).\n2. Ethics"
    )
    assert (
        entry_extractor(f"{BODY}References\n{wrap_entries(REFERENCES)}\n{checklist}") == REFERENCES
    )


def test_split_compound_entry_splits_the_works_of_a_collaboration():
    works = [f"MOSS Collaboration, Soil Lett. {volume}, 93 (199{volume})" for volume in (4, 7)]
    assert split_compound_entry("; ".join(works)) == works


@pytest.mark.parametrize("indent_width", range(1, 9))
def test_find_reference_lists_supports_any_hanging_indent(entry_extractor, indent_width):
    expected = [generate_references(1, seed)[0] for seed in range(20)]  # unsorted
    list_text = wrap_entries(expected, subsequent_indent=" " * indent_width)
    assert entry_extractor(f"{BODY}References\n{list_text}") == expected

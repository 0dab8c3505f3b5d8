"""Tests that lazy page loading finds every list and that missing entries cause warnings."""

import pytest
from msgspec.structs import replace
from support.pdf_builder import (
    Paragraph,
    draw_pdf,
    generate_prose,
    generate_references,
    lay_out_pages,
    make_entries,
    make_heading,
    typeset_pdf,
)

from refld.extraction.bibliography import find_reference_lists
from refld.extraction.bibliography.page_filter import select_page_texts
from refld.limits import Limits
from refld.readers.pdf import read_pdf


def build_chapter(number, entry_texts, marker="", title="References", paragraph_count=20):
    chapter_heading = make_heading(f"Chapter {number}", new_page=True)
    return [
        chapter_heading,
        *generate_prose(paragraph_count, number),
        make_heading(title),
        *make_entries(entry_texts, marker),
    ]


def test_find_reference_lists_loads_only_list_pages():
    document = read_pdf(
        typeset_pdf(build_chapter(1, generate_references(40), "[{}] ", paragraph_count=90)[1:]),
        Limits(),
    )
    assert len(find_reference_lists(document).entries) == 40
    assert not any(
        document.pages.is_page_loaded(index) for index in range(1, len(document.pages) - 3)
    )


@pytest.mark.parametrize("marker", ["", "[{}] "])
@pytest.mark.parametrize("chapter_count", [2, 24])
def test_find_reference_lists_returns_one_list_per_chapter(list_finder, marker, chapter_count):
    lists = [generate_references(9, seed) for seed in range(chapter_count)]
    result = list_finder(
        typeset_pdf(
            [
                text
                for number, expected in enumerate(lists, 1)
                for text in build_chapter(number, expected, marker)
            ]
        )
    )
    assert [(entry.list_index, entry.text.replace("\n", " ")) for entry in result.entries] == [
        (list_index, text) for list_index, expected in enumerate(lists) for text in expected
    ]
    assert result.warnings == ()


@pytest.mark.parametrize(
    ("section_title", "title"),
    [
        ("Supplementary Material", "References"),
        ("Appendix B", "References"),
        ("Further measurements", "Supplementary references"),
    ],
)
@pytest.mark.parametrize("marker", ["", "[{}] "])
def test_find_reference_lists_returns_main_and_supplement_lists(
    entry_extractor, section_title, title, marker
):
    main_texts, supplement_texts = generate_references(20), generate_references(40, seed=1)
    caption = Paragraph("Figure S1. Silt by site.", before=9)
    supplement = [
        make_heading(section_title, new_page=True),
        *generate_prose(14),
        caption,
        make_heading(title),
        *make_entries(supplement_texts, marker),
    ]
    assert (
        entry_extractor(typeset_pdf([*build_chapter(1, main_texts, marker)[1:], *supplement]))
        == main_texts + supplement_texts
    )


def test_find_reference_lists_returns_lists_of_concatenated_papers(entry_extractor):
    first, second = generate_references(12), generate_references(45, seed=1)
    papers = [build_chapter(1, expected, "[{}] ")[1:] for expected in (first, second)]
    assert (
        entry_extractor(
            typeset_pdf([*papers[0], make_heading("On Silt", new_page=True), *papers[1]])
        )
        == first + second
    )


def test_find_reference_lists_continues_numbering_after_methods(list_finder):
    expected = generate_references(50)
    methods = [
        make_heading("Methods"),
        *generate_prose(20),
        make_heading("References"),
        *make_entries(expected[20:], "{}. ", 21),
    ]
    result = list_finder(typeset_pdf([*build_chapter(1, expected[:20], "{}. "), *methods]))
    assert [(entry.list_index, entry.marker) for entry in result.entries] == [
        (0, str(number)) for number in range(1, 51)
    ]


def test_find_reference_lists_ignores_heading_in_running_header(entry_extractor):
    expected = generate_references(150)
    pages = lay_out_pages(build_chapter(1, expected, title="Bibliography", paragraph_count=5))
    assert (
        entry_extractor(
            draw_pdf(pages[0], *[[*page, (60, 45, "BIBLIOGRAPHY")] for page in pages[1:]])
        )
        == expected
    )


def test_find_reference_lists_handles_many_headings(entry_extractor):
    expected = generate_references(400)
    assert entry_extractor("\n".join(f"References\n{text}" for text in expected)) == expected


def test_find_reference_lists_warns_of_numbering_gap(list_finder):
    list_blocks = make_entries(generate_references(20), "[{}] ")
    result = list_finder(
        typeset_pdf(
            [*generate_prose(2), make_heading("References"), *list_blocks[:7], *list_blocks[10:]]
        )
    )
    assert len(result.entries) == 17
    assert result.warnings == ("the numbering of the references on page 1 skips 8 to 10",)


def test_find_reference_lists_warns_of_heading_without_entries(list_finder):
    result = list_finder(
        typeset_pdf(
            [*generate_prose(2), make_heading("References"), Paragraph("Ask the author for them.")]
        )
    )
    assert result.warnings == ("no references were found under their heading on page 1",)


def test_find_reference_lists_warns_of_unreadable_page(list_finder):
    def draw_outlines(canvas):
        for step in range(1100):
            canvas.rect(60 + step % 400, 100 + step // 4, 3, 3)

    pages = lay_out_pages(build_chapter(1, generate_references(150)))
    result = list_finder(draw_pdf(*pages[:-2], [draw_outlines], pages[-1]))
    assert result.warnings == (
        f"references may be lost on pages without readable text ({len(pages) - 1})",
    )


def test_find_reference_lists_is_equal_for_lazy_and_loaded_pages(shared):
    entry_count = 0
    for path in sorted(shared.glob("data/papers/*/*.pdf")):
        document = read_pdf(path.read_bytes(), Limits())
        lazy_result = find_reference_lists(document)
        assert lazy_result == find_reference_lists(replace(document, pages=list(document.pages))), (
            path.name
        )
        entry_count += len(lazy_result.entries)
    assert entry_count > 0


@pytest.mark.parametrize("space", ["", " ", "\t", "\xa0", "\u2009"])
def test_select_page_texts_finds_heading_with_detached_initial(space):
    assert select_page_texts(["The end.", f"The end.\nR{space}\nEFERENCES"]) == {1}

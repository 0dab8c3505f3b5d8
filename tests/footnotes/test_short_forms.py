"""Tests of resolving short forms and repeated-author placeholders."""

import pytest
from msgspec.structs import replace

from refld.extraction.short_forms import resolve_short_forms

MARLOWE_SALT = (
    "Edith Marlowe, Salt and Silver: Trade in the Fens (London: Avonside Press, 1994), 45."
)
MARLOWE_LINEN = "Edith Marlowe, Linen and Lye (Bristol: Avonside Press, 1991), 60."
PELLOW_DRAINS = "Thomas Pellow, Drains and Dykes (Ely: Fenland Books, 1961), 3."
OKAFOR_SLUICE = "Ruth Okafor, “The Price of a Sluice,” Rural Pasts 12, no. 2 (2001): 140–63."
DACRE_VOYLE_STRIKE = "Simon Dacre and Helen Voyle, The Printed Strike (Oxford: Ridgeway, 1988), 12."


def get_family_names(reference):
    return [name.family for name in reference.work.authors]


@pytest.mark.parametrize(
    ("short_form", "expected_index"),
    [
        *((ibid, 3) for ibid in ("Ibid.", "Ibid., pp. 1912–14.", "Ebd., S. 4.", "Id. at 9.")),
        *((ibid, 3) for ibid in ("Ivi, p. 3.", "Vgl. ebenda", "A.a.O., S. 4.", "Idem, p. 2.")),
        ("Marlowe, op. cit., p. 12.", 0),
        ("E. Marlowe, a. a. O., S. 12.", 0),
        ("Marlowe, Salt and Silver, 112.", 0),
        ("MARLOWE, Salt, cit., p. 112.", 0),
        ("Okafor, “Price of a Sluice,” 141.", 2),
        ("Pellow, supra note 2, at 14.", 1),
        ("Pellow, Drains (wie Anm. 2), S. 14.", 1),
        ("Pellow (n 2) 14.", 1),
        ("Pellow (Fn. 2), S. 14.", 1),
        ("See note 2 above.", 1),
        ("Dacre (n 4) 14.", 3),
        ("Dacre and Voyle, op. cit.", 3),
        ("Dacre et al., op. cit.", 3),
        ("Pellow 1961: 14.", 1),
        ("Pellow (1961), p. 14.", 1),
        ("Pellow, Drains and Dykes, supra note 1.", 1),
        # These are ambiguous or match no full citation.
        ("Pellow, supra note 1.", None),
        ("Pellow, supra note 40.", None),
        ("J. Pellow, op. cit.", None),
        ("Pellow 1962: 14.", None),
        ("Pellow, Windmills, cit., p. 4.", None),
        ("Dacre, op. cit.", None),
        ("Voyle, op. cit.", None),
        ("Llewin, op. cit., p. 3.", None),
        ("Ibid., 12 March 1890.", None),
    ],
)
def test_resolve_short_forms_finds_expected_target(reference_extractor, short_form, expected_index):
    reference = reference_extractor(
        MARLOWE_SALT, PELLOW_DRAINS, OKAFOR_SLUICE, DACRE_VOYLE_STRIKE, short_form
    )[4]
    assert (reference.short_form, reference.refers_to) == (True, expected_index)


def test_resolve_short_forms_keeps_fields_unchanged(reference_extractor):
    short_form = reference_extractor(MARLOWE_SALT, "Marlowe, op. cit., p. 12.")[1]
    assert (short_form.work.title, short_form.work.year, get_family_names(short_form)) == (
        None,
        None,
        ["Marlowe"],
    )


def test_resolve_short_forms_disambiguates_by_title_or_note(reference_extractor):
    references = reference_extractor(
        MARLOWE_SALT, MARLOWE_LINEN, "Marlowe, op. cit.", "Marlowe, Linen, 4.", "Marlowe (n 1) 4."
    )
    assert [reference.refers_to for reference in references[2:]] == [None, 1, 0]


def test_resolve_short_forms_merges_repeated_full_citations(reference_extractor):
    assert (
        reference_extractor(MARLOWE_SALT, MARLOWE_SALT, PELLOW_DRAINS, "Marlowe, op. cit.")[
            3
        ].refers_to
        == 0
    )


def test_resolve_short_forms_follows_ibid_chain(reference_extractor):
    references = reference_extractor(
        MARLOWE_SALT, PELLOW_DRAINS, "Marlowe, op. cit.", "Ibid.", "Ibid., 4."
    )
    assert [reference.refers_to for reference in references[2:]] == [0, 0, 0]


@pytest.mark.parametrize(
    "intervening_notes",
    [
        ["County Record Office, box Q/12, letter from the steward"],
        ["The steward thought otherwise."],
        ["Llewin, op. cit."],
        [f"{PELLOW_DRAINS} But see the letter that the steward wrote to the board."],
        [f"{PELLOW_DRAINS} County Record Office, box Q/12."],
        [f"{PELLOW_DRAINS[:-1]}; {MARLOWE_LINEN}"],
    ],
)
def test_resolve_short_forms_leaves_ibid_unresolved_after_unknown_source(
    reference_extractor, intervening_notes
):
    *_, first, second = reference_extractor(MARLOWE_SALT, *intervening_notes, "Ibid., 4.", "Ibid.")
    assert first.short_form and second.short_form
    assert first.refers_to is second.refers_to is None


def test_resolve_short_forms_disambiguates_ibid_by_page(reference_extractor):
    assert (
        reference_extractor(f"{MARLOWE_SALT[:-1]}; {OKAFOR_SLUICE}", "Ibid., p. 150.")[2].refers_to
        == 1
    )


def test_resolve_short_forms_treats_ibid_journal_article_as_work(reference_extractor):
    list_entries = ["A. Roe, Phys. Moss B 12, 345 (1990).", "B. Poe, ibid. 13, 45 (1991)."]
    assert not reference_extractor(list_entries=list_entries)[1].short_form


@pytest.mark.parametrize(
    "notes",
    [
        ("Rahn, NJW 2004, 1287.", "Rahn, NJW 2004, 12."),
        ("OVG Kiel, OVGE 46, 295.", "OVG Kiel, OVGE 46, 100."),
        ("Fenland Courier, 18 March 1947, p. 2.", "Fenland Courier, 19 March 1947, p. 2."),
    ],
)
def test_resolve_short_forms_does_not_link_articles_of_one_periodical(reference_extractor, notes):
    assert [reference.refers_to for reference in reference_extractor(MARLOWE_SALT, *notes)] == [
        None
    ] * 3


def test_resolve_short_forms_treats_chapter_of_cited_book_as_work(reference_extractor):
    chapter = "Ann Corrie, “Slate Roofs,” in Dacre and Voyle, op. cit., pp. 3–20."
    assert not reference_extractor(DACRE_VOYLE_STRIKE, chapter)[1].short_form


def test_resolve_short_forms_treats_unmatched_short_title_as_work(reference_extractor):
    assert not reference_extractor(MARLOWE_SALT, "Tom Llewin, “Chapel and Union,” 55.")[
        1
    ].short_form


def test_select_entries_skips_short_form_of_listed_work(reference_extractor):
    list_entries = ["Llewin, Tom. Roofs of Wales. Cardiff: Menai Press, 1984."]
    references = reference_extractor(
        MARLOWE_SALT, PELLOW_DRAINS, "Llewin, op. cit., p. 4.", "Ibid.", list_entries=list_entries
    )
    assert [reference.text for reference in references] == [
        *list_entries,
        MARLOWE_SALT,
        PELLOW_DRAINS,
    ]


@pytest.mark.parametrize(
    "placeholder", ["———.", "—.", "______.", "---.", "Ders.", "Idem.", "— — —."]
)
def test_resolve_short_forms_copies_authors_for_placeholder(reference_extractor, placeholder):
    first = "Carrow, Edith, and Piet Smedt. 1991. Linen and Lye. Bristol: Avonside Press."
    later_entries = [
        f"{placeholder} {year}. Soap Prices. Leeds: Aireside Press." for year in (1997, 2004)
    ]
    references = reference_extractor(list_entries=[first, *later_entries])
    assert [get_family_names(reference) for reference in references] == [["Carrow", "Smedt"]] * 3
    assert not any(reference.short_form for reference in references)


def test_resolve_short_forms_appends_author_after_dash(reference_extractor):
    list_entries = [
        "Carrow, Edith. 1991. Linen and Lye. Bristol: Avonside Press.",
        "———, and Piet Smedt. 2004. Soap Prices. Leeds: Aireside Press.",
        "———. 2006. Starch. Leeds: Aireside Press.",
    ]
    assert get_family_names(reference_extractor(list_entries=list_entries)[1]) == [
        "Carrow",
        "Smedt",
    ]


def test_resolve_short_forms_treats_dash_before_name_as_bullet(reference_extractor):
    list_entries = [
        f"– {name}, E. (1991). Linen and lye. Bristol: Avonside." for name in ("Roe", "Poe")
    ]
    assert get_family_names(reference_extractor(list_entries=list_entries)[1]) == ["Poe"]


def test_resolve_short_forms_resolves_idem_with_short_forms(reference_extractor):
    references = reference_extractor(
        MARLOWE_SALT,
        PELLOW_DRAINS,
        f"Marlowe, op. cit.; id., {MARLOWE_LINEN[15:]}",
        "Ead., Salt and Silver, 3.",
    )
    assert references[3].work.authors == references[0].work.authors
    assert (references[3].short_form, references[4].refers_to) == (False, 0)


def test_resolve_short_forms_does_not_copy_authors_across_gap(reference_extractor):
    references = reference_extractor(
        MARLOWE_SALT, "So the steward says.", "Ders., Das Siel, Kiel 1990, S. 4."
    )
    assert references[1].work.authors == ()


def test_resolve_short_forms_updates_authors_after_correction(reference_extractor):
    list_entries = [
        "Carrow, Edith. 1991. Linen and Lye. Bristol: Avonside Press.",
        "———, and Piet Smedt. 2004. Soap Prices. Leeds: Aireside Press.",
        "Roe, Jane. 1980. Tides. Leeds: Aireside Press.",
    ]
    carrow, dash, roe = reference_extractor(list_entries=list_entries)
    assert resolve_short_forms([carrow, dash]) == [carrow, dash]
    assert get_family_names(resolve_short_forms([roe, dash])[1]) == ["Roe", "Smedt"]


def test_resolve_short_forms_handles_thousands_of_notes(reference_extractor):
    full, short_form = reference_extractor(MARLOWE_SALT, "Marlowe, Salt, supra note 1.")
    references = []
    for number in range(1, 5_000, 2):
        work = replace(full.work, title=f"Salt {number}")
        text = f"Marlowe, Salt, supra note {number}."
        references.append(replace(full, work=work, marker=str(number)))
        references.append(replace(short_form, text=text, marker=str(number + 1), refers_to=None))
    assert [reference.refers_to for reference in resolve_short_forms(references)[1::2]] == [
        *range(0, 5_000, 2)
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ibid., p. 4.", True),
        ("Marlowe, op. cit., p. 12.", True),
        ("Marlowe, supra note 3, at 12.", True),
        ("Marlowe 1994, p. 12.", True),
        (MARLOWE_SALT, False),
        ("Ders., Das Siel, Kiel 1990.", False),
        ("J. Roe, private communication (2001).", False),
        ("Roe, J. (2001). Supra-national law. Leeds: Aireside.", False),
        ("Roe, J. (2001). Ibid: a life in footnotes. Leeds: Aireside.", False),
        ("Ivi, K. (2001). Bog pines. Tartu: Soo Press.", False),
        ("Roe, J. Tides. Technical report (Note 12), Fen Board, 1990.", False),
        ("Roe, J. Tides and supra molecular silt. Fen Letters, 1990.", False),
    ],
)
def test_parse_references_flags_short_forms(pipeline, text, expected):
    assert pipeline.parse_references([text])[0].short_form is expected

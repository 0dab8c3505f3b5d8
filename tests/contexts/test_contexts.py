import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.pdf_builder import SUPERSCRIPT_PATTERN

from refld.extraction.contexts import find_mentions
from refld.extraction.contexts.sentences import MAX_SENTENCE_LENGTH
from refld.records.documents import CitationAnchor, Passage
from refld.records.references import RawReference, Reference
from refld.records.works import AgentName, Work


def build_passage(text, **fields):
    """Return a passage of `text`, in which "^{12}" denotes a superscript."""
    plain_text, superscript_ranges = "", []
    for index, part in enumerate(SUPERSCRIPT_PATTERN.split(text)):
        superscript_ranges += [(len(plain_text), len(plain_text) + len(part))] * (index % 2)
        plain_text += part
    return Passage(plain_text, superscript_ranges=tuple(superscript_ranges), **{"page": 2} | fields)


def find_entry_mentions(passages, entries):
    references = [Reference(entry.text, (), entry.work or Work(), 1) for entry in entries]
    return find_mentions(passages, entries, references)


def build_numbered_entries(entry_count, **fields):
    return [
        RawReference("A work", str(number), **{"page": 9, "key": f"b{number}"} | fields)
        for number in range(1, entry_count + 1)
    ]


def find_cited_numbers(text, entries):
    """Return the 1-based position in `entries` of the entry of each mention in `text`."""
    mentions_by_entry = find_entry_mentions([build_passage(text)], entries)
    return [number for number, mentions in enumerate(mentions_by_entry, 1) for _ in mentions]


def build_author_year_entry(family_names, year, suffix=None, title="Tides"):
    authors = tuple(AgentName("A.", family_name) for family_name in family_names.split(", "))
    work = Work(authors=authors, year=year, year_suffix=suffix, title=title)
    return RawReference(
        f"{family_names} ({year or 'n.d.'}{suffix or ''}). {title}.", page=9, work=work
    )


@pytest.mark.parametrize(
    ("text", "expected_numbers"),
    [
        ("Moss grows [1], slowly [2, 4].", [1, 2, 4]),
        ("Moss grows [1,3–5].", [1, 3, 4, 5]),
        ("Moss grows [2]–[4], [7].", [2, 3, 4, 7]),
        ("Moss grows [1\u037e 3].", [1, 3]),
        ("Moss grows [2e4].", [2, 3, 4]),
        ("Moss grows [see 2, p. 7] and [3, Theorem 4.1].", [2, 3]),
        ("Moss grows (1, 2) and dies (3-4).", [1, 2, 3, 4]),
        ("Moss grows^{1,2} and dies.^{3–5} So we think.", [1, 2, 3, 4, 5]),
        ("The moss often grows¹˒² and then dies³.", [1, 2, 3]),
        ("The moss often grows^{1,2}, much as said in ref. 6.", [1, 2, 6]),
        ("Moss [1] lies in [0, 1] and x = [2, 3], as does t[4].", [1]),
        ("Moss [1] holds triazolo[1,5-a]pyrimidine.", [1]),
        ("Moss [1] follows from (2) and (3).", [1]),
        ("Moss (1, 2) follows from Eq. (3), in 12 (4) of them: (5) is next.", [1, 2]),
        ("Moss^{1,4} covers 5 m^{2} with 10^{3} cells and ^{3}H, R^{2} being low.", [1, 4]),
        ("The area is 5 m^{2} at the site^{3}.", []),
    ],
)
def test_find_mentions_resolves_numbers(text, expected_numbers):
    assert find_cited_numbers(text, build_numbered_entries(8)) == expected_numbers


@pytest.mark.parametrize(
    ("text", "expected_markers"),
    [
        ("Moss grows [10001].", ["10001"]),
        ("Moss grows [9998, 10002].", ["9998", "10002"]),
        ("Moss grows [9999–10001].", ["9999", "10000", "10001"]),
        ("Moss grows [10001-02].", ["10001", "10002"]),
        ("Moss grows [10000]–[10002].", ["10000", "10001", "10002"]),
        ("Moss grows (10000)–(10002).", ["10000", "10001", "10002"]),
        ("The moss often grows^{10001,10002} and then dies.", ["10001", "10002"]),
        ("Moss grows, as in ref. 10001.", ["10001"]),
        ("Moss [10001] has counts in [10002, 65535] at site [54321].", ["10001"]),
    ],
)
def test_find_mentions_resolves_five_digit_numbers(text, expected_markers):
    entries = [RawReference("A work", str(number), 9) for number in range(9998, 10003)]
    markers = [entries[number - 1].marker for number in find_cited_numbers(text, entries)]
    assert markers == expected_markers


def test_find_mentions_expands_five_digit_range_in_one_anchor():
    entries = build_numbered_entries(10003)
    anchors = (CitationAnchor(6, 17, ("b10000",)),)
    passage = build_passage("Moss [10000–10002] grows.", anchors=anchors)
    mentions_by_entry = find_entry_mentions([passage], entries)
    assert [len(mentions) for mentions in mentions_by_entry[-5:]] == [0, 1, 1, 1, 0]


def test_find_mentions_ignores_affiliation_markers():
    passages = [
        build_passage("Ada Fenwick^{1,2} and Tom Okoro^{3}", page=1),
        build_passage("^{1}Department of Botany, ^{2}Upland Institute", page=1),
        build_passage("Moss is known to grow where there is silt.^{2,4}", page=1),
    ]
    assert [
        len(mentions) for mentions in find_entry_mentions(passages, build_numbered_entries(4))
    ] == [0, 1, 0, 1]


def test_find_mentions_resolves_keys():
    entries = [RawReference("A work", key, 9) for key in ("Fen84", "OJ+01", "Zel99a")]
    assert find_cited_numbers(
        "Moss [Fen84, OJ^{+}01] grows [see Zel99a, p. 3] [sic].", entries
    ) == [1, 2, 3]


def test_find_mentions_resolves_numbers_per_chapter():
    entries = build_numbered_entries(2, page=5) + build_numbered_entries(2, page=12, list_index=1)
    passages = [build_passage("Moss [1].", page=3), build_passage("Silt [2].", page=8)]
    assert [len(mentions) for mentions in find_entry_mentions(passages, entries)] == [1, 0, 0, 1]


AUTHOR_YEAR_ENTRIES = [
    build_author_year_entry("Fenwick", 2004, "a"),
    build_author_year_entry("Fenwick", 2004, "b", "Mills"),
    build_author_year_entry("Fenwick", 2007),
    build_author_year_entry("Fenwick, Okoro", 2007),
    build_author_year_entry("Fenwick, Okoro, Jessop", 2007),
    build_author_year_entry("van der Müller", 1999),
    RawReference(
        "Upland Water Board (n.d.). Silt.",
        page=9,
        work=Work(authors=(AgentName(name="Upland Water Board"),), title="Silt"),
    ),
    build_author_year_entry("Zeller", 2010, title="Peat"),
    build_author_year_entry("Zeller", 2010, title="Chalk"),
]


@pytest.mark.parametrize(
    ("text", "expected_numbers"),
    [
        ("Fenwick (2007) says so.", [3]),
        ("It is so (Fenwick & Okoro, 2007; Fenwick et al. 2007).", [4, 5]),
        ("So ist es (vgl. Fenwick/Okoro 2007: 12 f.; Fenwick u. a. 2007).", [4, 5]),
        ("It is so (Fenwick 2004b).", [2]),
        ("It is so (Fenwick, 2004a, b, 2007).", [1, 2, 3]),
        ("Fenwick and colleagues’ (2007) survey.", [5]),
        ("Fenwick says much the same (2007: 12).", [3]),
        ("It is so (van der Mueller 1999^{3}).", [6]),
        ("It is so (Fenwick, our translation, 2007).", [3]),
        ("It is so (UWB, n.d.).", [7]),
        ("Fenwick was born in 2007, and Okoro (1990) is not listed.", []),
        ("Either may be meant (Zeller 2010).", []),
        ("It is so (Zeller, Chalk 23).", [9]),
    ],
)
def test_find_mentions_resolves_author_names(text, expected_numbers):
    assert find_cited_numbers(text, AUTHOR_YEAR_ENTRIES) == expected_numbers


def test_find_mentions_resolves_note_marker_to_all_its_entries():
    entries = [
        RawReference("A work", marker, page, is_in_note=True)
        for marker, page in [("1", 2), ("1", 2), ("1", 3)]
    ]
    text = "Moss grows.^{1} It dies, and then it grows again.^{1}"
    mentions_by_entry = find_entry_mentions([build_passage(text, page_breaks=((20, 3),))], entries)
    assert [[mention.page for mention in mentions] for mentions in mentions_by_entry] == [
        [2],
        [2],
        [3],
    ]


def test_find_mentions_expands_anchor_range():
    anchors = (CitationAnchor(6, 7, ("b1",)), CitationAnchor(8, 9, ("b3",)))
    mentions_by_entry = find_entry_mentions(
        [build_passage("Moss [1–3] grows.", anchors=anchors)], build_numbered_entries(4)
    )
    assert [[mention.marker for mention in mentions] for mentions in mentions_by_entry] == [
        ["1–3"]
    ] * 3 + [[]]


def test_find_mentions_adds_untagged_citation_once():
    tagged_passage = build_passage("Moss [1] grows [2].", anchors=(CitationAnchor(5, 8, ("b1",)),))
    assert [
        len(mentions)
        for mentions in find_entry_mentions([tagged_passage], build_numbered_entries(3))
    ] == [1, 1, 0]


def test_find_mentions_returns_marker_sentence_section_and_page():
    text = "It rained. The ﬁrst  10^{5} cells (cf. Fig. 2) died.^{1,2} Then it was dry."
    (mention,), _ = find_entry_mentions(
        [build_passage(text, section="2 Results")], build_numbered_entries(2)
    )
    assert mention.sentence == "The first 10⁵ cells (cf. Fig. 2) died.[1,2]"
    assert (mention.marker, mention.section, mention.page) == ("1,2", "2 Results", 2)


def test_find_mentions_truncates_long_sentence_around_marker():
    ((mention,),) = find_entry_mentions(
        [build_passage("moss " * 500 + "[1] " + "silt " * 500)], build_numbered_entries(1)
    )
    assert len(mention.sentence) <= MAX_SENTENCE_LENGTH + len("…  …")
    assert mention.sentence.startswith("… moss")
    assert "moss [1] silt" in mention.sentence


TEXT_FRAGMENTS = [
    "Fenwick",
    " ",
    "2007",
    "a",
    "(",
    ")",
    "[",
    "]",
    "1",
    "-",
    ", ",
    ". ",
    "^{2}",
    "et al.",
    "³",
]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.sampled_from(TEXT_FRAGMENTS), max_size=25),
    st.sampled_from([AUTHOR_YEAR_ENTRIES, build_numbered_entries(3)]),
)
def test_find_mentions_returns_complete_mentions_for_any_text(fragments, entries):
    mentions_by_entry = find_entry_mentions(
        [build_passage("".join(fragments)), build_passage("Fenwick (2007) agrees [1, 2, 3].")],
        entries,
    )
    assert len(mentions_by_entry) == len(entries)
    assert any(mentions_by_entry)
    assert all(
        mention.marker and mention.sentence
        for mentions in mentions_by_entry
        for mention in mentions
    )

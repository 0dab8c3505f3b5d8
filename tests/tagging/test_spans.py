import pytest
from support.tagged_references import parse_tagged_reference

from refld.extraction.tagging.spans import append_field_spans
from refld.extraction.tagging.states import STATE_NAMES, convert_spans_to_states
from refld.extraction.tagging.tokens import find_token_offsets, split_tokens_and_gaps


@pytest.mark.parametrize(
    ("field", "raw_text", "expected"),
    [
        ("editor", "под общ. ред. А. Б. Роева", [("editor", "А. Б. Роева")]),
        ("editor", "Roe, A. (Eds.),", [("editor", "Roe, A.")]),
        ("editor", "Ute Roe (Hg.): W. G. Poe", [("editor", "Ute Roe")]),
        ("editor", "Roe HG, editors.", [("editor", "Roe HG")]),
        ("editor", "Ed Roe et al. (eds)", [("editor", "Ed Roe")]),
        ("editor", "hrsg. von Ute Roe,", [("editor", "Ute Roe")]),
        ("editor", "sous la direction d’Anne Roe", [("editor", "Anne Roe")]),
        ("editor", "a cura di A. Roe", [("editor", "A. Roe")]),
        ("author", "Roe, U. A.", [("author", "Roe, U. A.")]),
        ("author", "Roe u. a.", [("author", "Roe"), ("etal", "u. a.")]),
        ("author", "———.", [("author", "———")]),
        ("volume", "Vol. V,", [("volume", "V")]),
        ("volume", "12. Jg.", [("volume", "12")]),
        ("pages", "pp. S12-S19.", [("pages", "S12-S19")]),
        ("pages", "12S-19S", [("pages", "12S-19S")]),
        ("pages", "312 p.", [("pages", "312 p")]),
        ("pages", "S. 12f.", [("pages", "12")]),
        ("title", "“Why tides?”", [("title", "Why tides?")]),
        ("title", "¿Por qué?", [("title", "¿Por qué?")]),
        ("title", "“Ebb” and flow (revisited).", [("title", "“Ebb” and flow (revisited)")]),
        ("title", "« Les marées » dans La mer", [("title", "Les marées"), ("booktitle", "La mer")]),
        ("title", "Tides (= Sea Studies)", [("title", "Tides"), ("series", "Sea Studies")]),
        (
            "title",
            "Gezeiten. Dritte, erweiterte Auflage",
            [("title", "Gezeiten"), ("edition", "Dritte, erweiterte Auflage")],
        ),
        ("title", "Die erste Auflage", [("title", "Die erste Auflage")]),
        ("editor", "Tides, hrsg. von U. Roe", [("title", "Tides"), ("editor", "U. Roe")]),
        ("editor", "Compiled by A. Roe", [("editor", "A. Roe")]),
        ("publisher", "Dune, coll. Marées", [("publisher", "Dune"), ("series", "Marées")]),
        ("publisher", "Dune, « Marées »", [("publisher", "Dune"), ("series", "Marées")]),
        ("publisher", "Dune, Collins", [("publisher", "Dune, Collins")]),
        ("pages", "pp. 37 et 233", [("pages", "37"), ("pages", "233")]),
        ("pages", "P03001", [("pages", "P03001")]),
        ("editor", "林海主编", [("editor", "林海")]),
        ("title", "Tides in C++.", [("title", "Tides in C++")]),
        ("journal", "Proc. R. Soc.,", [("journal", "Proc. R. Soc.")]),
        ("booktitle", "Proc. of the Tides Workshop", [("workshop", "Proc. of the Tides Workshop")]),
        ("booktitle", "ICML", [("conference", "ICML")]),
        ("identifier", "ISSN 1234-5678", [("identifier", "ISSN 1234-5678")]),
        (
            "identifier",
            "doi: 10.1000/a(1)b. PMID: 123; URL: http://example.org/a/",
            [("doi", "10.1000/a(1)b"), ("pmid", "123"), ("url", "http://example.org/a/")],
        ),
    ],
)
def test_append_field_spans_excludes_keywords_and_outer_punctuation(field, raw_text, expected):
    offsets, spans = find_token_offsets(raw_text), []
    append_field_spans(spans, raw_text, offsets[0][0], offsets[-1][1], field, 1.0)
    assert [(span.label, raw_text[span.start : span.end]) for span in spans] == expected


def test_convert_spans_to_states_accepts_keywords_inside_or_outside_spans():
    outside = parse_tagged_reference(
        "See {title:Ebb}. In {editor:A. Roe} (ed.), {booktitle:Sea}, pp. {pages:1-2}"
    )
    inside = parse_tagged_reference(
        "See {title:Ebb.} In {editor:A. Roe (ed.),} {booktitle:Sea,} {pages:pp. 1-2}"
    )
    states = convert_spans_to_states(outside.text, outside.spans)
    assert states == convert_spans_to_states(inside.text, inside.spans)
    assert [STATE_NAMES[state] for state in states] == [
        *("lead", "title", "in", "editor", "editor+", "editor+", "booktitle"),
        *("pages", "pages+", "pages+"),
    ]


def test_split_tokens_and_gaps_finds_token_boundaries():
    tokens = split_tokens_and_gaps("— Roe 2004a;3rd:S12, 12f. https://example.org/a_(b)/c. किताब")[
        1::2
    ]
    assert tokens == [
        "—",
        "Roe",
        "2004a",
        "3rd",
        "S12",
        "12",
        "f",
        "https://example.org/a_(b)/c",
        "किताब",
    ]


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        (
            "{author:A. Roe, ‘Salt}: {title:Trade}’",
            [("author", "A. Roe"), ("title", "Salt: Trade")],
        ),
        ("{author:A. Roe, B.} {editor:Poe} (eds.)", [("editor", "A. Roe, B. Poe")]),
        (
            "{author:Roe A, Poe B. Salt}: {title:a review}",
            [("author", "Roe A, Poe B."), ("title", "Salt: a review")],
        ),
        (
            "“{title:Salt in the} {journal:North Sea,” Tides}",
            [("title", "Salt in the North Sea"), ("journal", "Tides")],
        ),
        ("{author:Anne ROE éd}., 2004", [("editor", "Anne ROE")]),
        (
            "{author:Roe, A. B. Coastal} {title:tides}",
            [("author", "Roe, A. B."), ("title", "Coastal tides")],
        ),
        (
            "{title:Tides (Dune Institute}, {tech:Report 4})",
            [("title", "Tides"), ("note", "Dune Institute"), ("tech", "Report 4")],
        ),
        ("{title:Kelp (Laminaria sp}.). 2004", [("title", "Kelp (Laminaria sp")]),
        (
            "{title:Tides, Oslo: Dune Institute}, May 2004.",
            [("title", "Tides"), ("location", "Oslo"), ("publisher", "Dune Institute")],
        ),
        (
            "{title:Tides in Oslo, Norway: University Data}. Sea 4",
            [("title", "Tides in Oslo, Norway: University Data")],
        ),
        (
            "{organization:université d}’{location:Orléans}",
            [("organization", "université d’Orléans")],
        ),
        ("{pages:e2031}{identifier:XY000123}", [("pages", "e2031XY000123")]),
        (
            "{booktitle:Eur. Conf. on Artif}. {location:Intell}. ({publisher:ECAI}) (2012)",
            [("conference", "Eur. Conf. on Artif. Intell. (ECAI)")],
        ),
        (
            "{booktitle:Conf. on Knowl}. {location:Repr. and Tides (KRT}) (2004)",
            [("conference", "Conf. on Knowl. Repr. and Tides (KRT)")],
        ),
        (
            "{booktitle:Int. Conf. on Robotics}. {publisher:Springer}. 2004",
            [("conference", "Int. Conf. on Robotics"), ("publisher", "Springer")],
        ),
        (
            "{booktitle:Annual Coastal Meeting}, {publisher:ACM}, 2004",
            [("conference", "Annual Coastal Meeting"), ("publisher", "ACM")],
        ),
        ("{title:Tides}. {publisher:ISWC}, 2006.", [("title", "Tides"), ("conference", "ISWC")]),
        ("{title:Tides}. {publisher:OECD}, 2006.", [("title", "Tides"), ("publisher", "OECD")]),
        (
            "{title:Tides}. {publisher:AAAI}, Menlo Park",
            [("title", "Tides"), ("publisher", "AAAI")],
        ),
        (
            "{title:Tides}. {publisher:ACM TOIS} (2013)",
            [("title", "Tides"), ("journal", "ACM TOIS")],
        ),
        ("{location:Bergen}, {publisher:Norway} (2010)", [("location", "Bergen, Norway")]),
        ("{journal:Commun}. {publisher:ACM} (2014)", [("journal", "Commun. ACM")]),
        (
            "{title:Tides. Ocean Engineering}, {journal:IEEE Journal of}, 20",
            [("title", "Tides"), ("journal", "Ocean Engineering, IEEE Journal of")],
        ),
        (
            "{booktitle:Tides. Number 12 in} {series:LNCS}",
            [("booktitle", "Tides"), ("volume", "12"), ("series", "LNCS")],
        ),
        ("{author:A. Roe} (a cura di)", [("editor", "A. Roe")]),
        (
            "{title:Why}? {journal:Tides at sea. Naval Review}",
            [("title", "Why? Tides at sea"), ("journal", "Naval Review")],
        ),
    ],
)
def test_append_field_spans_corrects_boundaries(marked, expected):
    reference, spans = parse_tagged_reference(marked), []
    for span in reference.spans:
        append_field_spans(spans, reference.text, span.start, span.end, span.label, 1.0)
    assert [(span.label, reference.text[span.start : span.end]) for span in spans] == expected

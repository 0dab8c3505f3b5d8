from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.tagged_references import get_labelled_spans, parse_tagged_reference

from refld.extraction.tagging import ReferenceTagger, token_features
from refld.limits import MAX_REFERENCE_LENGTH
from refld.records.references import FieldLabel

CASES = [
    "{author:Roe, J., & Poe, M.} ({date:2004a}). {title:Tides of the northern shelf}. "
    "{journal:Journal of Coastal Research}, {volume:7}({issue:2}), {pages:467-486}. "
    "doi:{doi:10.1000/xyz}",
    "{author:Aldane HG, Brisk T}, {etal:et al.} {title:Salt intake in harbour pilots}. "
    "{journal:J Occup Med}. {date:2011};{volume:53}({issue:4}):{pages:12-9}. PMID: {pmid:21400001}",
    "[{marker:3}] {author:A. Corvin and B. Dunmore}, “{title:Routing ferries with ant colonies},” "
    "in {conference:Proc. 5th Int. Conf. on Transport Logistics}, {location:Oslo, Norway}, "
    "{date:2009}, pp. {pages:1-8}.",
    "{author:Elstob, C.}: {title:Linking records}. In: {editor:Fenwick, D., Garrod, E.} (eds.) "
    "{workshop:Proceedings of the 2nd Workshop on Maritime Data}. {series:LNCS}, vol. "
    "{volume:7001}, pp. {pages:33-47}. {publisher:Springer}, {location:Heidelberg} ({date:2012})",
    "{author:M. Garrod and L. Brisk}. {title:Linking the tide tables}. "
    "{journal:Journal of Coastal Informatics}, {volume:12}({issue:3}):{pages:201-219}, "
    "{date:2014}.",
    "{author:F. Hallam}. {title:A model of eel migration}. {tech:PhD thesis}, "
    "{organization:University of Bergen}, {date:1998}.",
    "{author:G. Aldane}, {journal:Phys. Rev. Lett.} {volume:88}, {pages:1201} ({date:2002}).",
    "{author:Ida Brisk}. {date:2021}. {title:Learning to predict the tide}. "
    "arXiv:{arxiv:2104.01234}.",
    "{author:Corvin, Anne}. {title:The Salt Road}. Translated by {translator:Peter Dunmore}. "
    "{edition:2nd ed}. {location:London}: {publisher:Routledge}, {date:1987}. "
    "ISBN {isbn:978-0-415-00000-2}.",
    "Vgl. {author:Jana Elsner/Uwe Fenk}, {title:Der Hafen als Markt}, in: {editor:Karl Gerold} "
    "(Hrsg.), {booktitle:Küste und Gesellschaft}, {location:Kiel} {date:1999}, S. {pages:45}ff.",
    "{author:Luc Hamel}, « {title:Qui paie le pilote ?} », {journal:Revue d’histoire maritime}, "
    "n° {issue:12}, {date:2003}, p. {pages:5-21}.",
    "{author:Edith Marlowe}, {title:Salt and Silver: Trade in the Fens} ({location:London}: "
    "{publisher:Avonside Press}, {date:1994}), {pages:45}.",
    "{author:Paz, L.} ({date:2012}). {title:¿Quién paga al piloto? Puertos y comercio en Galicia}. "
    "{journal:Revista de Historia Naval}, {volume:30}({issue:2}), {pages:5-21}.",
    "{author:Aldane}, {note:op. cit}., p. {pages:12}.",
    "{author:Орлов И. П.} {title:Приливы северных морей} // {journal:Вопросы географии}. "
    "{date:1987}. № {issue:4}. С. {pages:11-19}.",
    "{author:World Harbour Association}. ({date:2019}). {title:Annual traffic figures}. "
    "{note:Retrieved from} {url:https://example.org/traffic}",
]
TEXTS = [parse_tagged_reference(case).text for case in CASES]


@pytest.mark.parametrize("case", CASES, ids=lambda case: parse_tagged_reference(case).text[:24])
def test_tag_references_finds_labels_and_offsets(tagger, case):
    expected = parse_tagged_reference(case)
    assert get_labelled_spans(tagger.tag_references([expected.text])[0]) == get_labelled_spans(
        expected
    )


def test_cases_cover_every_label_except_identifier():
    covered_labels = {span.label for case in CASES for span in parse_tagged_reference(case).spans}
    assert set(get_args(FieldLabel)) - covered_labels == {"identifier"}


@pytest.mark.parametrize("text", ["Ibid.", "ebenda", "Ebd., S. 4.", "op. cit."])
def test_tag_references_never_labels_back_reference_as_title_or_author(tagger, text):
    assert not {"title", "author"} & {span.label for span in tagger.tag_references([text])[0].spans}


def test_tag_references_is_independent_of_batch(tagger):
    individual_results = [ReferenceTagger(tagger.model).tag_references([text])[0] for text in TEXTS]
    assert tagger.tag_references(TEXTS) == individual_results
    assert tagger.tag_references(["", *TEXTS[::-1]] * 40)[-len(TEXTS) :] == individual_results[::-1]


def test_tag_references_is_independent_of_cache_eviction(tagger, monkeypatch):
    expected = tagger.tag_references(TEXTS)
    monkeypatch.setattr(token_features, "_TOKEN_SLOT_BIT_COUNT", 2)
    small_cache_tagger = ReferenceTagger(tagger.model)
    assert [small_cache_tagger.tag_references([text])[0] for text in TEXTS] == expected
    assert small_cache_tagger.tag_references(TEXTS) == expected


def test_tag_references_is_thread_safe(tagger):
    shared_tagger = ReferenceTagger(tagger.model)
    with ThreadPoolExecutor(4) as pool:
        assert list(
            pool.map(lambda text: shared_tagger.tag_references([text])[0], TEXTS)
        ) == tagger.tag_references(TEXTS)


def test_tag_references_gives_scrambled_text_low_confidence(tagger):
    clear, scrambled = tagger.tag_references(
        [TEXTS[0], "Tides 7 Roe shelf, 2004 notes Poe 12 Kiel the"]
    )
    assert scrambled.confidence < 0.5 < clear.confidence
    assert clear.spans
    assert all(span.confidence >= clear.confidence for span in clear.spans)


def test_tag_references_applies_list_style(tagger):
    style = "{}, A. ({}). A history of the harbour. {}: Quayside."
    confident_texts = [style.format("Roe", 1990 + index, "London") for index in range(8)]
    uncertain_text = "Poe, B. (2001). Sea walls. Marram: Quayside."
    individual_result = tagger.tag_references([uncertain_text])[0]
    list_result = tagger.tag_references([*confident_texts, uncertain_text], one_list=True)[-1]
    assert get_labelled_spans(list_result)[-2:] == [
        ("location", "Marram"),
        ("publisher", "Quayside"),
    ]
    assert list_result.confidence >= individual_result.confidence


@pytest.mark.parametrize(
    "fragment", ["A. Roe, ", "1 ", "(", "www.", "x", "\0", "\ud800 a", "doi: "]
)
def test_tag_references_accepts_maximum_length(tagger, fragment):
    text = (fragment * MAX_REFERENCE_LENGTH)[:MAX_REFERENCE_LENGTH]
    (tagged,) = tagger.tag_references([text])
    assert tagged.text == text
    assert 0 <= tagged.confidence <= 1


FRAGMENTS = st.sampled_from(
    [*" ".join(TEXTS).split(), *'()[]“”"«».,:;', "et al.", "\0", "\udc80", "²"]
)
STRINGS = st.one_of(st.text(), st.lists(FRAGMENTS).map(" ".join), st.lists(FRAGMENTS).map("".join))


@settings(derandomize=True, max_examples=300, deadline=None)
@given(texts=st.lists(STRINGS, max_size=6), one_list=st.booleans())
def test_tag_references_returns_ordered_spans_within_text(tagger, texts, one_list):
    for text, tagged in zip(texts, tagger.tag_references(texts, one_list=one_list), strict=True):
        assert tagged.text == text
        assert 0 <= tagged.confidence <= 1
        assert all(0 <= span.start < span.end <= len(text) for span in tagged.spans)
        assert all(first.end <= second.start for first, second in pairwise(tagged.spans))

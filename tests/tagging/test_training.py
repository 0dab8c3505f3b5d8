"""Tests of the code that rebuilds the default model."""

import re
from random import Random
from typing import get_args

import pytest
from support.tagged_references import (
    get_labelled_spans,
    make_custom_style_references,
    parse_tagged_reference,
)

from refld.extraction.tagging import ReferenceTagger
from refld.extraction.tagging.lexicon import Lexicon
from refld.extraction.tagging.model import CrfModel
from refld.records.references import FieldLabel
from refld.text.gazetteers import GazetteerName, load_gazetteer
from training import csl
from training.corpora import relabel_field
from training.examples import LANGUAGE_WEIGHTS
from training.grammar import Grammar
from training.noise import add_noise, localise_characters
from training.train import train_model


class StubValues:
    def sample_value(self, value_type, language, random):
        return random.choice(("Tides", "Sea walls"))

    def sample_person(self, language, random):
        return "Anne-Marie", "Roe"


@pytest.mark.parametrize("language", LANGUAGE_WEIGHTS)
def test_grammar_generates_labelled_references(language):
    grammar = Grammar(StubValues(), Random(0))
    for _ in range(500):
        reference = grammar.generate_reference(language)
        assert not re.search(r"[{}⟨⟩|~]|\d\* ", reference.text)
        assert reference.spans
        assert {span.label for span in reference.spans} <= set(get_args(FieldLabel))


def test_damage_keeps_spans_aligned():
    reference, random = (
        parse_tagged_reference("{author:Ann Roe}: {date:1999}, {title:Salt marshes}."),
        Random(0),
    )
    damaged = [add_noise(reference, random) for _ in range(50)]
    assert len({variant.text for variant in damaged}) > 5
    assert all(get_labelled_spans(variant)[1] == ("date", "1999") for variant in damaged)


def test_localise_characters_keeps_spans_aligned():
    reference = parse_tagged_reference("{author:林海}. {title:潮汐}, {date:1999}: {pages:5}.")
    variants = {localise_characters(reference, "zh", Random(seed)) for seed in range(20)}
    assert "林海．潮汐，1999：5." in {variant.text for variant in variants}
    assert all(get_labelled_spans(variant) == get_labelled_spans(reference) for variant in variants)


def test_relabel_distinguishes_university_from_university_press():
    assert relabel_field("University of Kiel", "publisher", set()) == "organization"
    assert relabel_field("Kiel University Press", "organization", set()) == "publisher"


CSL_ITEM = {
    "id": "r0",
    "type": "article-journal",
    "author": [{"family": "Roe", "given": "Ann"}],
    "title": "Salt marshes",
    "container-title": "Sea",
    "volume": "3",
    "page": "10-19",
    "issued": {"date-parts": [[1999]]},
}


def test_csl_align_labels_text_by_item_values():
    labels = [
        label
        for label, _ in get_labelled_spans(
            csl.align_fields("Roe A (1999) Salt Marshes. Sea 3:10–9", CSL_ITEM)
        )
    ]
    assert labels == [
        "author",
        "author",
        "date",
        "title",
        "title",
        "journal",
        "volume",
        "pages",
        "pages",
    ]
    assert csl.align_fields("Roe A (1999) Salt Marshes. Unexplained 3:10–9", CSL_ITEM) is None


def test_crf_model_round_trips_through_bytes():
    model = train_model(
        make_custom_style_references(30), Lexicon.from_gazetteers({"places": ["oslo"]})
    )
    (unseen,) = make_custom_style_references(1, start=40)
    tagger = ReferenceTagger(CrfModel.from_bytes(model.to_bytes()))
    assert (
        get_labelled_spans(tagger.tag_references([unseen.text])[0])[1:]
        == get_labelled_spans(unseen)[1:]
    )


@pytest.mark.parametrize("name", get_args(GazetteerName))
def test_load_gazetteer_returns_lower_case_words(name):
    assert len(load_gazetteer(name)) > 10
    assert all(word == word.lower() for word in load_gazetteer(name))

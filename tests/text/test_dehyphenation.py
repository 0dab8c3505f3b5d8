from refld.text.dehyphenation import load_hyphenation_lexicon


def test_has_word_matches_only_listed_words():
    lexicon = load_hyphenation_lexicon()
    assert lexicon.words
    assert all(map(lexicon.has_word, lexicon.words))
    assert not any(map(lexicon.has_word, ["", "outcomez", lexicon.words[-1] + "x"]))

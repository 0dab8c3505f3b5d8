from random import Random

import pytest

from refld.extraction.tagging.batch_tokens import tokenise_texts
from refld.extraction.tagging.tokens import find_token_offsets

FRAGMENTS = [
    *("Roe", "tides", "A", "S", "e", "f", "rd", "ème", "Øy", "мир", "12", "2004", "²", "Ⅳ"),
    *("http://", "www.", "10.1234/", "/", ".", ",", "-", "—", "_", "(", "\u0301", "\0", "\n"),
    *" " * 8,
]
NON_EUROPEAN_FRAGMENTS = ["第", "海", "巻", "٣", "𝑘", "\ud800"]


@pytest.mark.parametrize("fragments", [FRAGMENTS, FRAGMENTS + NON_EUROPEAN_FRAGMENTS])
def test_tokenise_texts_matches_find_token_offsets(fragments):
    random = Random(0)
    texts = ["".join(random.choices(fragments, k=random.randrange(12))) for _ in range(5_000)]
    tokens = tokenise_texts(texts)
    expected = [find_token_offsets(text) for text in texts]
    text_offsets = tokens.text_offsets.repeat(tokens.token_counts)
    starts, ends = tokens.start_offsets - text_offsets, tokens.end_offsets - text_offsets
    assert tokens.token_counts.tolist() == list(map(len, expected))
    assert list(zip(starts, ends, strict=True)) == [pair for pairs in expected for pair in pairs]


@pytest.mark.parametrize("texts", [[], [""], ["", ". ,"]])
def test_tokenise_texts_accepts_texts_without_tokens(texts):
    assert tokenise_texts(texts).token_counts.tolist() == [0] * len(texts)

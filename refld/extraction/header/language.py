"""Identifies the script and the language of a text."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

from refld.text.patterns import compile_lazily

_FUNCTION_WORDS_BY_LANGUAGE = {
    "en": "the of and in for on to with from by an at its as is are how what why into about between"
    " through using via towards that this we which a",
    "de": "der die das und in im von zu zur zum für mit ein eine einer eines des den dem auf aus"
    " bei nach über als oder zwischen durch ist nicht sich",
    "fr": "le la les de des du et en un une dans pour sur par au aux entre est que qui à",
    "es": "el la los las de del y en un una para por con sobre entre al que se es a",
    "pt": "o os as de do da dos das e em um uma para por com no na nos nas ao sobre que se não a",
    "it": "il la le gli di del della dei delle e in un una per con nel nella tra sul che è a",
    "nl": "de het een van en in voor op met bij naar over dat zijn niet",
    "pl": "w i na z się do nie że jest oraz dla przez od",
    "cs": "a v na se je že pro jako jsou ve které z",
    "sv": "och att det som är på för av med till en i",
    "tr": "ve bir bu ile için olarak olan üzerine daha",
    "id": "dan yang di dengan untuk dari pada ini dalam",
    "ru": "и в на с по для что как из к о при это не от",
    "uk": "і в на з для що як та у до це не від",
    "bg": "и в на с за се от да е че по са",
}
LANGUAGES_BY_WORD: dict[str, list[str]] = {}
for _language, _words in _FUNCTION_WORDS_BY_LANGUAGE.items():
    for _word in _words.split():
        LANGUAGES_BY_WORD.setdefault(_word, []).append(_language)

_SCRIPT_PATTERNS = {
    "cyrillic": compile_lazily("[\u0400-\u04ff]"),
    "cjk": compile_lazily("[\u3040-\ud7af]"),
    "arabic": compile_lazily("[\u0600-\u06ff\ufb50-\ufefc]"),
    "greek": compile_lazily("[\u0370-\u03ff]"),
    "hebrew": compile_lazily("[\u05d0-\u05ea]"),
}
_NON_LATIN_PATTERN = compile_lazily("[\u0370-\u06ff\u3040-\ud7af\ufb50-\ufefc]")
_LATIN_PATTERN = re.compile("[A-Za-z]")
_CJK_CHARACTER_WEIGHT = 4  # One ideograph holds as much text as several letters.
# For each script, the letters that only one language uses. The last entry is the default.
_LANGUAGE_PATTERNS_BY_SCRIPT = {
    "cjk": (("ko", "[\uac00-\ud7af]"), ("ja", "[\u3040-\u30ff]"), ("zh", "")),
    "arabic": (("ur", "[ےٹڈ]"), ("fa", "[پچژ]"), ("ar", "")),
    "greek": (("el", ""),),
    "hebrew": (("he", ""),),
}
_MAX_SAMPLE_LENGTH = 700


def detect_script(text: str) -> str:
    """Return the script of most of `text`: "latin" or a key of `_SCRIPT_PATTERNS`."""
    if text.isascii() or not _NON_LATIN_PATTERN.search(text):
        return "latin"
    sample = text[:_MAX_SAMPLE_LENGTH]
    counts = {script: len(pattern.findall(sample)) for script, pattern in _SCRIPT_PATTERNS.items()}
    counts["cjk"] *= _CJK_CHARACTER_WEIGHT
    counts["latin"] = len(_LATIN_PATTERN.findall(sample))
    return max(counts, key=counts.__getitem__)


def select_languages(lower_words: Iterable[str], min_word_count: int = 1) -> frozenset[str]:
    """Return the languages with the most function words, at least `min_word_count`."""
    return _select_majority(
        tuple(filter(LANGUAGES_BY_WORD.__contains__, lower_words)), min_word_count
    )


@lru_cache(maxsize=1 << 10)  # A line has few function words, so that their sequences recur.
def _select_majority(function_words: tuple[str, ...], min_word_count: int) -> frozenset[str]:
    counts = Counter(chain.from_iterable(map(LANGUAGES_BY_WORD.__getitem__, function_words)))
    max_count = max([min_word_count, *counts.values()])
    return frozenset([language for language, count in counts.items() if count == max_count])


def detect_language(text: str, min_word_count: int = 1) -> str | None:
    """Return the BCP 47 tag of the language of `text`, or None if it is ambiguous.

    A language that shares its script needs `min_word_count` function words.
    """
    sample = text[:_MAX_SAMPLE_LENGTH]
    for language, pattern in _LANGUAGE_PATTERNS_BY_SCRIPT.get(detect_script(sample), ()):
        if re.search(pattern, sample):
            return language
    languages = select_languages(sample.lower().split(), min_word_count)
    return min(languages) if len(languages) == 1 else None

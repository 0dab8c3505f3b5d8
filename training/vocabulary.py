"""Words from wordfreq and names from Faker, for languages that the records lack.

Both libraries are in the `train` extra. They are imported on use, so the grammar works without.
"""

import re

# The Faker locales of each language, and the letters of its words.
_LOCALES_AND_LETTERS = {
    "ru": (("ru_RU",), "а-яё"),
    "uk": (("uk_UA",), "а-яіїєґ"),
    "pl": (("pl_PL",), "a-ząćęłńóśźż"),
    "tr": (("tr_TR",), "a-zçğıöşü"),
    "id": (("id_ID",), "a-z"),
    "ar": (("ar_AA", "ar_SA"), "\u0621-\u064a"),
    "fa": (("fa_IR",), "\u0621-\u064a\u067e-\u06cc"),
    "he": (("he_IL",), "א-ת"),
    "zh": (("zh_CN", "zh_TW"), "\u4e00-\u9fff"),
    "ja": (("ja_JP",), "\u30a1-\u30fa\u30fc\u4e00-\u9fff"),
    "ko": (("ko_KR",), "\uac00-\ud7af"),
}
# wordfreq has neither letter case nor parts of speech, so suffixes select these words.
_SUFFIXES_BY_POOL = {
    ("common noun", "de"): "ung|ungen|heit|keit|schaft|schaften|tion|ismus|ität|nis|nisse|ik|ie",
    ("adjective", "de"): "ische|liche|ale|ive|elle|ige",
    ("common noun", "fr"): "tions?|[^e]ments?|ités?|isme|[ae]nces?|ures?|ages?|eurs?|gie|oires?",
    ("adjective", "fr"): "iques?|ales?|aires?|elles?|aises?|iennes?|ives?",
    ("common noun", "it"): "zion[ei]|ità|ismo|ura|enza|gia",
    ("adjective", "it"): "ic[ao]|al[ei]|an[ao]|iv[ao]",
    ("common noun", "ru"): "ние|ция|ость|ство|ика|изм|тор",
    ("adjective", "ru"): "ский|ские|ская|ный|ные|ная",
    ("adjective", "uk"): "ський|ська|ний|на",
}
_FREQUENT_WORD_COUNTS = {
    **dict.fromkeys(("en", "de", "fr"), 30_000),
    **dict.fromkeys(("it", "es", "pt", "ru", "pl", "tr", "id"), 10_000),
}
_POOL_RANKS = slice(100, 20_000)  # the most frequent words are function words
_SUFFIX_POOL_RANKS = slice(100, 60_000)
_FUNCTION_WORD_COUNT = 15
_NAME_SAMPLE_COUNT = 3_000


def build_vocabulary_pools() -> dict[tuple[str, str], list[str]]:
    """Return words and names by value type and language."""
    from faker import Faker
    from wordfreq import top_n_list

    pools = {}
    for language, (locales, letters) in _LOCALES_AND_LETTERS.items():
        words = top_n_list(language, _POOL_RANKS.stop)
        min_length = 2 if language in ("zh", "ja", "ko") else 4
        pools["term", language] = _filter_words(words[_POOL_RANKS], f"[{letters}]{{{min_length},}}")
        pools["function word", language] = _filter_words(words, f"[{letters}]+")[
            :_FUNCTION_WORD_COUNT
        ]
        faker = Faker(list(locales), use_weighting=False)
        faker.seed_instance(0)
        for value_type, method in (("given name", "first_name"), ("family name", "last_name")):
            pools[value_type, language] = sorted(
                {getattr(faker[locale], method)() for locale in locales * _NAME_SAMPLE_COUNT}
            )
        if min_length == 2:
            pools["character", language] = _filter_words(
                [word[0] for word in words], "[\u4e00-\ud7af]"
            )
    for (value_type, language), suffixes in _SUFFIXES_BY_POOL.items():
        words = top_n_list(language, _SUFFIX_POOL_RANKS.stop)[_SUFFIX_POOL_RANKS]
        pools[value_type, language] = _filter_words(words, rf"[^\W\d]{{3,}}(?:{suffixes})")
    return pools


def list_frequent_words() -> set[str]:
    """Return the most frequent words of the languages that have letter case."""
    from wordfreq import top_n_list

    return {
        word
        for language, count in _FREQUENT_WORD_COUNTS.items()
        for word in top_n_list(language, count)
        if word.isalpha() and len(word) > 2
    }


def _filter_words(words: list[str], pattern: str) -> list[str]:
    return list(filter(re.compile(pattern).fullmatch, words))

"""Selects the words of the ten gazetteers by frequency."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from refld.extraction.tagging.token_classes import KEYWORDS_BY_CLASS
from refld.records.references import TaggedReference
from training.sources import RECORD_FILES, read_counts, read_lines, read_records
from training.vocabulary import list_frequent_words

STATIC_WORD_LISTS = {
    "months": """january february march april may june july august september october november
        december jan feb mar apr jun jul aug sep sept oct nov dec januar februar märz mai juni juli
        oktober okt dezember dez janvier janv février févr mars avril avr juin juillet juil août
        septembre octobre novembre décembre déc gennaio febbraio marzo aprile maggio giugno luglio
        agosto settembre ottobre dicembre enero febrero abril mayo junio julio septiembre octubre
        noviembre diciembre janeiro fevereiro março maio junho julho setembro outubro novembro
        dezembro januari februari maart mei augustus января февраля марта апреля мая июня июля
        августа сентября октября ноября декабря""",
    "venue-types": " ".join(KEYWORDS_BY_CLASS[cue] for cue in ("meeting", "journal", "thesis"))
    + " report rapport bericht memo preprint website blog homepage seminar forum summit",
    "organisations": KEYWORDS_BY_CLASS["university"]
    + """ academy académie accademia academia akademie administration agency agence agentur alliance
        amt association associazione asociación authority bank board bundesamt bundesanstalt
        bundesministerium bureau collaboration commission committee comité company conseil
        consortium corp corporation council département dipartimento division école faculté
        federation fondation fondazione foundation fundación gesellschaft gmbh government group
        groupe hospital inc initiative inst institutes institution kommission lab laboratoire
        laboratories labs llc ltd ministère ministerio ministerium ministero ministry museum nations
        network observatory office organisation organization partnership politecnico polytechnic
        programme project secretariat service sociedad società société society stiftung team trust
        union universitat uniwersytet verband verein институт университет академия""",
    "proceedings": KEYWORDS_BY_CLASS["proceedings"]
    + " proceeding tagungsband akten труды материалы",
    "connecting-words": """a an and at by for from in of on the to with am auf aus das dem den der
        des die ein eine für im mit über und vom von zu zum zur au aux dans de du en et la le les
        pour sur un une da dei del della di e il nel per el las los para y do dos em на по и в""",
}
_WORD = re.compile(r"[^\W\d_]{2,}")


def build_word_lists(
    data_directory: Path, corpus: Iterable[TaggedReference]
) -> dict[str, set[str]]:
    """Return the ten gazetteers and the common and frequent words, from `data_directory`."""
    titles = [
        r.get("title", "") for name in RECORD_FILES for r in read_records(data_directory, name)
    ]
    titles += [r.text[s.start : s.end] for r in corpus for s in r.spans if s.label == "title"]
    title_counts = _count_words(dict.fromkeys(titles, 1))
    lowercase_counts = Counter(w for title in titles for w in _WORD.findall(title) if w.islower())
    given_counts, family_counts = (
        _count_words(read_counts(data_directory, f"{part}-names")) for part in ("given", "family")
    )
    journals = _count_words(dict.fromkeys(read_lines(data_directory, "journals.tsv"), 1))
    places = _count_words(read_counts(data_directory, "publisher-places"))
    publishers = _count_words(read_counts(data_directory, "publishers"))
    publishers += _count_words(
        dict.fromkeys(read_lines(data_directory, "grobid-publishers.txt"), 1)
    )
    common_words = {word for word, count in lowercase_counts.items() if count >= 2}
    common_words |= {
        w
        for w, n in title_counts.items()
        if n >= 3 and n > 4 * (given_counts[w] + family_counts[w])
    }
    cities = {
        city.lower() for city in read_lines(data_directory, "cities.txt") if _is_latin_word(city)
    }
    cities = (cities - common_words) | _select_frequent_words(places, 3, lowercase_counts, 1)
    cities -= {
        word for word in cities if given_counts[word] + family_counts[word] > 3 + 3 * places[word]
    }
    static_lists = {name: set(words.split()) for name, words in STATIC_WORD_LISTS.items()}
    stop_words = static_lists["connecting-words"]
    return static_lists | {
        "given-names": _select_frequent_words(given_counts, 2, family_counts, 0.3) - stop_words,
        "family-names": _select_frequent_words(family_counts, 2, given_counts, 0.1) - stop_words,
        "places": cities - stop_words,
        "publishers": _select_frequent_words(publishers, 3, title_counts + places, 1)
        - stop_words
        - cities,
        "journal-words": _select_frequent_words(journals, 3, title_counts + family_counts, 2)
        - stop_words
        - cities,
        "frequent-words": list_frequent_words(),
        "common-words": common_words - cities,
    }


def write_gazetteers(words: Mapping[str, set[str]], output_directory: Path) -> None:
    """Write each gazetteer in `words` to a sorted text file in `output_directory`."""
    for name in words.keys() - {"common-words", "frequent-words"}:
        content = "".join(f"{word}\n" for word in sorted(words[name]))
        (output_directory / f"{name}.txt").write_text(content, encoding="utf-8", newline="\n")


def _count_words(names: Mapping[str, int]) -> Counter[str]:
    word_counts: Counter[str] = Counter()
    for name, count in names.items():
        for word in _WORD.findall(name.lower()):
            word_counts[word] += count
    return word_counts


def _select_frequent_words(
    counts: Counter[str], min_count: int, other_counts: Counter[str], min_ratio: float
) -> set[str]:
    """Return the words with at least `min_count` and `min_ratio` times their `other_counts`."""
    return {
        word for word, n in counts.items() if n >= min_count and n >= min_ratio * other_counts[word]
    }


def _is_latin_word(name: str) -> bool:
    return len(name) > 3 and name.isalpha() and name.istitle() and max(name) < "ɐ"

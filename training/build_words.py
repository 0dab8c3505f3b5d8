"""Builds the word lists that resolve line-end hyphens and the order of names.

python training/build_words.py DATA_DIRECTORY
"""

import argparse
import gzip
import json
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

from refld.extraction.normalisation.name_words import NAME_ROLES_FILENAME
from refld.text.dehyphenation import HYPHENATION_FILE_NAME, UNSEEN_PART_LOG_ODDS

GAZETTEER_DIRECTORY = Path(__file__).resolve().parent.parent / "gazetteers"
MIN_DOCUMENT_COUNT = 2  # a word in only one document may be a misprint
MIN_PART_LENGTH = 2
SMOOTHING = 1.0
# Counts of distinct words overestimate closed spellings: a word is split here at every letter, but
# in print only between syllables.
COMPOUND_PRIOR = 0.5
MAX_ROLE_RATIO = 4  # a name this many times more frequent in one role is omitted from the other

BROKEN_WORD = re.compile(r"\b\w+[-\xad]\s+\w+")
WORD = re.compile(r"\b[^\W\d_]+(?:-[^\W\d_]+)*\b")
RECORD_FIELDS = ("title", "container-title", "publisher", "publisher-place")


def read_text(path: Path) -> str:
    """Return the text of `path`, decompressed if its suffix is .gz."""
    content = path.read_bytes()
    return (gzip.decompress(content) if path.suffix == ".gz" else content).decode()


def iter_documents(data_directory: Path) -> Iterator[str]:
    """Yield the text of each paper, record and journal title in `data_directory`."""
    for path in sorted(data_directory.glob("layout/*/*.tei.xml*")):
        yield re.sub(r"<[^>]*>", " ", read_text(path))
    for path in sorted(data_directory.glob("layout/*/*.ttx.gz")):
        yield "\n".join(line.partition("|")[2] for line in read_text(path).splitlines())
    for path in sorted(data_directory.glob("records/*.jsonl.gz")):
        for record in map(json.loads, read_text(path).splitlines()):
            families = [person.get("family", "") for person in record.get("author", [])]
            yield " ".join([*(str(record.get(key, "")) for key in RECORD_FIELDS), *families])
    for line in read_text(data_directory / "records" / "journals.tsv.gz").splitlines():
        yield line.partition("\t")[0]


def count_words(texts: Iterable[str]) -> Counter[str]:
    """Count the `texts` that contain each unbroken word and each hyphenated pair of parts."""
    counts: Counter[str] = Counter()
    for text in texts:
        seen: set[str] = set()
        for word in set(WORD.findall(BROKEN_WORD.sub(" ", unicodedata.normalize("NFKC", text)))):
            parts = word.lower().split("-")
            seen.update(parts if len(parts) == 1 else map("-".join, pairwise(parts)))
        counts.update(seen)
    return counts


def compute_part_log_odds(
    compound_counts: Counter[str], word_counts: Counter[str]
) -> dict[str, float]:
    """Return each part's log odds of being in a compound, where above the default."""
    log_odds = {
        part: round(math.log(count / (word_counts[part] + SMOOTHING)) + COMPOUND_PRIOR, 1)
        for part, count in sorted(compound_counts.items())
    }
    return {part: value for part, value in log_odds.items() if value > UNSEEN_PART_LOG_ODDS}


def build_hyphenation_tables(counts: Counter[str]) -> dict[str, object]:
    """Return the words, heads and tails of the hyphenation file, from the word `counts`."""
    heads, tails, starts, ends = (Counter[str]() for _ in range(4))
    words = []
    for word, count in counts.items():
        head, hyphen, tail = word.partition("-")
        if hyphen:
            # Running text that was reflowed has leftovers such as "infor-mation".
            if count < counts[head + tail] or min(len(head), len(tail)) < MIN_PART_LENGTH:
                continue
            if min(counts[head], counts[tail]) >= MIN_DOCUMENT_COUNT:
                heads[head] += 1
                tails[tail] += 1
        else:
            split_indexes = range(MIN_PART_LENGTH, len(word) - MIN_PART_LENGTH + 1)
            starts.update(word[:index] for index in split_indexes)
            ends.update(word[index:] for index in split_indexes)
        if count >= MIN_DOCUMENT_COUNT and len(word) > MIN_PART_LENGTH:
            words.append(word)
    return {
        "words": sorted(words),
        "heads": compute_part_log_odds(heads, starts),
        "tails": compute_part_log_odds(tails, ends),
    }


def count_names(path: Path) -> Counter[str]:
    """Return the frequency of each single-word name in the table at `path`."""
    counts: Counter[str] = Counter()
    for line in read_text(path).splitlines():
        name, _, count = line.lower().partition("\t")
        if name.isalpha() and len(name) > 1:
            counts[name] += int(count)
    return counts


def build_name_roles(data_directory: Path) -> dict[str, list[str]]:
    """Return the usual given names and the usual family names in `data_directory`."""
    roles = ("given", "family")
    counts = [count_names(data_directory / "records" / f"{role}-names.tsv.gz") for role in roles]
    return {
        role: sorted(
            name
            for name, count in role_counts.items()
            if count * MAX_ROLE_RATIO > other_counts[name]
        )
        for role, role_counts, other_counts in zip(roles, counts, reversed(counts), strict=True)
    }


def save_gazetteer(name: str, tables: object) -> None:
    """Write `tables` as compressed JSON to the gazetteer file `name`."""
    content = json.dumps(tables, ensure_ascii=False, separators=(",", ":")).encode()
    (GAZETTEER_DIRECTORY / name).write_bytes(gzip.compress(content, mtime=0))


def main() -> None:
    """Build both files from the directory on the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory that contains records/ and layout/")
    data_directory = parser.parse_args().data
    save_gazetteer(
        HYPHENATION_FILE_NAME, build_hyphenation_tables(count_words(iter_documents(data_directory)))
    )
    save_gazetteer(NAME_ROLES_FILENAME, build_name_roles(data_directory))


if __name__ == "__main__":
    main()

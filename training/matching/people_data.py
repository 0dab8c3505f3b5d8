"""The labelled collections of works that the model of people is trained on."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

import refld
from refld.matching.names import split_given_names
from refld.matching.person_frequencies import get_family_count, get_first_name_count
from refld.matching.person_names import normalise_person_name
from refld.records.works import AgentName, Work
from refld.text.folding import fold_to_alphanumeric
from training.sources import Record, read_records

# A full name whose two counts have a greater product is too common to serve as a label.
_MAX_LABEL_FREQUENCY = 20_000


class LabelledWork(NamedTuple):
    work: Work
    people: list[str | None]  # an id for each author; None if it is unknown


def read_labelled_works(path: Path) -> list[LabelledWork]:
    """Parse the references in `path`. Those whose authors are miscounted lose their labels."""
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    works = (reference.work for reference in refld.parse([row["text"] for row in rows]))
    return [
        LabelledWork(
            work,
            row["people"]
            if len(row["people"]) == len(work.authors)
            else [None] * len(work.authors),
        )
        for row, work in zip(rows, works, strict=True)
    ]


def iter_record_works(data_directory: Path, name: str) -> Iterator[Work]:
    """Yield the records of the collection `name` that have authors."""
    for record in read_records(data_directory, name):
        authors = [
            AgentName(each.get("given"), each["family"])
            for each in record.get("author", ())
            if each.get("family")
        ]
        if authors:
            yield Work(
                authors=tuple(authors),
                title=record.get("title"),
                container=record.get("container-title"),
                year=_get_year(record),
            )


def label_by_full_name(work: Work) -> LabelledWork:
    """Treat each first name with its family name as one person, unless it is very common."""
    people = []
    for name in map(normalise_person_name, work.authors):
        if not (name and name.first_name):
            people.append(None)
            continue
        is_common = get_first_name_count(name) * get_family_count(name) > _MAX_LABEL_FREQUENCY
        people.append(None if is_common else f"{name.first_name} {name.key}")
    return LabelledWork(work, people)


def compare_labels(first: str, second: str) -> bool | None:
    """Return whether `first` and `second` are one person, or None if the labels cannot tell."""
    if first == second:
        return True
    if " " not in first:
        return False
    # Labels made from names: only given names that clearly differ prove two people.
    one, other = (label.split()[0] for label in (first, second))
    is_clear = one[0] == other[0] and not (one.startswith(other) or other.startswith(one))
    return False if is_clear and Counter(one) - Counter(other) != Counter() else None


def sample_community(works: list[LabelledWork], size: int, random: Random) -> list[LabelledWork]:
    """Return `size` of `works`, drawn by author as reference lists are, so that people recur."""
    indices_by_person = _index_people(works)
    selected: set[int] = set()
    while len(selected) < min(size, len(works) // 2):
        person = random.choice(random.choice(works).people)
        indices = indices_by_person.get(person, [])
        count = min(len(indices), int(random.paretovariate(1.0)))
        selected.update(random.sample(indices, count) or [random.randrange(len(works))])
    return [works[index] for index in sorted(selected)]


def abbreviate_names(works: list[LabelledWork], share: float, random: Random) -> list[LabelledWork]:
    """Return `works` with initials in place of the given names in a `share` of them."""
    return [
        LabelledWork(replace(work, authors=tuple(map(_abbreviate_name, work.authors))), people)
        if random.random() < share
        else LabelledWork(work, people)
        for work, people in works
    ]


def _index_people(works: list[LabelledWork]) -> dict[str, list[int]]:
    indices_by_person = defaultdict(list)
    for index, (_, people) in enumerate(works):
        for person in filter(None, people):
            indices_by_person[person].append(index)
    return indices_by_person


def _abbreviate_name(name: AgentName) -> AgentName:
    parts = map(fold_to_alphanumeric, split_given_names(name.given or ""))
    return replace(name, given=" ".join(f"{part[0].upper()}." for part in parts if part) or None)


def _get_year(record: Record) -> int | None:
    year = record.get("issued", {}).get("date-parts", [[None]])[0][0]
    return year if isinstance(year, int) else None

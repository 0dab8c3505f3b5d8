"""Generates labelled pairs of works from bibliographic records, hard negatives included."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import NamedTuple

from msgspec import json
from msgspec.structs import replace

from refld.extraction.pipeline import ExtractionPipeline
from refld.linking.json_records import parse_csl_record
from refld.records.works import Work
from refld.text.folding import extract_words
from training.matching.work_citations import WorkRenderer
from training.sources import read_records

MATCH = "match"
_SAMPLE_SIZES = {"dblp": 12_000, "glottolog": 5_000, "iridia": 2_500, "plos": 3_000}
_LABEL_SHARES = {MATCH: 9, "other_work": 3, "similar_title": 4, "other_version": 4}
_MERGING_SHARE = 0.25  # of pairs in which the candidate is a reference too
_NOTICES = ("Erratum: {}", "Correction to: {}", "Comment on {}", "{}: a reply", "{} revisited")
_PARTS = ("{} II", "{}, part 2", "{}. I", "{} 2")
_GENERIC_TITLES = ("Editorial", "Introduction", "Preface", "Book reviews", "Annual report")


class WorkPair(NamedTuple):
    label: str  # `MATCH`, or a field of `LogOdds`
    cited: Work
    cited_text: str
    candidate: Work
    candidate_text: str  # "" for a catalogue record


def generate_pairs(data_directory: Path, count: int, random: Random) -> list[WorkPair]:
    """Return `count` pairs, whose references were rendered, corrupted and parsed again."""
    works = [
        work
        for name, size in _SAMPLE_SIZES.items()
        for work in random.choices(list(_iter_works(data_directory, name)), k=size)
    ]
    renderer = WorkRenderer(works, random)
    variants = _VariantBuilder(works, renderer, random)
    pairs = []
    for label in random.choices(list(_LABEL_SHARES), list(_LABEL_SHARES.values()), k=count):
        cited, candidate = random.sample(variants.build_pair(label), 2)
        candidate_text = renderer.render_reference(candidate) * (random.random() < _MERGING_SHARE)
        # Without its title, a reference says nothing about a similar title.
        cited_text = renderer.render_reference(cited, may_omit_title=label != "similar_title")
        pairs.append(
            WorkPair(label, cited, cited_text, renderer.build_record(candidate), candidate_text)
        )
    texts = sorted(
        {text for pair in pairs for text in (pair.cited_text, pair.candidate_text) if text}
    )
    references = ExtractionPipeline.load_model().parse_references(texts)
    parsed = {text: reference.work for text, reference in zip(texts, references, strict=True)}
    return [
        pair._replace(
            cited=parsed[pair.cited_text], candidate=parsed.get(pair.candidate_text, pair.candidate)
        )
        for pair in pairs
    ]


def _iter_works(data_directory: Path, name: str) -> Iterator[Work]:
    for record in read_records(data_directory, name):
        parsed = parse_csl_record(json.encode(record | {"DOI": "10.5555/a"}))
        if parsed and (work := parsed.record.work).year and work.authors:
            yield replace(
                work,
                doi=None,
                isbn=None,
                issn=None,
                genre=record.get("genre"),
                publisher=record.get("publisher"),
                location=record.get("publisher-place"),
            )


class _VariantBuilder:
    def __init__(self, works: list[Work], renderer: WorkRenderer, random: Random) -> None:
        self._works, self._renderer, self._random = works, renderer, random
        self._works_by_key: dict[object, list[Work]] = defaultdict(list)
        for work in works:
            for key in (work.type, work.authors[0].sort_name, *_list_bigrams(work)):
                self._works_by_key[key].append(work)

    def build_pair(self, label: str) -> tuple[Work, Work]:
        """Return a work, and itself or a variant of the kind `label`."""
        random = self._random
        work = random.choice(self._works)
        if work.type == "conference-paper" and random.random() < 0.03:
            work = replace(work, container=f"Posters and Demos, {work.container}")
            if label == MATCH and random.random() < 0.4:  # the track is often not cited
                return work, replace(work, container=work.container.partition(", ")[2])
        if label == MATCH:
            return work, work
        if label == "other_version":
            return work, self._build_other_version(work)
        if label == "other_work":
            return work, self._build_other_work(work)
        if random.random() < 0.1:
            work = replace(work, title=random.choice(_GENERIC_TITLES))
            return work, self._move_work(work, 0.8)
        return work, self._build_similar_title(work)

    def _build_other_version(self, work: Work) -> Work:
        random = self._random
        kind = random.choices(("published", "unpublished", "poster", "reprint"), (11, 6, 2, 1))[0]
        if kind == "poster" and work.type == "conference-paper":
            container = f"{random.choice(('Posters and Demos', 'Workshops'))}, {work.container}"
            version = replace(self._move_work(work, 1), container=container)
        elif kind == "unpublished":
            work_type, genre, container = random.choice(
                (
                    ("report", f"Technical Report {random.randint(1, 99)}", None),
                    ("thesis", "PhD thesis", None),
                    ("preprint", None, "arXiv preprint"),
                )
            )
            year = (work.year or 0) - random.choice((0, 0, 1, 1, 2))
            version = Work(work_type, work.authors, title=work.title, genre=genre, year=year)
            version = replace(
                version, container=container, publisher=None if container else "University of Oslo"
            )
        elif kind == "reprint":
            version = self._move_work(work, 1)
            version = replace(version, year=(work.year or 0) + random.choice((1, 1, 2, 4, 9)))
        else:
            version = self._move_work(work, 0)
        return self._change_authors(version, 0.1)

    def _build_other_work(self, work: Work) -> Work:
        random = self._random
        keys = [work.authors[0].sort_name, *_list_bigrams(work)]
        neighbours = self._works_by_key[random.choice(keys)]
        others = [other for other in neighbours if other.title != work.title] or self._works
        other = random.choice(others)
        if random.random() < 0.25:
            return other
        if random.random() < 0.3:  # two journals have the same page numbers
            other = replace(
                other, first_page=work.first_page, volume=random.choice((work.volume, other.volume))
            )
            return replace(other, year=random.choice((work.year, other.year)))
        if random.random() < 0.1:  # abstracts and letters share a page
            return self._change_authors(replace(work, title=other.title), 0.5)
        authors = random.choice((work.authors, work.authors, other.authors))
        return self._change_authors(
            replace(self._move_work(work, 0.6), title=other.title, authors=authors), 0.5
        )

    def _build_similar_title(self, work: Work) -> Work:
        random, title = self._random, work.title or ""
        other = random.choice(self._works)
        phrase = " ".join(random.choices(self._renderer.title_words, k=random.randint(2, 4)))
        main_title = title.partition(":")[0]
        if random.random() < 0.2:  # the shorter a title is, the more people use it
            if len(title.split()) > random.expovariate(0.25) + 1:
                title = self._renderer.reword_title(title, random.randint(1, 3))
            return replace(self._move_work(work, 0.1), title=title, authors=other.authors)
        if random.random() < 0.1:
            title = random.choice(_NOTICES + _PARTS).format(title)
            return replace(self._move_work(work, 1), title=title)
        titles = (
            self._renderer.reword_title(title, 1),
            self._renderer.reword_title(
                title, 1 + int(len(title.split()) * random.uniform(0.15, 0.6))
            ),
            f"{main_title}: {phrase}",
            f"{phrase} {random.choice(('for', 'with', 'in'))} {title}",
            f"{title} {random.choice(('for', 'with', 'in'))} {phrase}",
        )
        title = random.choices(titles, (1, 8, 2, 2, 2))[0]
        return self._change_authors(replace(self._move_work(work, 0.25), title=title), 0.6)

    def _move_work(self, work: Work, same_venue_probability: float) -> Work:
        """Return `work` at other pages, mostly in another year, and possibly in another venue."""
        random = self._random
        offset = random.choices((0, 1, 2, 3, 6), (25, 35, 20, 12, 8))[0] * random.choice((-1, 1))
        year, page = (work.year or 0) + offset, random.randint(2, 900)
        if random.random() >= same_venue_probability:
            work_type = random.choice(
                ("article", "article", "conference-paper", "conference-paper", "chapter")
            )
            other = random.choice(self._works_by_key[work_type])
            container = other.container and other.container.replace(str(other.year), str(year))
            return replace(
                other, title=work.title, authors=work.authors, year=year, container=container
            )
        volume = work.volume
        return replace(
            work,
            year=year,
            container=work.container and work.container.replace(str(work.year), str(year)),
            volume=str(abs(int(volume) + offset)) if volume and volume.isdecimal() else volume,
            issue=work.issue and str(random.randint(1, 6)),
            first_page=work.first_page
            and (work.first_page if work.first_page == "1" else str(page)),
            last_page=work.last_page and str(page + random.randint(1, 20)),
        )

    def _change_authors(self, work: Work, probability: float) -> Work:
        random = self._random
        if random.random() >= probability:
            return work
        kept = random.sample(work.authors, random.randint(1, len(work.authors)))
        added = random.choice(self._works).authors[: random.randint(0, 2)]
        return replace(work, authors=(*kept, *added))


def _list_bigrams(work: Work) -> list[tuple[str, str]]:
    return list(pairwise(word for word in extract_words(work.title or "") if len(word) > 3))

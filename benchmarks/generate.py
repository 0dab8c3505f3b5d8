"""Generates a repository of distinct papers that cite shared works, some of them often.

python benchmarks/generate.py DIRECTORY COUNT [--pdf | --entities]
"""

import argparse
import random
import re
import sys
import textwrap
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

sys.path.append(str(Path(__file__).parents[1] / "tests"))

REFERENCE_COUNT = 30
_ONSETS = "b br c ch d f g gr h j k l m n p r s st t v w z".split()  # noqa: SIM905
_SYLLABLES = ["".join(pair) for pair in product(_ONSETS, "aeiou")]
_FIELDS = ("Ecology", "History", "Medicine", "Physics", "Economics", "Informatics")
_SUBJECTS = ("analysis", "growth", "theory", "model", "effects", "structure", "history", "control")


class Work(NamedTuple):
    """The metadata of a generated journal article."""

    authors: list[tuple[str, str]]
    title: str
    journal: str
    year: int
    volume: int
    page: int


def _generate_word(generator):
    return "".join(generator.choices(_SYLLABLES, k=generator.choice((2, 3, 3)))) + generator.choice(
        "nrsl"
    )


@lru_cache(maxsize=100_000)
def _generate_name(name_type, number):
    return _generate_word(random.Random(f"{name_type} {number}")).capitalize()


def generate_work(number):
    """Return the work with the seed `number`. Its authors come from one group of co-authors."""
    generator = random.Random(number)
    team = generator.randrange(40_000)
    members = generator.sample(range(8), generator.choice((1, 2, 2, 3, 3, 4, 6)))
    authors = [
        (_generate_name("family", team * 3 + m), "ABDEJKMRT"[(team + m) % 9] + ".") for m in members
    ]
    a, b, c, d = (
        _generate_name("word", int(generator.paretovariate(0.2)) % 50_000).lower() for _ in range(4)
    )
    first_subject, second_subject = generator.sample(_SUBJECTS, 2)
    last_word = _generate_word(generator)
    title = f"The {first_subject} of {a} {b} and the {second_subject} of {c} in {d} {last_word}"
    journal = generator.randrange(2_000)
    return Work(
        authors,
        title,
        f"Journal of {_generate_name('journal', journal)} {_FIELDS[journal % len(_FIELDS)]}",
        generator.randrange(1970, 2026),
        generator.randrange(1, 80),
        generator.randrange(1, 900),
    )


def format_reference(work, style):
    """Return `work` as a reference string in the citation `style` 0, 1 or 2."""
    authors, title, journal, year, volume, page = work
    if style == 0:
        names = ", ".join(f"{family}, {initial}" for family, initial in authors)
        return f"{names} ({year}). {title}. {journal}, {volume}(2), {page}-{page + 11}."
    if style == 1:
        names = ", ".join(f"{family} {initial[0]}" for family, initial in authors)
        return f"{names}. {title}. {journal}. {year};{volume}(2):{page}-{page + 11}."
    names = ", ".join(f"{initial} {family}" for family, initial in authors)
    return f"{names}. {title}. {journal}, {volume}(2):{page}-{page + 11}, {year}."


def generate_references(paper_number, count=REFERENCE_COUNT):
    """Return `count` references of `paper_number`; up to a third cite shared works."""
    generator = random.Random(f"paper {paper_number}")
    shared_numbers = {int(generator.paretovariate(0.15)) % 1_000_000 for _ in range(count // 3)}
    unique_numbers = range(
        1_000_000 + paper_number * count,
        1_000_000 + (paper_number + 1) * count - len(shared_numbers),
    )
    return [
        format_reference(generate_work(number), paper_number % 3)
        for number in (*sorted(shared_numbers), *unique_numbers)
    ]


def generate_legal_citations(seed, count):
    """Return `count` citations of cases, legislation, law reviews and patents."""
    patterns = (
        "{a} v. {b}, {volume} F.3d {page}, {pinpoint} (9th Cir. {year}).",
        "{a} v {b} Ltd [{year}] EWCA Civ {page}.",
        "{a} Act, {volume} U.S.C. § {page} ({year}).",
        "Ann {a}, The Limits of {b} Liability, {volume} Harv. L. Rev. {page}, {pinpoint} ({year}).",
        "U.S. Patent No. 5,{volume:03},{page:03} (issued Mar. 4, {year}).",
    )
    return [
        patterns[number % len(patterns)].format(
            a=_generate_name("family", number),
            b=_generate_name("word", number),
            pinpoint=generate_work(number).page + 3,
            **generate_work(number)._asdict(),
        )
        for number in range(seed * count, (seed + 1) * count)
    ]


def generate_front_matter(paper_number):
    """Return the title and byline of `paper_number`."""
    work = generate_work(-1 - paper_number * 7919 - 10**12)
    return work.title, ", ".join(f"{initial} {family}" for family, initial in work.authors)


def render_text(paper_number, count=REFERENCE_COUNT):
    """Return the paper `paper_number` with `count` references as plain text."""
    title, byline = generate_front_matter(paper_number)
    reference_texts = generate_references(paper_number, count)
    body = " ".join(
        f"This has been reported before [{n}]." for n in range(1, len(reference_texts) + 1)
    )
    entries = [textwrap.fill(f"[{n}] {text}", 90) for n, text in enumerate(reference_texts, 1)]
    return "\n\n".join(
        [title, byline, "1 Introduction", textwrap.fill(body, 90), "References", "\n".join(entries)]
    )


def render_pdf(paper_number, count=REFERENCE_COUNT):
    """Return the paper `paper_number` with `count` references as a PDF."""
    from support import pdf_builder

    return pdf_builder.make_paper_pdf(
        generate_references(paper_number, count),
        *generate_front_matter(paper_number),
        columns=1 + paper_number % 2,
    )


def write_repository(output_directory, count, *, pdf=False):
    """Write `count` papers, as PDFs if `pdf`, to `output_directory` and return that path."""
    output_directory.mkdir(parents=True, exist_ok=True)
    for paper_number in range(count):
        content = render_pdf(paper_number) if pdf else render_text(paper_number).encode()
        (output_directory / f"{paper_number:05}.{'pdf' if pdf else 'txt'}").write_bytes(content)
    return output_directory


def generate_organization(number):
    """Return the name and the city of the organisation `number`."""
    city = _generate_name("city", number)
    patterns = ("University of {}", "{} Institute of Technology", "{} General Hospital")
    return patterns[number % len(patterns)].format(city), city


def write_entity_repository(output_directory, count):
    """Write `count` text papers with affiliations, which also cite conference papers.

    A few organisations and conference series have most of the works.
    """
    output_directory.mkdir(parents=True, exist_ok=True)
    generator = random.Random(count)

    def format_proceedings(match):
        subject = _generate_name("series", int(generator.paretovariate(0.4)) % 300)
        is_journal = generator.random() < 0.5
        return match[0] if is_journal else f"In Proceedings of the Conference on {subject}, pages "

    for paper_number in range(count):
        name, city = generate_organization(int(generator.paretovariate(0.4)) % 2_000)
        title, byline, body = render_text(paper_number).split("\n\n", 2)
        body = re.sub(r"Journal\sof\s\w+\s\w+,\s\d+\(2\)[,:]\s?", format_proceedings, body)
        text = f"{title}\n\n{byline}\nDepartment of Physics, {name}, {city}, Norway\n\n{body}"
        (output_directory / f"{paper_number:05}.txt").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("count", type=int)
    parser.add_argument("--pdf", action="store_true", help="PDFs instead of plain text")
    parser.add_argument("--entities", action="store_true", help="with affiliations and conferences")
    options = parser.parse_args()
    if options.entities:
        write_entity_repository(options.directory, options.count)
    else:
        write_repository(options.directory, options.count, pdf=options.pdf)

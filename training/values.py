"""Generates numbers and identifiers for the grammar."""

from collections.abc import Callable
from random import Random
from string import ascii_lowercase, ascii_uppercase, digits

_TENS = ("", "X", "XX", "XXX", "XL", "L", "LX")
_UNITS = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")


def _generate_year(random: Random) -> str:
    return str(2026 - min(int(random.expovariate(1 / 32)), 400))


def generate_page_range(random: Random) -> str:
    """Return a random page range, with varied dashes and sometimes an abbreviated end."""
    first_page = int(10 ** random.uniform(0.3, 3.4))
    last_page = str(first_page + random.randint(1, 35))
    if first_page > 100 and random.random() < 0.15:
        last_page = last_page[-2:]
    dash = random.choices(("-", "–", " - ", "--", "—", "- "), (50, 40, 3, 2, 1, 2))[0]
    return f"{first_page}{dash}{last_page}"


def _generate_string(random: Random, alphabet: str, min_length: int, max_length: int) -> str:
    return "".join(random.choices(alphabet, k=random.randint(min_length, max_length)))


def _generate_url(random: Random) -> str:
    prefix = random.choice(("http://www.", "https://www.", "https://", "http://", "www."))
    path = [_generate_string(random, ascii_lowercase, 3, 9) for _ in range(random.randint(1, 4))]
    path[0] += random.choice((".org", ".com", ".de", ".fr", ".edu", ".gov"))
    return prefix + "/".join(path) + random.choice(("", "/", ".pdf", ".html"))


def _create_number_generator(maximum: int) -> Callable[[Random], str]:
    return lambda random: str(random.randint(1, maximum))


VALUE_GENERATORS: dict[str, Callable[[Random], str]] = {
    **{
        f"n{maximum}": _create_number_generator(maximum)
        for maximum in (12, 28, 99, 999, 9999, 99999)
    },
    "year": _generate_year,
    "hijri year": lambda random: str(random.randint(1340, 1445)),
    "page range": generate_page_range,
    "url": _generate_url,
    "roman": lambda random: random.choice(_TENS) + random.choice(_UNITS),
    "acronym": lambda random: _generate_string(random, ascii_uppercase, 3, 5),
    "key": lambda random: (
        _generate_string(random, ascii_uppercase, 2, 4) + _generate_year(random)[2:]
    ),
    "arxiv": lambda random: (
        f"{random.randint(10, 25)}0{random.randint(1, 9)}.{random.randint(1000, 19999):05}"
    ),
    "doi name": lambda random: (
        f"10.{random.randint(1000, 9999)}/{_generate_string(random, 'abjs0123456789', 6, 16)}"
    ),
    "isbn": lambda random: "-".join(
        ["978", *(_generate_string(random, digits, n, n) for n in (1, 3, 5, 1))]
    ),
}

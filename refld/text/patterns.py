"""Lazily compiled patterns, and patterns and word sets for years, months and name particles.

The patterns here are strings without capturing groups or boundary assertions, so that callers can
embed them. The tagger and the line classifier keep their own definitions, because changing a
feature invalidates the trained weights.
"""

import re
from typing import cast

_MAX_YEAR = 2099
_MIN_CITED_YEAR = 1500


class _LazyPattern:
    """A proxy that copies each attribute of the compiled pattern on first access."""

    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> object:
        if name.startswith("_"):  # `copy` and `pickle` probe an instance that has no `pattern` yet
            raise AttributeError(name)
        value = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, value)
        return value


def compile_lazily(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Return a proxy for `re.compile(pattern, flags)` that compiles on the first call of a method.

    Compilation takes up to 10 ms, and most runs use few of a module's patterns. The functions of
    `re` do not accept the proxy, and it is not the `re` attribute of its matches.
    """
    return cast("re.Pattern[str]", _LazyPattern(pattern, flags))


def build_year_pattern(*, min_year: int) -> str:
    """Return a pattern that matches the years from `min_year` to 2099.

    Raise ValueError unless `min_year` is a multiple of 100 from 1000 to 1900.
    """
    if min_year not in range(1000, 2000, 100):
        raise ValueError(f"min_year must be a multiple of 100 from 1000 to 1900, not {min_year}")
    return rf"(?:(?:1[{min_year // 100 - 10}-9]|20)\d\d)"


def build_word_set(text: str) -> frozenset[str]:
    """Return the set of the whitespace-separated words in `text`."""
    return frozenset(text.split())


# The publication year of a cited work.
YEAR_RANGE = range(_MIN_CITED_YEAR, _MAX_YEAR + 1)
YEAR_PATTERN = build_year_pattern(min_year=_MIN_CITED_YEAR)
# For the date of the paper itself, and for positions where 1650 is more likely a count or an ID.
MODERN_YEAR_PATTERN = build_year_pattern(min_year=1900)

# The first three letters of a month name in English, German or French.
MONTH_PREFIX_PATTERN = (
    r"(?i:jan|feb|f[eé]v|m[aä]r|apr|avr|ma[yi]|ju[nli]|aug|aoû|sep|o[ck]t|nov|d[eé][cz])"
)
MONTH_PATTERN = rf"(?:{MONTH_PREFIX_PATTERN}\w*\.?)"

# In prose, the other particles are mostly prepositions or articles: "zur Geschichte", "op cit".
COMMON_NAME_PARTICLES = build_word_set(
    "van von vom de der den del della di da do dos das du le la ten ter zu al el bin"
)
NAME_PARTICLES = COMMON_NAME_PARTICLES | build_word_set(
    "af av ben bint binti dal dalla dalle degli dei dela delle dello ibn los op st te zur"
)

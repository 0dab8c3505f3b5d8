"""The numbers that distinguish works with one title: volume, part, edition, report number."""

from collections.abc import Mapping

from refld.matching.numerals import parse_numeral
from refld.records.works import Work
from refld.text.folding import fold_text
from refld.text.patterns import compile_lazily

type Designators = Mapping[str, frozenset[str]]

_CUES_BY_TYPE = {
    "volume": "vol|vols|volume|volumes|volumen|bd|band|tome|tomo|deel",
    "part": "part|pt|teil|teilband|halbband|partie|parte|fasc|fascicle|fascicule",
    "book": "book|buch|livre|libro",
    "chapter": "chapter|chap|ch|kapitel|kap|chapitre|capitulo|capitolo|hoofdstuk",
    "edition": "edition|edn|aufl|auflage|edicion|edizione",
    "supplement": "supplement|suppl|beiheft",
    "version": "version|release",
}
_TYPE_BY_CUE = {
    cue: designator_type
    for designator_type, cues in _CUES_BY_TYPE.items()
    for cue in cues.split("|")
}
_CUE_REGEX = "|".join(_TYPE_BY_CUE)
_NUMBER_AFTER_CUE_PATTERN = compile_lazily(
    rf"\b({_CUE_REGEX})(?:\. ?| |(?=\d))(?=(\d+(?:\.\d+)*[a-z]?|[a-z]+)\b)"
)
_ORDINAL_BEFORE_CUE_PATTERN = compile_lazily(
    rf"\b(\d\d?(?:\.|[a-z]{{1,3}})|[a-z]{{5,}}) ({_CUE_REGEX})\b"
)
_LETTERS_PATTERN = compile_lazily(r"[a-z]+")
_NUMBER_AND_LETTER_PATTERN = compile_lazily(r"\d[\d.]*[a-z]?|[a-z]")
_FINAL_NUMBER_PATTERN = compile_lazily(r"[.,:] ([IVX]{1,5}|\d\d?)$")
_REPORT_NUMBER_PATTERN = compile_lazily(r"\d+")
_REPORT_NUMBER_TYPE = "report number"


def extract_designators(work: Work, text: str) -> Designators:
    """Return the designators of `work` by type. `text` is its raw reference, or ""."""
    # Journal and proceedings numbers often have typos, so they are scored, never a veto.
    is_standalone = not work.container or work.type in ("book", "report", "thesis")
    is_standalone &= work.type not in ("article", "conference-paper", "workshop-paper")
    source = fold_text((text if is_standalone else "") or work.title or "")
    if _TYPE_BY_CUE.keys().isdisjoint(_LETTERS_PATTERN.findall(source)):
        source = ""  # the patterns are slow to search, and need a cue
    pairs = [
        (cue, _parse_number(value)) for cue, value in _NUMBER_AFTER_CUE_PATTERN.findall(source)
    ]
    pairs = [(cue, number) for cue, number in pairs if _TYPE_BY_CUE[cue] != "edition" and number]
    numbered_cues = {cue for cue, _ in pairs}
    for ordinal, cue in _ORDINAL_BEFORE_CUE_PATTERN.findall(source):
        if cue not in numbered_cues:
            pairs.append((cue, parse_numeral(ordinal.rstrip("."))))
    designators: dict[str, frozenset[str]] = {}
    for cue, number in pairs:
        if number:
            designator_type = _TYPE_BY_CUE[cue]
            designators[designator_type] = designators.get(designator_type, frozenset()) | {number}
    if is_standalone and work.type == "report":
        raw_text = " ".join(filter(None, (work.genre, work.issue, work.volume)))
        numbers = _REPORT_NUMBER_PATTERN.findall(raw_text)
        # "TR-2004-12" is also cited as "TR-04-12" and "No. 12".
        if numbers[1:] and numbers[0] in (str(work.year), str(work.year)[2:]):
            del numbers[0]
        if numbers:
            designators[_REPORT_NUMBER_TYPE] = frozenset(number.lstrip("0") for number in numbers)
    elif is_standalone and not work.last_page:
        # With a page range, `volume` is probably that of a container that was not recognised.
        title_match = _FINAL_NUMBER_PATTERN.search(work.title or "")
        volume = work.volume or (title_match[1] if title_match else "")
        for designator_type, value in (("volume", volume), ("number", work.issue or "")):
            if number := _parse_number(fold_text(value)):
                designators[designator_type] = designators.get(designator_type, frozenset()) | {
                    number
                }
    return designators


def _parse_number(value: str) -> str | None:
    if not value:
        return None
    return parse_numeral(value) or (value if _NUMBER_AND_LETTER_PATTERN.fullmatch(value) else None)


def find_designator_conflict(cited: Designators, candidate: Designators) -> str | None:
    """Return a reason if `cited` and `candidate` each have a number that the other lacks."""
    for designator_type, cited_numbers in cited.items():
        candidate_numbers = candidate.get(designator_type, cited_numbers)
        cited_only = cited_numbers - candidate_numbers
        candidate_only = candidate_numbers - cited_numbers
        if cited_only and candidate_only:
            return (
                f"cited as {designator_type} {min(cited_only)}, "
                f"listed as {designator_type} {min(candidate_only)}"
            )
    return None

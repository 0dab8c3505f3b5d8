"""Features of a page's segments: wording, font, position, and contrast with their neighbours."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from msgspec import Struct

from refld.extraction.header.language import detect_script, select_languages
from refld.extraction.header.segments import Segment, normalise_width
from refld.extraction.header.vocabulary import classify_word
from refld.records.layout import Page, TextLine
from refld.text.folding import fold_to_alphanumeric
from refld.text.scripts import is_cjk

_WORD_PATTERN = re.compile(r"[^\W\d_]++(?:[-'’.]++[^\W\d_]++)*+\.?|\d+|©")
_WORD_OR_ADDRESS_PATTERN = re.compile(rf"[\w.}}-]{{0,40}}@[\w.-]*|{_WORD_PATTERN.pattern}")
_MAX_WORD_COUNT = 16
_MAX_PROSE_WORD_COUNT = 9
_MAX_TEXT_LENGTH = 160
_NAME_CLASSES = frozenset({"given", "family", "name", "initial"})
_NAME_SHAPE_CLASSES = _NAME_CLASSES | {"capital", "particle", "place", "cjk", "rank"}
_NUMBERS = ("number", "year")
_CONJUNCTIONS = frozenset({"and", "und", "et", "y", "e", "и"})
# A segment's kind is the first of these classes that it has.
_KIND_CLASSES = ("advisor", "editor", "org", "email", "thesis", "date", "rights", "serial", "url")
_SECTION_CUES = frozenset({"abstract", "keywords", "introduction", "contents", "classification"})
_COUNT_LIMITS = (1, 2, 3, 4, 6, 9, 14, 25)
_SIZE_RATIO_LIMITS = (0.75, 0.87, 0.96, 1.04, 1.15, 1.35, 1.7, 2.4)
_SPACING_LIMITS = (-0.5, 0.5, 1.4, 1.8, 2.4, 3.5, 6)
_TITLE_DISTANCE_LIMITS = (-100, -40, -1, 1, 35, 70, 130, 250)
_MIN_TITLE_LENGTH = 12


class _Wording(Struct, gc=False):
    """The features of a segment's text, and what its neighbours' features need of them."""

    features: list[str]
    kind: str
    letter_case: str
    script: str
    languages: frozenset[str]
    ending: str
    has_year: bool


def extract_page_features(
    segments: Sequence[Segment], page: Page, embedded_title: str | None
) -> list[list[str]]:
    """Return the features of each of `segments` on `page`. `embedded_title` is the file's."""
    wordings = [_describe_wording(segment) for segment in segments]
    features = [wording.features for wording in wordings]
    contrasts = [
        _describe_contrast(upper.lines[-1], lower.lines[0]) for upper, lower in pairwise(segments)
    ]
    runs: list[list[int]] = [[0]]
    for index, (style, spacing, _) in enumerate(contrasts, 1):
        if style.startswith("==") and 2 <= spacing <= 4:
            runs[-1].append(index)
        else:
            runs.append([index])
    _add_neighbour_features(wordings, contrasts)
    _add_layout_features(segments, wordings, runs, page)
    _add_section_features(segments, wordings, contrasts)
    # A journal's name starts the line that has its year and volume.
    dated_texts = [
        segment.lines[0].text.lower()
        for segment, wording in zip(segments, wordings, strict=True)
        if wording.has_year
    ]
    for segment, row in zip(segments[:8], features, strict=False):
        name = segment.lines[0].text.lower()
        if any(len(text) > len(name) and text.startswith(name) for text in dated_texts):
            row.append("repeated-with-year")
    # Authors share an institution or a city, but not a name.
    cell_counts = Counter([cell for each in segments for cell in each.lines[0].text.split("\t")])
    for segment, row in zip(segments, features, strict=True):
        if cell_counts[segment.lines[0].text.partition("\t")[0]] > 1:
            row.append("repeated")
    if len(title_key := fold_to_alphanumeric(embedded_title or "")) > 12:
        for segment, row in zip(segments[:40], features, strict=False):
            key = fold_to_alphanumeric(segment.lines[0].text[:60])
            if len(key) > 5 and key in title_key:
                row.append(f"embedded={title_key.startswith(key)}")
    return features


class _Word(NamedTuple):
    """What a word contributes to the features of its segment."""

    word_class: str
    lower_form: str
    lexical_feature: str
    class_feature: str
    is_name: bool
    is_unlike_name: bool
    is_acronym: bool


@lru_cache(maxsize=1 << 14)
def _describe_word(word: str) -> _Word:
    word_class, lower_form = classify_word(word), word.lower()
    stem = word[0] if is_cjk(word[0]) else lower_form[:7]
    if word_class in ("number", "year", "email", "url"):
        lower_form = stem = word_class
    return _Word(
        word_class,
        lower_form,
        f"w={stem}",
        f"has={word_class}",
        word_class in _NAME_CLASSES,
        word_class not in _NAME_SHAPE_CLASSES and lower_form not in _CONJUNCTIONS,
        word.isupper() and 1 < len(word) < 6 and "." not in word,
    )


def _describe_wording(segment: Segment) -> _Wording:
    line = segment.lines[0]
    text = line.text[:_MAX_TEXT_LENGTH]
    for start, end in reversed(line.superscript_ranges):
        if end - start < 24:
            text = f"{text[:start]} {text[end:]}"
    text = normalise_width(text).strip() or line.text
    words = (_WORD_OR_ADDRESS_PATTERN if "@" in text else _WORD_PATTERN).findall(text) or [text]
    word_count = len(words)
    words = words[: _MAX_PROSE_WORD_COUNT if segment.is_prose else _MAX_WORD_COUNT]
    classes, lower_words, lexical_features, class_features, *flags = zip(
        *map(_describe_word, words), strict=True
    )
    name_count, other_count, acronym_count = map(sum, flags)
    class_set, script = set(classes), detect_script(text)
    letter_case = (
        "upper"
        if text.isupper()
        else "lower"
        if text[0].islower()
        else "sentence"
        if "lower" in class_set
        else "title"
    )
    name_share, other_share = 4 * name_count // len(words), -(-4 * other_count // len(words))
    if segment.cue:
        kind = segment.cue
    elif len(segment.lines) > 2:
        kind = "paragraph"
    elif classes[-1] == "genre" and word_count <= 3:
        kind = "genre"
    elif not other_count and (len(words) > 1 or script == "cjk"):
        kind = "names" if name_count or script == "cjk" else "capitals"
    elif class_kind := next(filter(class_set.__contains__, _KIND_CLASSES), None):
        kind = class_kind
    elif name_share >= 2 and len(words) > 1:
        kind = "some-names"
    elif segment.is_prose:
        kind = "prose"
    else:
        kind = "by" if classes[-1] == "by" else "number" if classes[-1] in _NUMBERS else "text"
    last_character = segment.lines[-1].text[-1]
    ending = last_character if not last_character.isalnum() else classes[-1]
    if ending not in ("function", "number", "year", "particle") and ending.isalpha():
        ending = "word"
    length = bisect(_COUNT_LIMITS, len(text) // 2 if script == "cjk" else word_count)
    features = [
        f"kind={kind}",
        f"length={length}{letter_case}",
        f"lines={bisect(_COUNT_LIMITS, len(segment.lines))}{segment.is_prose}",
        f"names={name_share}{other_share}",
        f"first={lower_words[0][:8]}",
        f"end={ending}",
        f"kind-length={kind}{length}",
        f"commas={min(8 * text.count(',') // word_count, 4)}",
        *set(lexical_features),
    ]
    if len(segment.lines) <= 2:
        features += set(class_features)
        features.append(f"classes={' '.join([name for name, _ in groupby(classes[:3])])}")
        features += [f"has={character}" for character in ":;(\t*/" if character in text]
    if acronym_count and (letter_case != "upper" or word_count <= 3):
        features.append(f"acronym={letter_case == 'upper'}")
    if not text[0].isalpha():
        features.append(f"start={'0' if text[0].isdigit() else text[0]}")
    if script != "latin":
        features.append(f"script={script}{length}{kind}")
    if ranges := line.superscript_ranges:
        features.append(f"marks={min(len(ranges), 3)}{ranges[0][0] == 0}")
        features.append(f"marked={kind}{ranges[0][0] == 0}")
    languages = select_languages(lower_words)
    return _Wording(
        features, kind, letter_case, script, languages, ending, "w=year" in lexical_features
    )


def _describe_contrast(upper: TextLine, lower: TextLine) -> tuple[str, int, str]:
    """Return the change of font, the spacing class and the alignment of two lines."""
    ratio = lower.font_size / upper.font_size
    size = "=" if 0.955 < ratio < 1.045 else "+" if ratio > 1 else "-" if ratio > 0.74 else "_"
    weight = "=" if upper.is_bold == lower.is_bold else "+" if lower.is_bold else "-"
    spacing = (lower.bottom - upper.bottom) / max(upper.font_size, lower.font_size)
    if abs(upper.left - lower.left) < 3:
        alignment = "left"
    elif abs(upper.left + upper.right - lower.left - lower.right) < 12:
        alignment = "centre"
    else:
        alignment = "overlap" if upper.left < lower.right and lower.left < upper.right else "apart"
    style = f"{size}{weight}{'=' if upper.font == lower.font else '!'}"
    return style, bisect(_SPACING_LIMITS, spacing), alignment


def _add_neighbour_features(
    wordings: Sequence[_Wording], contrasts: Sequence[tuple[str, int, str]]
) -> None:
    wordings[0].features.append("page-start")
    wordings[-1].features.append("page-end")
    for upper, lower, (style, spacing, alignment) in zip(
        wordings, wordings[1:], contrasts, strict=False
    ):
        is_joined = style.startswith("==") and 2 <= spacing <= 4
        upper.features += (f"next={lower.kind}{is_joined}", f"below={style[:2]}{spacing}")
        lower.features += (
            f"previous={upper.kind}{is_joined}",
            f"above={style}{spacing}",
            f"aligned={alignment}{is_joined}",
            f"after={upper.ending}{is_joined}",
            f"cases={upper.letter_case}{lower.letter_case}{is_joined}",
        )
        if upper.script != lower.script:
            lower.features.append("new-script")
        elif upper.languages and lower.languages and upper.languages.isdisjoint(lower.languages):
            lower.features.append("new-language")
        elif upper.languages and lower.languages:
            lower.features.append("same-language")


def _add_layout_features(
    segments: Sequence[Segment], wordings: Sequence[_Wording], runs: list[list[int]], page: Page
) -> None:
    """Add the features that compare each run of segments in one style with the whole page."""
    lengths_by_size: dict[float, int] = {}
    for segment in segments:
        line = segment.lines[0]
        length = len(line.text) * len(segment.lines)
        lengths_by_size[line.font_size] = lengths_by_size.get(line.font_size, 0) + length
    body_size = max(lengths_by_size, key=lengths_by_size.__getitem__)
    paragraph_count = sum([wording.kind == "paragraph" for wording in wordings])
    page_type = "flat" if len(lengths_by_size) == 1 else "text" if paragraph_count else "cover"
    run_lengths = [
        sum(
            [
                len(segments[index].lines[0].text)
                * len(segments[index].lines)
                * (3 if wordings[index].script == "cjk" else 1)
                for index in run
            ]
        )
        for run in runs
    ]
    first_lines = [segments[run[0]].lines[0] for run in runs]
    # The most prominent text that could be a title is the origin of the relative features.
    main_line = max(
        zip(first_lines, runs, run_lengths, strict=True),
        key=lambda item: (
            item[2] >= _MIN_TITLE_LENGTH
            and wordings[item[1][0]].kind
            not in ("serial", "org", "names", "thesis", "url", "genre"),
            round(item[0].font_size),
            item[0].is_bold,
        ),
    )[0]
    sizes = sorted({round(size) for size in lengths_by_size}, reverse=True)
    height = page.height if 400 < page.height < 1300 else 800
    width = page.width or 1
    kinds = ["none", *(wordings[run[0]].kind for run in runs), "none", "none"]
    for run_index, (run, first_line) in enumerate(zip(runs, first_lines, strict=True)):
        size = bisect(_SIZE_RATIO_LIMITS, first_line.font_size / body_size)
        rank = min(sizes.index(round(first_line.font_size)), 3)
        run_length = bisect(_COUNT_LIMITS, run_lengths[run_index] // 8)
        main_ratio = bisect((0.6, 0.8, 0.95, 1.05), first_line.font_size / main_line.font_size)
        distance = bisect(_TITLE_DISTANCE_LIMITS, first_line.top - main_line.top)
        is_beside = first_line.right < main_line.left or first_line.left > main_line.right
        run_features = (
            f"size={size}{page_type}",
            f"rank={rank}{first_line.is_bold}{page_type}",
            f"run={run_length}{main_ratio}",
            f"main={main_ratio}{distance}",
            f"run-kind={kinds[run_index + 1]}{min(len(run), 3)}",
            f"previous-run={kinds[run_index]}",
            f"next-run={kinds[run_index + 2]}{main_ratio > 2}",
            f"second-run={kinds[run_index + 3]}",
        )
        for index in run:
            line, wording = segments[index].lines[0], wordings[index]
            is_centred = abs(line.left + line.right - width) < 0.06 * width
            wording.features += run_features
            wording.features += (
                f"y={min(int(8 * line.top / height), 8)}{page_type}",
                f"x={'centre' if is_centred else int(4 * line.left / width)}"
                f"{int(4 * (line.right - line.left) / width)}",
                f"kind-distance={wording.kind}{distance}{is_beside}",
                f"kind-size={wording.kind}{main_ratio}{page_type}",
            )


def _add_section_features(
    segments: Sequence[Segment],
    wordings: Sequence[_Wording],
    contrasts: Sequence[tuple[str, int, str]],
) -> None:
    """Add the last heading before each segment, and the amount of text since then."""
    cues = {segment.cue for segment in segments}
    # The largest font of the paragraphs is usually that of the body text.
    body_size = max(
        (each.lines[0].font_size for each in segments if len(each.lines) > 2), default=0
    )
    section, break_count, paragraph_count, name_run_count = "none", 0, 0, 0
    paragraph_size = name_size = 0.0
    role = "none"
    for index, (segment, wording) in enumerate(zip(segments, wordings, strict=True)):
        font_size = segment.lines[0].font_size
        if segment.cue in _SECTION_CUES:
            section, break_count = segment.cue or "", 0
            cues.discard(segment.cue)
        elif index and len(segments[index - 1].lines[0].text) > 20:
            style, spacing, _ = contrasts[index - 1]
            break_count += style[0] != "=" or not 2 <= spacing <= 3
        size_change = (font_size > paragraph_size + 0.3) - (font_size < paragraph_size - 0.3)
        wording.features += (
            f"section={section}{min(break_count, 3)}",
            f"section-kind={section}{wording.kind}",
            f"paragraphs={min(paragraph_count, 3)}{size_change}{section == 'abstract'}",
            f"body-font={abs(font_size - body_size) < 0.3}{section}{segment.is_prose}",
            f"ahead={'abstract' in cues}{'keywords' in cues}{'introduction' in cues}"
            f"{wording.kind == 'paragraph'}",
            f"name-runs={min(name_run_count, 2)}{wording.kind}",
            f"name-font={font_size == name_size}{name_size > 0}{wording.kind}",
        )
        if wording.kind == "paragraph":
            paragraph_count += 1
            paragraph_size = font_size
        if wording.kind in ("advisor", "editor", "by"):
            role = wording.kind
        elif wording.kind in ("names", "capitals", "some-names"):
            wording.features.append(f"role={role}")
        if wording.kind == "names":
            name_run_count += 1
            name_size = name_size or font_size

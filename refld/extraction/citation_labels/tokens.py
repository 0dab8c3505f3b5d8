"""Splits a citing sentence into words, with a placeholder for each citation."""

import re

TARGET, OTHER_CITATION, NUMBER = "<target>", "<citation>", "<number>"

_MAX_CONTEXT_WORD_COUNT = 300  # on each side of the target
_YEAR = r"(?:19|20)\d\d[a-z]?"
_TOKEN_PATTERN = re.compile(
    rf"(?P<citation>[(\[][^()\[\]\0]{{0,300}}?\b{_YEAR}\b[^()\[\]\0]{{0,300}}[)\]]"
    r"|[(\[] ?\d{1,3}(?: ?[,;–-] ?\d{1,3})* ?[)\]]|@@citation@@)"
    r"|[^\W\d]+(?:[-'’][^\W\d]+)*|(?P<number>\d[\d.,]*\d|\d)|[,;:%\0]"
)
# The other members of the brackets that contain the target.
_GROUP_START_PATTERN = re.compile(r"[(\[][^()\[\]]{0,300}$")
_GROUP_END_PATTERN = re.compile(r"[^()\[\]]{0,300}[)\]]")
_GROUP_MEMBERS_PATTERN = re.compile(rf"[\W\d]*|.*\b{_YEAR}\b.*|\W*(?:e\.g|see|cf)\W*", re.DOTALL)


def split_words(text: str, marker: tuple[int, int] | None) -> list[str]:
    """Return the lower-case words of `text`, with `TARGET` in place of the range `marker`.

    Without `marker`, the first citation is the target, if there is one.
    """
    if marker:
        before, after = text[: marker[0]].replace("\0", " "), text[marker[1] :].replace("\0", " ")
        group_start = _GROUP_START_PATTERN.search(before, max(len(before) - 301, 0))
        if group_start and _GROUP_MEMBERS_PATTERN.fullmatch(group_start[0]):
            before = before[: group_start.start()]
            group_end = _GROUP_END_PATTERN.match(after)
            if group_end and _GROUP_MEMBERS_PATTERN.fullmatch(group_end[0]):
                after = after[group_end.end() :]
        text = f"{before} \0 {after}"
    placeholders = {"citation": OTHER_CITATION, "number": NUMBER}
    words = [
        placeholders[match.lastgroup] if match.lastgroup else match[0]
        for match in _TOKEN_PATTERN.finditer(text.lower())
    ]
    for placeholder in ("\0", OTHER_CITATION):
        if placeholder in words:
            words[index := words.index(placeholder)] = TARGET
            return words[max(index - _MAX_CONTEXT_WORD_COUNT, 0) : index + _MAX_CONTEXT_WORD_COUNT]
    return words[:_MAX_CONTEXT_WORD_COUNT]

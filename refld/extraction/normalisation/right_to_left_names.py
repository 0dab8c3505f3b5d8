"""Parses lists of Arabic, Persian and Hebrew names."""

from refld.records.works import AgentName
from refld.text.patterns import build_word_set, compile_lazily

_KEYWORD_PATTERN = compile_lazily(r"\([^()]*\)?|\b(?:و ?[آا]خرون|و هم[کك]اران|و دیگران|ואחרים)\b")
# "And" is a prefix in Arabic and Hebrew, which the lookaheads tell from a name's first letter.
_SEPARATOR_PATTERN = compile_lazily(
    r"[;/&]|,? و "
    r"|,? و(?!(?:ليد|ائل|سام|فاء|ح[يی]د|داد|هب|سيم|جدي|جيه|ديع|ردة|صفي|لاء|هيب|ضاح)ة?\b|\S*[یک])"
    r"(?=\w\w)|,? ו(?!ו|יי|רד\b)-?(?=\w\w)"
)
_ORGANISATION_WORDS = build_word_set(
    "وزارة منظمة الهيئة هيئة جامعة مركز مؤسسة المجلس مجلس البنك الجهاز دائرة معهد اللجنة الأمم"
    " وزارت سازمان مرکز دانشگاه موسسه مؤسسه بانک شورای משרד הלשכה המכון מכון המועצה מרכז בנק ועדת"
)
# Words that belong to the family name before or after them.
_FAMILY_NAME_PREFIXES = build_word_set("عبد أبو ابو أبي بن ابن آل בן בר אבו")
_FAMILY_NAME_SUFFIXES = build_word_set("الدين الله زاده پور نژاد نیا فر")


def parse_right_to_left_names(text: str) -> tuple[AgentName, ...]:
    """Return the people and organisations in `text`, whose commas and semicolons are ASCII."""
    text = _KEYWORD_PATTERN.sub(" ", text).strip(" ,;:")
    if text.partition(" ")[0] in _ORGANISATION_WORDS:
        return (AgentName(name=text.rstrip(".")),)
    names = []
    for group in _SEPARATOR_PATTERN.split(text):
        parts = [
            words for part in group.split(",") if (words := _group_words(part.strip(" .").split()))
        ]
        while parts:
            words = parts.pop(0)
            if parts and (len(words) == 1 or (len(parts) == 1 and len(parts[0]) == 1)):
                names.append(AgentName(" ".join(parts.pop(0)), " ".join(words)))
            else:
                names.append(AgentName(" ".join(words[:-1]) or None, words[-1]))
    return tuple(names)


def _group_words(words: list[str]) -> list[str]:
    """Return `words` with the parts of each compound name joined: "عبد الله"."""
    groups: list[str] = []
    previous_word = ""
    for word in words:
        if groups and (previous_word in _FAMILY_NAME_PREFIXES or word in _FAMILY_NAME_SUFFIXES):
            groups[-1] += f" {word}"
        else:
            groups.append(word)
        previous_word = word
    return groups

"""Parses lists of Chinese, Japanese and Korean names."""

import re
from collections.abc import Callable

from refld.records.works import AgentName
from refld.text.patterns import build_word_set, compile_lazily
from refld.text.scripts import is_cjk, is_hangul

# A nationality or a role in brackets, "et al." and role suffixes.
_KEYWORD_PATTERN = compile_lazily(
    r"\[[^\[\]]{1,4}\]|\([^()]{1,4}\)"
    r"|(?:主[编編]|[编編][著译訳]?|監[修訳]|[訳译譯著等他]|ほか"
    r"|(?<= )(?:외(?: ?\d+[인명])?|편|옮김))"
    r"(?!\w)"
)
_KATAKANA_PATTERN = compile_lazily("[ァ-ー]+")
# A middle dot separates people, except inside a transcribed name: 卡尔·马克思.
_SEPARATOR_PATTERN = compile_lazily(
    r"[,;/&ㆍ]|(?<![ァ-ーA-Z.])[・･]|[・･](?![ァ-ー])|(?<=[가-힣]) ?[·.]"
)
_AUTHORITY_SUFFIXES = tuple("府省庁厅局部院부청")  # these rarely end a given name
_ORGANISATION_SUFFIXES = (
    *_AUTHORITY_SUFFIXES,
    *"会會所学學社室组組館馆회원소처단교",
    *("中心", "公司", "政府", "センター", "機構", "센터", "은행"),
)
_LONG_FAMILY_NAMES = tuple(
    build_word_set(
        "欧阳 歐陽 司马 司馬 上官 诸葛 諸葛 皇甫 司徒 慕容 夏侯 남궁 황보 제갈 선우 独孤"
        " 長谷川 大久保 五十嵐 小笠原 宇都宮 久保田 佐久間 小野寺 宇佐美 阿久津 大和田 波多野"
        " 長谷部 日下部"
    )
)
_COMMON_CHINESE_FAMILY_NAMES = frozenset(
    "王李张張刘劉陈陳杨楊黄黃赵趙吴吳周徐孙孫马馬朱胡郭何罗羅郑鄭梁谢謝宋唐许許韩韓冯馮邓鄧曹彭曾肖"
    "董袁潘于蒋蔣蔡余杜叶葉程苏蘇魏吕呂丁任沈姚卢盧姜崔钟鍾谭譚陆陸汪范廖贾賈夏韦傅方邹孟熊秦邱薛"
)
# The usual second characters of Japanese family names.
_JAPANESE_FAMILY_NAME_ENDINGS = frozenset(
    "田川村野山本藤原橋井木島崎谷沢澤口中松岡部辺邊林水上下瀬尾内浦森池倉垣塚保西戸坂宮"
)
_MAX_SHORT_NAME_LENGTH = 3
_MAX_NAME_LENGTH = 6

type NameParser = Callable[[str], tuple[AgentName, ...]]


def parse_cjk_names(text: str, parse_other_names: NameParser) -> tuple[AgentName, ...]:
    """Return the names in `text`. `parse_other_names` parses the runs in other scripts."""
    names: list[AgentName] = []
    other_parts: list[str] = []
    if not any(map(_is_cjk_letter, text)):
        return parse_other_names(text)
    for raw_part in _SEPARATOR_PATTERN.split(_KEYWORD_PATTERN.sub(" ", text)):
        part = raw_part.strip(" :()")
        if not any(map(_is_cjk_letter, part)):
            other_parts += [part] if part else []
            continue
        _append_other_names(names, other_parts, parse_other_names)
        names += _parse_part(part.strip("."))
    _append_other_names(names, other_parts, parse_other_names)
    return tuple(names)


def _is_cjk_letter(character: str) -> bool:
    return character.isalpha() and is_cjk(character)


def _append_other_names(names: list[AgentName], parts: list[str], parse_names: NameParser) -> None:
    """Move the names in `parts` to `names`."""
    if parts and names and names[-1].given is None and re.fullmatch(r"(?:[A-Z]\.? ?)+", parts[0]):
        names[-1] = AgentName(parts.pop(0), names[-1].sort_name)  # "ウェーバー, M."
    names += parse_names(", ".join(parts)) if parts else ()
    parts.clear()


def _parse_part(part: str) -> list[AgentName]:
    """Return the names in `part`, which has no separators but spaces."""
    words = part.split()
    if _is_organisation(words[-1]):
        return [AgentName(name=part)]
    if len(transcribed_words := re.split(r"[·•・･]|(?<=\.) ?", part)) > 1:
        return [AgentName(" ".join(transcribed_words[:-1]), transcribed_words[-1])]
    if all(len(word) == 1 for word in words):  # letter-spaced
        return [_split_name("".join(words))]
    if len(words) == 1 or all(map(_is_whole_name, words)) or len(words) % 2:
        return list(map(_split_name, words))
    if all(map(_KATAKANA_PATTERN.fullmatch, words)):
        return [AgentName(" ".join(words[:-1]), words[-1])]
    return list(map(AgentName, words[1::2], words[::2], strict=True))


def _is_organisation(word: str) -> bool:
    if len(word) == _MAX_SHORT_NAME_LENGTH:
        return word.endswith(_AUTHORITY_SUFFIXES) and word not in _LONG_FAMILY_NAMES
    return len(word) > _MAX_SHORT_NAME_LENGTH and word.endswith(_ORGANISATION_SUFFIXES)


def _is_whole_name(word: str) -> bool:
    if is_hangul(word[0]):
        return len(word) >= _MAX_SHORT_NAME_LENGTH
    return len(word) > _MAX_SHORT_NAME_LENGTH or (
        len(word) > 1 and word[0] in _COMMON_CHINESE_FAMILY_NAMES
    )


def _split_name(name: str) -> AgentName:
    """Split `name`, which has no spaces, after its family name."""
    if _KATAKANA_PATTERN.fullmatch(name) or len(name) == 1:
        return AgentName(None, name)
    if len(name) > _MAX_NAME_LENGTH:
        return AgentName(name=name)
    length = _find_family_name_length(name)
    return AgentName(name[length:] or None, name[:length])


def _find_family_name_length(name: str) -> int:
    for family_name in _LONG_FAMILY_NAMES:
        if name.startswith(family_name):
            return len(family_name)
    if name[1] == "々":  # 佐々木
        return 3
    if len(name) > _MAX_SHORT_NAME_LENGTH:
        return len(name) if is_hangul(name[0]) else 2
    is_japanese = (
        name[1] in _JAPANESE_FAMILY_NAME_ENDINGS and name[0] not in _COMMON_CHINESE_FAMILY_NAMES
    )
    return 2 if is_japanese else 1

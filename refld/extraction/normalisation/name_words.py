"""Classifies the words of a name: initials, particles, suffixes and organisation keywords."""

from collections.abc import Sequence
from functools import cache, lru_cache

from msgspec import json

from refld.text.dehyphenation import load_hyphenation_lexicon
from refld.text.gazetteers import read_compressed_gazetteer
from refld.text.patterns import NAME_PARTICLES, build_word_set, compile_lazily

NAME_ROLES_FILENAME = "name-roles.json.gz"


# In a name field, abbreviations, detached prefixes and more articles are particles too.
NAME_FIELD_PARTICLES = NAME_PARTICLES | build_word_set(
    "zum dem des las het v. v.d. vd d' 't st. saint san mc mac ó ní"
)
_NAME_SUFFIXES = build_word_set("Jr Sr Jnr Snr jr III 2nd 3rd 4th 2d 3d")
# Head nouns of organisation names. None is a common surname.
_ORGANISATION_NOUNS = build_word_set(
    "academy administration agency alliance association associates authority bureau center centers"
    " centre centres coalition collaboration collab collaborative collaborators college commission"
    " committee community company consortium contributors cooperative corp corporation council"
    " department dept developers directorate division federation force forum foundation fund gmbh"
    " ggmbh government group inc initiative inst institute institutes institution investigators lab"
    " labs laboratory library llc ltd ministry museum nations network observatory office"
    " organisation organization panel parliament partnership program programme project school"
    " secretariat service services society survey team trialists trust union unit university"
    " agence comité conseil institut ministère société université agencia agência asociación"
    " administración"
    " associação banco centro comisión comissão consejo conselho fundación fundação instituto"
    " istituto ministerio ministério ministero organización organização secretaria secretaría"
    " sociedad sociedade società universidad universidade università universität e.v"
    " институт министерство университет академия агентство комитет правительство служба центр"
    " міністерство інститут ajuntament ayuntamiento generalitat gobierno governo govern prefeitura"
    " departamento departament dipartimento département direction dirección oficina ufficio"
    " comune regione agenzia consiglio consell mairie gouvernement observatoire organisme"
    " junta gemeente ministerie rijksinstituut instituut stichting planbureau kommune styrelsen"
    " ministerstwo urząd instytut komisja fundacja bakanlığı kurumu müdürlüğü başkanlığı derneği"
    " vakfı kementerian departemen dinas lembaga pemerintah direktorat"
)
_ORGANISATION_MODIFIERS = build_word_set(
    "for of the on für fuer pour para sur per über american australian british canadian"
    " development economic european europäische europäischer federal international national"
    " nacional research statistical statistics statistik statistisches united world health"
    " deutsche deutscher deutsches republic"
)
_GERMAN_ORGANISATION_SUFFIXES = tuple(
    build_word_set(
        "ministerium bundesamt landesamt sozialamt arbeitsamt anstalt regierung kommission stiftung"
        " gesellschaft verband verein institut zentrum zentrale agentur gruppe konferenz ausschuss"
        " bundestag beirat bundesrat schaftsrat digenrat gemeinschaft städtetag kammer behörde"
        " arbeitskreis bundesbank parlament"
        " styrelsen direktoratet departementet ministeriet myndigheten instituttet"
        " institutet"
    )
)
_KEYWORDS = NAME_FIELD_PARTICLES.union(
    map(str.lower, _NAME_SUFFIXES), _ORGANISATION_NOUNS, _ORGANISATION_MODIFIERS
)
_DOTTED_INITIALS_PATTERN = compile_lazily(
    r"(?:(?:[^\W\d_]{1,2}\.|[^\W\d_]\.?-)-?)+(?:[^\W\d_]\.?)?|-?[^\W\d_]\.?"
)
_MISSING_SPACE_PATTERN = compile_lazily(
    r"(?<=[^\W\d_v]\.)(?=[^\W\d_]{3})|(?<=[a-zß-ÿ]{3})(?=[A-Z])|(?<=[a-z]{3}\.)(?=[A-Z])"
)
# Brazilian initials: "MdeC".
_INITIALS_WITH_PARTICLE_PATTERN = compile_lazily(r"[A-Z]{1,3}d[aeo]?s?[A-Z]{1,2}\.?")
_TWO_LETTER_NAMES = build_word_set(
    "Li. Wu. Xu. Ma. He. Hu. Lu. Ng. Ho. Le. Ye. Su. Du. Gu. Oh. Ko. Lo. Vo. Ha. Qi. Bi. Do."
)
_VOWELS = frozenset("AEIOUYÁÉÍÓÚÄÖÜАЕИОУЫЭЮЯ")
_MAX_INITIAL_COUNT = 4


@lru_cache(maxsize=1 << 14)
def classify_name_word(word: str) -> str:
    """Return the one-letter class code of `word`.

    I: initials; A: upper case, either initials or a name; C: an upper-case name; W: a word; p: a
    particle; S: a suffix; O: an organisation keyword; G: concatenated words; x: no letters.
    """
    lower = word.lower()
    is_keyword = lower in _KEYWORDS or lower.endswith(_GERMAN_ORGANISATION_SUFFIXES)
    if not is_keyword and len(word) > 1 and word.isalpha() and word.istitle():  # most words
        return "W"
    if word.rstrip(".") in _NAME_SUFFIXES:
        return "S"
    if (
        lower in NAME_FIELD_PARTICLES
        and (word == lower or word.istitle())
        and word not in ("V.", "V.D.", "D'")
    ):
        return "p"
    if lower in ("y", "e", "i") and word == lower:
        return "p"
    is_institutional = is_organisation_noun(word) or lower in _ORGANISATION_MODIFIERS
    if is_institutional and word not in ("Per", "The", "On", "ON", "OF", "E.V.", "E.V"):
        return "O"
    if _DOTTED_INITIALS_PATTERN.fullmatch(word) and word not in _TWO_LETTER_NAMES:
        return "I"
    if _INITIALS_WITH_PARTICLE_PATTERN.fullmatch(word):
        return "I"
    if not any(map(str.isalpha, word)):
        return "x"
    if len(split_concatenated_words(word)) > 1:
        return "G"
    if not word.removeprefix("Mc").isupper():
        return "W"
    letters = word.replace("-", "").replace(".", "")
    if len(letters) > _MAX_INITIAL_COUNT or not letters.isalpha():
        return "C"
    return "I" if _VOWELS.isdisjoint(letters) and letters != "NG" else "A"


def split_concatenated_words(word: str) -> list[str]:
    """Split `word` where a space is missing: "J.Roe", "RoeJK", "AnnaRoe"."""
    parts = _MISSING_SPACE_PATTERN.split(word)
    if len(parts) == 2 and "." not in word and not (parts[1].isupper() or is_given_name(parts[0])):
        return [word]  # "FitzGerald", "VanderWeele"
    return parts


def is_organisation_noun(word: str) -> bool:
    """Return whether `word` is the head noun of an organisation's name."""
    lower = word.lower().strip(".()")
    return lower in _ORGANISATION_NOUNS or lower.endswith(_GERMAN_ORGANISATION_SUFFIXES)


@cache
def _load_name_roles() -> dict[str, frozenset[str]]:
    return json.decode(
        read_compressed_gazetteer(NAME_ROLES_FILENAME), type=dict[str, frozenset[str]]
    )


def is_common_phrase(words: Sequence[str]) -> bool:
    """Return whether `words` are dictionary words and not a name: "Open Knowledge"."""
    if is_given_name(words[0]) or is_family_name(words[-1]) or is_given_name(words[-1]):
        return False
    return all(load_hyphenation_lexicon().has_word(word.lower()) for word in words)


def is_common_word(word: str) -> bool:
    """Return whether `word` is a dictionary word that is not known as a name."""
    is_name = is_given_name(word) or is_family_name(word)
    return not is_name and load_hyphenation_lexicon().has_word(word.lower())


def is_given_name(word: str) -> bool:
    """Return whether each hyphen-separated part of `word` is a known given name."""
    return _load_name_roles()["given"].issuperset(word.lower().rstrip(".").split("-"))


def is_family_name(word: str) -> bool:
    """Return whether the first hyphen-separated part of `word` is a known family name."""
    return word.lower().rstrip(".").partition("-")[0] in _load_name_roles()["family"]


@lru_cache(maxsize=1 << 14)
def score_given_name(word: str) -> int:
    """Return 1 if `word` is known only as a given name, -1 if only as a family name, else 0."""
    return is_given_name(word) - is_family_name(word)

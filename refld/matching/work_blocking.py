"""The blocking keys of a work. Only references that share one are compared."""

from collections import defaultdict
from collections.abc import Sequence

from refld.matching.legal_identity import NUMBERED_TYPES, build_legal_identifiers
from refld.matching.names import build_family_name_key
from refld.records.works import Work
from refld.text.folding import fold_to_alphanumeric
from refld.util.blocking_keys import KeyType, get_key_type, hash_key

_TITLE_AFFIX_LENGTH = 14  # letters at each end of a title; a typo leaves one end intact


def build_blocking_keys(work: Work) -> list[int]:
    """Return the keys of `work`. Equal works share at least one that is not weak."""
    title = fold_to_alphanumeric(work.title) if work.title else ""
    names = work.authors or work.editors
    family = build_family_name_key(names[0]) if names else ""
    page, weak = work.first_page, KeyType.WEAK
    keys = [hash_key(f"doi {work.doi}")] if work.doi else []
    if work.type in NUMBERED_TYPES:
        keys += (hash_key(f"{item}") for item in build_legal_identifiers(work).items())
    if identifier := work.arxiv or work.pmid or work.url or work.isbn:
        keys.append(hash_key(f"id {identifier}", weak))
    if title:
        key_type = KeyType.CANDIDATE if family else weak
        keys += (
            hash_key(f"title {title}", weak),
            hash_key(f"all {title} {family} {work.year} {work.volume} {page}"),
            hash_key(f"start {family} {title[:_TITLE_AFFIX_LENGTH]}", key_type),
            hash_key(f"end {family} {title[-_TITLE_AFFIX_LENGTH:]}", key_type),
        )
    else:
        keys.append(hash_key(repr(work), KeyType.CONNECTION))
    if page and family:
        keys.append(hash_key(f"page {family} {page} {work.year}"))
    if page and work.volume:
        keys.append(hash_key(f"volume {work.volume} {page} {work.last_page} {work.year}", weak))
    return keys


def find_blocks(works: Sequence[Work]) -> list[list[int]]:
    """Return the indices of `works` that share each blocking key, in the order of the keys."""
    indices_by_key = defaultdict(list)
    for index, work in enumerate(works):
        for key in build_blocking_keys(work):
            indices_by_key[key].append(index)
    return [
        indices
        for key, indices in sorted(indices_by_key.items())
        if get_key_type(key) != KeyType.CONNECTION
    ]

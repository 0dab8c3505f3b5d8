"""The blocking keys of a person's mention."""

from collections.abc import Iterable, Sequence

from refld.matching.person_frequencies import is_common_name
from refld.matching.person_names import PersonName, list_variant_keys
from refld.util.blocking_keys import KeyType, hash_key

# Above this size, the mentions of a common name are compared only if they share more than it.
MAX_NAME_BLOCK_SIZE = 500


def build_person_keys(
    name: PersonName, coauthors: Sequence[PersonName], evidence: Iterable[str] = ()
) -> list[int]:
    """Return the keys of `name`. `evidence` has its affiliations and citations.

    Those of `coauthors` who have the `key` of `name` are ignored.
    """
    keys = [hash_key(f"~{key}", KeyType.WEAK) for key in list_variant_keys(name)]
    keys.append(hash_name_key(name))
    if is_common_name(name):
        values = set(evidence)
        for coauthor in coauthors:
            if not is_common_name(coauthor):
                values.add(coauthor.key)
            elif name.first_name and coauthor.first_name and coauthor.key != name.key:
                # Pairs such as Y. Wang and J. Li would connect all the mentions of a name.
                values.add(f"{name.first_name} {coauthor.first_name} {coauthor.key}")
        keys += [hash_key(f"{name.key},{value}") for value in sorted(values)]
    return keys


def hash_name_key(name: PersonName) -> int:
    """Return the key that all mentions with the initial and the family name of `name` have."""
    return hash_key(name.key, KeyType.WEAK if is_common_name(name) else KeyType.CANDIDATE)

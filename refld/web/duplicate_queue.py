"""The pairs of people, venues and organisations that may be one, the most probable first."""

from collections.abc import Iterator
from heapq import merge

from refld.entities.person_duplicates import LikelyDuplicate
from refld.matching.organization_names import list_name_reasons, resolve_organizations
from refld.web.state_copy import StateCopy


class DuplicateQueue:
    """The likely duplicates of `state`, with URIs in place of paths.

    Reasons are slow to compute, so the pairs of people are read only as far as they are requested.
    """

    def __init__(self, state: StateCopy) -> None:
        self._state = state
        with state.lock_tables() as tables:
            related = tables.related
            organisations = dict(related.organizations.entities.iter_entities(""))
            venue_pairs = list(related.venues.iter_duplicates())
            self._length = len(related.persons.duplicates) + len(venue_pairs)
        paths, names = list(organisations), [row.name for row in organisations.values()]
        uris = [min(row.same_as, default=None) for row in organisations.values()]
        organisation_pairs = [
            LikelyDuplicate(paths[i], paths[j], probability, list_name_reasons(names[i], names[j]))
            for probability, i, j in sorted(
                resolve_organizations(names, uris).near_matches, reverse=True
            )
        ]
        self._length += len(organisation_pairs)
        self._pairs: list[LikelyDuplicate] = []
        self._unread_pairs = merge(
            related.persons.duplicates.iter_pairs(),
            venue_pairs,
            organisation_pairs,
            key=lambda pair: -pair.probability,
        )

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[LikelyDuplicate]:
        base_uri = self._state.base_uri
        for index in range(self._length):
            with self._state.lock_tables():
                if index == len(self._pairs):
                    pair = next(self._unread_pairs)
                    first, second = base_uri + pair.first, base_uri + pair.second
                    self._pairs.append(pair._replace(first=first, second=second))
            yield self._pairs[index]

"""The triples that distinguish a volume from a paper."""

from msgspec.structs import replace

from refld.records.dataset import Publication

_VOLUME_CLASSES = {
    "article": "bibo:Issue",
    "conference-paper": "swrc:Proceedings",
    "workshop-paper": "swrc:Proceedings",
}


def describe_as_volume(publication: Publication) -> tuple[Publication, list[str]]:
    """Return `publication` without the type and container of its papers, and statements to add.

    An issue is part of its journal. Proceedings and a book are their own venue, which alone has
    their class, so that they are counted once.
    """
    work, venue_uri = publication.work, publication.venue_uri
    is_own_venue = _is_part_of_venue(publication)
    publication = replace(publication, work=replace(work, type=None, container=None))
    if is_own_venue:
        return replace(publication, venue_uri=None), [f"owl:sameAs <{venue_uri}>"]
    return publication, [f"a {_VOLUME_CLASSES.get(work.type or '', 'swrc:Collection')}"]


def describe_as_contribution(publication: Publication, volume_uri: str) -> Publication:
    """Return `publication` as a part of `volume_uri`, unless its venue stands for that volume."""
    return (
        publication
        if _is_part_of_venue(publication)
        else replace(publication, venue_uri=volume_uri)
    )


def _is_part_of_venue(publication: Publication) -> bool:
    return bool(publication.venue_uri) and publication.work.type != "article"

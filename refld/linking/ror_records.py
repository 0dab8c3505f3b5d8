"""Parses the records of the Research Organization Registry's dump, in its schema 2."""

import re

from msgspec import Struct, json

from refld.matching.organization_records import OrganizationRecord

_ROR_URI_PATTERN = re.compile(r"https://ror\.org/\w+")


class _Name(Struct, gc=False):
    value: str
    types: list[str] = []


class _Place(Struct, gc=False):
    name: str | None = None
    country_name: str | None = None


class _Location(Struct, gc=False):
    geonames_details: _Place


class _Relationship(Struct, gc=False):
    type: str
    id: str


class _Record(Struct, gc=False):
    id: str
    names: list[_Name]
    status: str = "active"
    types: list[str] = []
    locations: list[_Location] = []
    relationships: list[_Relationship] = []


_decode_record = json.Decoder(_Record).decode


def parse_ror_record(text: bytes) -> OrganizationRecord | None:
    """Return the record in `text`, or None if ROR has withdrawn it as an error.

    Raise `ValueError` if it is malformed.
    """
    record = _decode_record(text)
    names = [name for name in record.names if "acronym" not in name.types]
    if not (names and _ROR_URI_PATTERN.fullmatch(record.id)):
        raise ValueError("a ROR record needs a ROR id and a name")
    if record.status == "withdrawn":
        return None
    names.sort(key=lambda name: "ror_display" not in name.types)
    places = [location.geonames_details for location in record.locations]
    return OrganizationRecord(
        record.id,
        tuple(name.value for name in names),
        tuple(name.value for name in record.names if "acronym" in name.types),
        tuple(place.name for place in places if place.name),
        (places[0].country_name if places else None) or "",
        tuple(record.types),
        tuple(parent.id for parent in record.relationships if parent.type == "parent"),
        record.status == "active",
    )

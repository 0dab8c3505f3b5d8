"""The record types of a decisions file. None identifies anything by its URI."""

from collections.abc import Sequence
from hashlib import sha256
from typing import Literal

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from refld.records.references import FieldLabel
from refld.records.works import Affiliation, AgentName, Work
from refld.text.folding import fold_to_alphanumeric

EntityType = Literal["person", "venue", "organization"]


class _BaseDecision(Struct, frozen=True, tag_field="decision", omit_defaults=True):
    @property
    def id(self) -> str:
        """The content hash that identifies the decision for undo."""
        return sha256(msgspec.json.encode(self)).hexdigest()[:16]

    @property
    def named_texts(self) -> tuple[str, ...]:
        """The reference texts that the decision names."""
        match self:
            case RelabelDecision() | DropDecision():
                return (self.text,)
            case SplitDecision():
                return self.parts
            case SeparateDecision():
                return self.texts + self.others
            case _LinkDecision() | MergeDecision() | EditDecision():
                return self.texts
            case _:
                return ()


def _validate_reference_texts(*texts: str) -> None:
    if not texts or not all(map(fold_to_alphanumeric, texts)):
        raise ValueError("each reference text must contain a letter or digit")


def _is_supported_uri(uri: str) -> bool:
    from pyoxigraph import NamedNode

    try:
        return NamedNode(uri).value.startswith(("http://", "https://", "urn:"))
    except ValueError:
        return False


class RelabelDecision(_BaseDecision, frozen=True, tag="relabel"):
    """Replaces all field spans of the reference `text` with `spans`."""

    text: str
    spans: tuple[tuple[int, int, FieldLabel], ...]

    def __post_init__(self) -> None:
        _validate_reference_texts(self.text)
        previous_end = 0
        for start, end, _ in self.spans:
            if not previous_end <= start < end <= len(self.text):
                raise ValueError(
                    f"span [{start}, {end}] must be a non-empty range "
                    f"within [{previous_end}, {len(self.text)}]"
                )
            previous_end = end


class SplitDecision(_BaseDecision, frozen=True, tag="split"):
    """Splits one entry into `parts`."""

    parts: tuple[str, ...]

    def __post_init__(self) -> None:
        _validate_reference_texts(*self.parts)
        if len(self.parts) < 2:
            raise ValueError(f"`parts` must have at least 2 items, not {len(self.parts)}")


class JoinDecision(SplitDecision, frozen=True, tag="join"):
    """Joins the adjacent entries `parts` into one."""


class DropDecision(_BaseDecision, frozen=True, tag="drop"):
    """Removes the entry `text`, which is not a reference."""

    text: str

    def __post_init__(self) -> None:
        _validate_reference_texts(self.text)


class _LinkDecision(_BaseDecision, frozen=True):
    uri: str
    texts: tuple[str, ...]
    source: str = "curator"
    label: str = ""

    def __post_init__(self) -> None:
        _validate_reference_texts(*self.texts)
        if not _is_supported_uri(self.uri):
            raise ValueError(f"`uri` must be a valid http, https or urn URI, not {self.uri!r}")


class AcceptLinkDecision(_LinkDecision, frozen=True, tag="accept"):
    """Links the work cited by any of `texts` to `uri`."""


class RejectLinkDecision(_LinkDecision, frozen=True, tag="reject"):
    """Forbids a link from the work cited by any of `texts` to `uri`."""


class MergeDecision(_BaseDecision, frozen=True, tag="merge"):
    """Declares that the references `texts` cite the same work."""

    texts: tuple[str, ...]

    def __post_init__(self) -> None:
        _validate_reference_texts(*self.texts)


class SeparateDecision(_BaseDecision, frozen=True, tag="part"):
    """Declares that `texts` and `others` cite different works."""

    texts: tuple[str, ...]
    others: tuple[str, ...] = field(name="from")

    def __post_init__(self) -> None:
        _validate_reference_texts(*self.texts)
        _validate_reference_texts(*self.others)


class EditDecision(_BaseDecision, frozen=True, tag="edit"):
    """Sets the non-empty `values` of the work cited by `texts`, and clears its `removed` fields."""

    texts: tuple[str, ...]
    values: Work = Work()
    removed: tuple[str, ...] = ()
    former_title: str = ""  # decisions about people identify the work by its title

    def __post_init__(self) -> None:
        _validate_reference_texts(*self.texts)
        if unknown_names := set(self.removed).difference(Work.__struct_fields__):
            raise ValueError(f"`removed` has the unknown field {min(unknown_names)!r}")
        if not self.field_names:
            raise ValueError("`values` and `removed` must not both be empty")
        if not all(name.full_name for name in self.values.contributors):
            raise ValueError("each name must have a `family`, `given` or `name`")

    @property
    def field_names(self) -> list[str]:
        """The fields of `Work` that the decision sets or clears."""
        return [
            name
            for name in Work.__struct_fields__
            if name in self.removed or getattr(self.values, name)
        ]

    def edit_work(self, work: Work) -> Work:
        """Return `work` with the decision applied."""
        values = {name: getattr(self.values, name) for name in self.field_names}
        if names := values.get("authors"):
            values["authors"] = tuple(
                _inherit_details(index, names, work.authors) for index in range(len(names))
            )
        return replace(work, **values)


def _inherit_details(
    index: int, names: Sequence[AgentName], old_names: Sequence[AgentName]
) -> AgentName:
    """Return `names[index]`, with its ORCID and affiliations from `old_names` by default.

    An affiliation with an empty text stands for none.
    """

    def fold_name(agent: AgentName) -> str:
        return fold_to_alphanumeric(agent.full_name)

    name = names[index]
    matches = [old for old in old_names if fold_name(old) == fold_name(name)]
    if len(matches) != 1 and len(names) == len(old_names):
        # A corrected spelling keeps its position, and its given or its family name.
        old = old_names[index]
        is_same = (name.given and name.given == old.given) or name.sort_name == old.sort_name
        matches = [old] if is_same else []
    old = matches[0] if len(matches) == 1 and not name.name else AgentName()
    # An affiliation whose text is unchanged keeps the institutions that were found in it.
    known = {item.text: item for item in old.affiliations}
    affiliations = tuple(
        known.get(item.text, item) if item == Affiliation(item.text) else item
        for item in name.affiliations or old.affiliations
        if item.text
    )
    return replace(name, orcid=name.orcid or old.orcid, affiliations=affiliations)


class EntityName(Struct, frozen=True, omit_defaults=True):
    """Identifies mentions of a person, a venue or an organisation.

    For a person, `name` is "Family, Given" and `scope` is the title of one of their works. For
    proceedings and books, `scope` is the year.
    """

    name: str
    scope: str = ""

    def __post_init__(self) -> None:
        if not fold_to_alphanumeric(self.name):
            raise ValueError("`name` must contain a letter or digit")


class MergeEntitiesDecision(_BaseDecision, frozen=True, tag="same"):
    """Declares that `names` are one person, venue or organisation."""

    entity: EntityType
    names: tuple[EntityName, ...]

    def __post_init__(self) -> None:
        if len(self.names) < 2:
            raise ValueError(f"`names` must have at least 2 items, not {len(self.names)}")


class SeparateEntitiesDecision(_BaseDecision, frozen=True, tag="distinct"):
    """Declares that none of `names` is the person, venue or organisation of any of `others`."""

    entity: EntityType
    names: tuple[EntityName, ...]
    others: tuple[EntityName, ...] = field(name="from")

    def __post_init__(self) -> None:
        if not (self.names and self.others):
            raise ValueError("`names` and `from` must not be empty")


Decision = (
    RelabelDecision
    | SplitDecision
    | JoinDecision
    | DropDecision
    | AcceptLinkDecision
    | RejectLinkDecision
    | MergeDecision
    | SeparateDecision
    | EditDecision
    | MergeEntitiesDecision
    | SeparateEntitiesDecision
)

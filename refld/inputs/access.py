"""Decides whether a file may be published: its access is public, closed or unknown."""

from collections.abc import Callable

from refld.inputs.claims import Claims
from refld.inputs.rights import RightsStatus
from refld.records.papers import InputDocument

PUBLIC = RightsStatus("public", "open to the public")
CLOSED = RightsStatus("closed", "not open to the public")
UNKNOWN = RightsStatus("unknown", "no export declares its access")


def decide_access(
    declared_status: RightsStatus,
    *,
    claims: Claims | None = None,
    owner: str = "",
    assume_public: bool = False,
    is_served: Callable[[], bool] | None = None,
) -> RightsStatus:
    """Return the access of a file whose record declares `declared_status`.

    A closed record stays closed. Otherwise `is_served` decides, if given: it returns whether the
    repository serves the file to an anonymous client, and raises `UnreadableDocumentError` during
    an outage. `claims` stores a denial under `owner`, the record's identifier, and it applies until
    the repository serves the file. `assume_public` applies only to access that is still unknown.
    """
    if declared_status.access == "closed":
        return declared_status
    if is_served is not None:
        is_denied = not is_served()
        if claims:
            claims.store_denial(owner, is_denied=is_denied)
        return CLOSED if is_denied else PUBLIC
    if claims and claims.was_denied(owner):
        return CLOSED
    return PUBLIC if assume_public else declared_status


def withhold_document(document: InputDocument, status: RightsStatus) -> InputDocument:
    """Return `document` without content and metadata, keeping the keys that identify it."""
    return InputDocument(
        document.file,
        same_as=document.same_as,
        status="withheld",
        error_message=status.reason,
        record_id=document.record_id,
        access=status.access,
    )


def format_unknown_access_warning(item_count: int) -> str:
    """Return the one message of a run that withholds `item_count` items of unknown access."""
    subject = "1 item is" if item_count == 1 else f"{item_count:,} items are"
    return (
        f"{subject} withheld because no export declares who may read the files; pass "
        "--repository URL to check each file anonymously at its DSpace or OJS site, or "
        "--assume-public if all of them are public"
    )

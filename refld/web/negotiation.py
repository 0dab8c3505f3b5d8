"""HTTP content negotiation."""

from collections.abc import Sequence

from refld.export import OUTPUT_FORMATS

HTML_MEDIA_TYPE = "text/html"
RDF_MEDIA_TYPES = {
    output_format.extension.removeprefix("."): output_format.media_type
    for output_format in OUTPUT_FORMATS
    if output_format.is_rdf
}


def negotiate_media_type(accept: str | None, offered_types: Sequence[str]) -> str | None:
    """Return the one of `offered_types` that the `accept` header prefers, or None.

    Ties go to the earlier type.
    """
    quality_by_range = dict(
        _parse_media_range(accept_item) for accept_item in (accept or "*/*").lower().split(",")
    )

    def get_rank(media_type: str) -> tuple[float, int]:
        media_ranges = (media_type, media_type.partition("/")[0] + "/*", "*/*")
        ranks = (
            (quality_by_range[media_range], -generality)
            for generality, media_range in enumerate(media_ranges)
            if media_range in quality_by_range
        )
        return next(ranks, (0, 0))

    best_type = max(offered_types, key=get_rank)
    return best_type if get_rank(best_type)[0] > 0 else None


def _parse_media_range(accept_item: str) -> tuple[str, float]:
    media_range, *parameters = (component.strip() for component in accept_item.split(";"))
    try:
        return media_range, next(
            (float(parameter[2:]) for parameter in parameters if parameter.startswith("q=")), 1.0
        )
    except ValueError:
        return media_range, 0.0

"""The immutable records that are passed between stages."""

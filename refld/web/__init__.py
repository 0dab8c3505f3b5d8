"""The web application of `refld serve`. It needs the `serve` extra."""

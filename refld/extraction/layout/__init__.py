"""Page layout analysis: text blocks, font sizes, headers and footers."""

"""Builds PDFs from single glyphs with arbitrary Unicode mappings, without a font file."""


def build_glyph_pdf(glyphs, ink_width=1000, accent=None):
    """Return a PDF of `glyphs`: (x, y, text) for each glyph, with `text` as its Unicode mapping.

    The font's advance is 10 points, with `ink_width` thousandths of it filled. The glyph of the
    text `accent` is a low box above the letters.
    """
    codes = {text: code for code, text in enumerate(dict.fromkeys(g[2] for g in glyphs), 1)}
    mappings = "".join(
        f"1 beginbfchar <{code:02x}> <{text.encode('utf-16-be').hex()}> endbfchar\n"
        for text, code in codes.items()
    )
    rows = {}
    for x, y, text in glyphs:
        rows.setdefault(y, []).append((x, codes[text]))
    content = ""
    for y, row in rows.items():
        ends = [row[0][0], *(x + 10 for x, _ in row)]
        parts = (
            f"{(end - x) * 100:.0f} <{code:02x}>" for (x, code), end in zip(row, ends, strict=False)
        )
        content += f"BT /F 10 Tf {row[0][0]} {800 - y} Td [{' '.join(parts)}] TJ ET\n"
    names = "".join("/h" if text == accent else "/g" for text in codes)
    left = (1000 - ink_width) // 2
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 5 0 R"
        "/Resources<</Font<</F 4 0 R>>>>>>",
        "<</Type/Font/Subtype/Type3/FontBBox[0 0 1000 700]/FontMatrix[.001 0 0 .001 0 0]"
        f"/FirstChar 1/LastChar 255/Widths[{'1000 ' * 255}]/ToUnicode 6 0 R"
        f"/Encoding<</Differences[1{names}]>>/CharProcs<</g 7 0 R/h 8 0 R>>>>",
        *(
            f"<</Length {len(stream)}>>stream\n{stream}\nendstream"
            for stream in (
                content,
                f"1 begincodespacerange <00> <ff> endcodespacerange\n{mappings}",
                f"1000 0 {left} 0 {1000 - left} 700 d1 {left} 0 {ink_width} 700 re f",
                "1000 0 400 750 600 900 d1 400 750 200 150 re f",
            )
        ),
    ]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()

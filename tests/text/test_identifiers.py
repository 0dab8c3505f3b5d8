import pytest

from refld.text import identifiers

SICI = "10.5555/(sici)1000-2000(199901)12:3<45::aid-t6>3.0.co;2-x"


@pytest.mark.parametrize(
    ("identifier_type", "text", "expected"),
    [
        ("doi", "doi:10.5555/ABC.12.", "10.5555/abc.12"),
        ("doi", "(https://doi.org/10.5555%2Fa(12)3)", "10.5555/a(12)3"),
        ("doi", f"<{SICI.upper()}>.", SICI),
        ("doi", "https://example.org/doi/10.5555/abc/full", "10.5555/abc"),
        ("doi", "doi:10.5555/tide.07.PubMedPMID:1234567.", "10.5555/tide.07"),
        ("doi", "10.5555/tide.07PMID: 1234567", "10.5555/tide.07"),
        (
            "doi",
            "https://example.org/10.1101/2021.04.05.438001v3.full.pdf",
            "10.1101/2021.04.05.438001",
        ),
        (
            "doi",
            "https://example.org/sea/article/doi/10.5555/sea/abc012/6012345",
            "10.5555/sea/abc012",
        ),
        ("doi", "https://doi.org/10.5555/2014/6012345", "10.5555/2014/6012345"),
        ("pmid", "doi:10.5555/tide.07.PubMedPMID:1234567.", "1234567"),
        ("doi", "pages 210.1234/5", None),
        ("url", "<https://example.org/a_(b)>.", "https://example.org/a_(b)"),
        ("url", "(see www.example.org).", "http://www.example.org"),
        ("arxiv_id", "arXiv:2103.98765v3 [cs.CL]", "2103.98765"),
        ("arxiv_id", "CoRR, abs/1409.9876", "1409.9876"),
        ("arxiv_id", "math.AG/0309987", "math/0309987"),
        ("arxiv_id", "doi:10.5555/2103.98765", None),
        ("pmid", "PMID: 98765432; PMCID: PMC1", "98765432"),
        ("isbn", "ISBN 978-0-00-000000-2.", "9780000000002"),
        ("isbn", "ISBN 0-00-000006-x", "000000006X"),
        ("isbn", "ISBN 978-0-00-000000-3", None),
        ("issn", "ISSN 1234-5679", "1234-5679"),
        ("issn", "ISSN 1234-5678", None),
        ("orcid", "https://orcid.org/0000-0000-0000-0001", "0000-0000-0000-0001"),
    ],
)
def test_find_identifier_returns_the_canonical_form(identifier_type, text, expected):
    assert getattr(identifiers, f"find_{identifier_type}")(text) == expected

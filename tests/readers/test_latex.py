from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.documents import get_citations, get_fields, read_content

from refld.errors import UnreadableDocumentError
from refld.records.works import AgentName


def read_paper(items, body="", preamble=""):
    bibliography = f"\\begin{{thebibliography}}{{9}}\n{items}\n\\end{{thebibliography}}"
    header = f"\\documentclass{{article}}{preamble}"
    source = f"{header}\\begin{{document}}{body}\n{bibliography}\\end{{document}}"
    return read_content(source, ".tex")


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (r"M{\"u}ller, \v{C}.~\O{}st, Mart{\'\i}n, \c ca\ss", "Müller, Č. Øst, Martín, çaß"),
        (r"``Tides'' \& {\em dunes}, 5--8 % 9", "“Tides” & dunes, 5–8"),
        ("Ti%\n  des \\newblock\n of $\\alpha$-{C}oasts", "Tides of α-Coasts"),
        (r"\url{http://example.org/~a_b%20c--d#e}", "http://example.org/~a_b%20c--d#e"),
        (r"\href{https://doi.org/10.5555/a_b}{Tides}.", "Tides. doi:10.5555/a_b"),
        (r"7\penalty0 (2):\penalty0 5--8.", "7(2):5–8."),
        (r"Coasts.\hskip 1em plus 0.5em minus 0.4em\relax Leith", "Coasts. Leith"),
        (r"\BIBforeignlanguage{en}{Tides} \iffalse old \fi now", "Tides now"),
        (r"\cn{7} and \cn[new]{8}", "Coastal Notes old 7 and Coastal Notes new 8"),
        (r"\urldef\tempurl\url{http://example.org}\showURL{\tempurl}", "http://example.org"),
        (r"Roe J., 2004, \mn@doi [\mnras] {10.5555/m}, 7", "Roe J., 2004, MNRAS, 7 doi:10.5555/m"),
        (r"Roe\ \BBA {} Moss \APACrefYear{2004}. \APACrefatitle{A}{a}", "Roe & Moss (2004). a"),
        (r"\bysame, \emph{Dunes} } again", "———, Dunes again"),
    ],
)
def test_read_latex_renders_commands(source, text):
    macros = r"\def\name{Coastal Notes}\newcommand{\cn}[2][old]{\name\ #1 #2}"
    assert read_paper(rf"\bibitem{{a}} {source}", preamble=macros).entries[0].text == text


def test_read_latex_extracts_citations_and_structure():
    items = r"""\bibitem[{Roe et~al.(2004{\natexlab{a}})Roe, Moss, and Vega}]{roe} Roe.
    % \bibitem{old} Old.
    \bibitem[Mos99]{moss} Moss. \bibitem{vega} Vega."""
    body = r"""\title{Tides\thanks{Funded.}}\author{Jo Roe$^1$, Al Moss \\ Leith \and L. Vega}
    \section*{Method}\citet{roe} agree \cite[p.~4]{moss, vega}.\footnote{Also \citep{roe}.}
    \begin{comment}\cite{old}\end{comment}\begin{equation}x\end{equation}\cite{lost}\input{gone}"""
    document = read_paper(items, body)
    assert [entry.marker for entry in document.entries] == [None, "Mos99", "3"]
    assert get_citations(document) == [
        ("Roe et al. (2004a)", [0]),
        ("[Mos99, 3]", [1, 2]),
        ("1", [0]),
        ("[?]", []),
    ]
    assert (document.work.title, document.byline) == ("Tides", ("Jo Roe", "Al Moss", "L. Vega"))
    assert document.passages[0].section == "Method"
    assert document.warnings == (
        "the included file gone is missing",
        "citation keys missing from the bibliography: lost",
    )


def test_read_latex_skips_math_closed_by_a_macro():
    macros = r"\def\be{\begin{equation}}\def\ee{\end{equation}}"
    document = read_paper(r"\bibitem{a} In \cite{a}.", r"So \be x \ee holds \cite{a}.", macros)
    assert [passage.text for passage in document.passages] == ["So holds [1]."]


def test_read_latex_uses_bibinfo_fields():
    items = r"""\makeatletter
    \providecommand \bibinfo [0]{\@secondoftwo}\providecommand \doibase [0]{http://dx.doi.org/}%
    \providecommand \BibitemShut [1]{\csname bibitem#1\endcsname}\let\auto@bib@innerbib\@empty
    \bibitem [{\citenamefont {Roe}\ and\ \citenamefont {Moss}(2004)}]{roe}%
      \BibitemOpen \bibfield {author} {\bibinfo {author} {\bibfnamefont {J.}~\bibnamefont
      {Roe}}\ and\ \bibinfo {author} {\bibfnamefont {A.}~\bibnamefont {Moss}},\ }\href {\doibase
      10.5555/cn.7.5} {\bibfield {journal} {\bibinfo {journal} {Coast. Notes}\ }\textbf {\bibinfo
      {volume} {7}},\ \bibinfo {pages} {5} (\bibinfo {year} {2004})}\BibitemShut {NoStop}%"""
    (entry,) = read_paper(items).entries
    assert entry.text == "J. Roe and A. Moss, Coast. Notes 7, 5 (2004) doi:10.5555/cn.7.5"
    assert list(get_fields(entry).values()) == [
        "J. Roe and A. Moss",
        "Coast. Notes",
        "7",
        "5",
        "2004",
    ]
    assert entry.work.doi == "10.5555/cn.7.5"


@pytest.mark.parametrize(
    "name",
    [
        r"{{hash=1}{family={Roe}, familyi={R.}, given={Jo\bibnamedelima A.}, prefix={van}}}",
        r"{{hash=1}{Roe}{R\bibinitperiod}{Jo\bibnamedelima A.}{J\bibinitperiod}{van}{v}{}{}}",
    ],
)
def test_read_latex_parses_biblatex_entries(name):
    entry = rf"""\entry{{roe}}{{article}}{{}}
      \name{{author}}{{1}}{{}}{{%
        {name}%
      }}
      \list{{publisher}}{{1}}{{{{Quay}}}}\field{{title}}{{Neap {{T}}ides}}\field{{year}}{{2004}}
      \field{{journaltitle}}{{Coastal Notes}}\field{{pages}}{{5\bibrangedash 8}}
      \verb{{doi}}
      \verb 10.5555/a_b%2Fc
      \endverb
    \endentry"""
    bbl = rf"\begingroup\makeatletter\endgroup\datalist[entry]{{a}}{entry}\datalist{{b}}{entry}"
    (parsed_entry,) = read_content(bbl, ".bbl").entries
    work = parsed_entry.work
    assert work.authors == (AgentName("Jo A.", "van Roe"),)
    assert (work.title, work.last_page, work.doi) == ("Neap Tides", "8", "10.5555/a_b/c")


def test_read_latex_rejects_citations_without_a_bbl():
    with pytest.raises(UnreadableDocumentError, match=r"\.bbl is missing"):
        read_content(
            r"\documentclass{a}\begin{document}\cite{roe}\bibliography{b}\end{document}", ".tex"
        )


@pytest.mark.parametrize(
    "macros", [r"\def\a{\b}\def\b{\a}", r"\def\a{\b x}\def\b#1{\c{#1#1}}\def\c#1{\b{#1#1}}"]
)
def test_read_latex_rejects_recursive_macros(macros):
    with pytest.raises(UnreadableDocumentError):
        read_paper(r"\bibitem{a} \a", preamble=macros)


TOKENS = r"""{ } [ ] $ ^ % #1 \ \\ \def \a \newcommand \cite \bibitem \begin \end \" \url
\href \bibinfo
\footnote \section \author \title \hskip \urldef \let \iffalse \entry{k}{book} \name \field x ,"""


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*TOKENS.split(), " ", "\n\n"]), max_size=25).map("".join))
def test_read_latex_parses_or_rejects_any_source(source):
    with suppress(UnreadableDocumentError):
        document = read_paper(rf"\bibitem{{k}} {source}", source, source)
        assert (
            all(text for text, _ in get_citations(document)) if document.entries else document.pages
        )

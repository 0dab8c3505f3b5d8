"""Writes gazetteers/reporters.txt and gazetteers/statute-books.txt from reporters-db.

python -m training.law.gazetteers
"""

from pathlib import Path

from reporters_db import JOURNALS, LAWS, REPORTERS

from refld.text.folding import fold_to_alphanumeric

OUTPUT_DIRECTORY = Path(__file__).resolve().parents[2] / "gazetteers"
# reporters-db covers the United States.
OTHER_REPORTERS = """
    AC QB KB Ch Fam WLR AllER AllERComm AppCas QBD ChD ER EngRep Exch LRHL LRQB LRCP LREq LloydsRep
    CrAppR CrAppRS FLR FCR ICR IRLR BCLC BCC RPC FSR EMLR HLR STC PCR BMLR Imm SLT SCHL SCCR NI IR
    ILRM CLR ALR ALJR NSWLR VR NZLR SCR RCS DLR CCC OR WWR SA SLR HKLRD ECR CMLR EHRR BHRC ILR ICJ
    ICJRep PCIJ RIAA EurCtHR WL
"""
OTHER_STATUTE_BOOKS = "UNTS LNTS UST ETS CETS UKTS USC USCA USCS CFR"


def write_gazetteer(name: str, keys: set[str]) -> None:
    text = "".join(f"{key}\n" for key in sorted(keys))
    (OUTPUT_DIRECTORY / f"{name}.txt").write_text(text, encoding="utf-8")


def main() -> None:
    reporters = {
        fold_to_alphanumeric(name)
        for series in REPORTERS.values()
        for reporter in series
        for name in (*reporter["editions"], *reporter["variations"])
    }
    statute_books = {
        fold_to_alphanumeric(name)
        for abbreviation, books in LAWS.items()
        for book in books
        for name in (abbreviation, *book.get("variations", ()))
    } | set(OTHER_STATUTE_BOOKS.lower().split())
    journals = set(map(fold_to_alphanumeric, JOURNALS))
    other_reporters = set(OTHER_REPORTERS.lower().split())
    write_gazetteer("reporters", (reporters - journals - statute_books) | other_reporters)
    write_gazetteer("statute-books", statute_books - journals)


if __name__ == "__main__":
    main()

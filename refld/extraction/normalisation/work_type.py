"""Infers the type of a work from its fields and the keywords after its title."""

from collections.abc import Mapping
from functools import lru_cache

from refld.records.works import WorkType
from refld.text.patterns import compile_lazily

# `re` optimises a search only if the pattern starts with a character set, or each alternative with
# a literal. So `\W` or `(?<!\w...)` replaces `\b`, and the searched text starts with a space.
_THESIS_PATTERN = compile_lazily(
    r"\W(?:thes[ie]s|dissert|diss\b|ph\.? ?d\b|thèse|tes[ie]s?\b|mémoire d|habilitation|doctora"
    r"|(?:diplom|master|magister|bachelor|doktor)-?arbeit|дис|автореф"
    r"|tezi?\b|skripsi|disertasi|tugas akhir|(?:praca|rozprawa) (?:dokt|mag|lic|hab)|proefschrift"
    r"|trabalho de conclus)"
)
_ASIAN_THESIS_PATTERN = compile_lazily(
    r"文(?<=(?:学位|學位|博士|硕士|碩士|修士)[论論]文)|학위|\[d\]|ماجستير|دكتوراه"
    r"|پایان.?نامه|رساله|דוקטור|מוסמך"
)
_REPORT_PATTERN = compile_lazily(
    r"\W(?:report|tech\.? ?rep|(?:working|discussion|white|research) paper|rfc ?\d|arbeitspapier"
    r"|rapport|informe\b|relatório|patent|[rsp]\](?<=\[.\]))"
)
_SOFTWARE_PATTERN = compile_lazily(
    r"software(?<!\wsoftware)\]|computer (?:software|program)|version(?<!\wversion) \d|\(v\d+\.\d"
    r"| package(?:(?<=\br package)|(?<=\bpython package))"
    r"|github\.com|gitlab\.com|cran\.r-project|pypi\.org"
)
_DATASET_PATTERN = compile_lazily(
    r"d(?<!\wd)(?:ata ?set\b|ata file|ryad\b)|datenfile|dataverse|pangaea|\[ds"
)
_BOOK_LABELS = frozenset({"author", "etal", "editor", "title", "date", "location", "publisher"})
_EXPLICIT_TYPE_PATTERN = compile_lazily(
    r"\[(data ?set|(?:computer )?software|[a-z]{1,2})(?:/ol)?\]"
)
# Single letters are the type codes of GB/T 7714. "[M]" may be a book or a chapter.
_TYPE_BY_TAG: dict[str, WorkType] = {
    **dict.fromkeys(("dataset", "data set", "ds"), "dataset"),
    **dict.fromkeys(("software", "computer software", "cp"), "software"),
    **dict.fromkeys(("j", "n"), "article"),
    "d": "thesis",
    "r": "report",
    "eb": "webpage",
}
_PREPRINT_PATTERN = compile_lazily(
    r"arxiv|biorxiv|medrxiv|chemrxiv|preprint|corr(?<!\wcorr)\b|ssrn(?<!\wssrn)\b|research square"
)
_CONFERENCE_PATTERN = compile_lazily(
    r"\W(?:proceedings|proc\b|conference|conf\b|symposium|congress|kongress)"
)


def infer_work_type(
    fields: Mapping[str, str], text_after_title: str, *, arxiv: bool, url: bool
) -> WorkType | None:
    """Return the type implied by `fields` (each label's first value) and `text_after_title`.

    `arxiv` and `url` are true if the reference has such an identifier.
    """
    if "[" in text_after_title and (
        type_match := _EXPLICIT_TYPE_PATTERN.search(text_after_title.lower())
    ):
        if type_match[1] in _TYPE_BY_TAG:
            return _TYPE_BY_TAG[type_match[1]]
        if type_match[1] == "c" and "workshop" not in fields:
            return "conference-paper"
        if type_match[1] == "m":
            return "chapter" if "booktitle" in fields else "book"
    if "journal" in fields:
        return "preprint" if _is_preprint_server(fields["journal"]) else "article"
    if "workshop" in fields:
        return "workshop-paper"
    if container := fields.get("conference") or fields.get("booktitle"):
        container = f" {container.lower()}"
        if "workshop" in container and "workshop proceedings" not in container:
            return "workshop-paper"
        return (
            "conference-paper"
            if "conference" in fields or _CONFERENCE_PATTERN.search(container)
            else "chapter"
        )
    text_after_title = f" {text_after_title.lower()}"
    if (
        "publisher" in fields
        and fields.keys() <= _BOOK_LABELS
        and "[" not in text_after_title
        and "univ" not in text_after_title
    ):
        return "book" if "title" in fields else None
    if _THESIS_PATTERN.search(text_after_title) or _ASIAN_THESIS_PATTERN.search(text_after_title):
        return "thesis"
    if arxiv or _PREPRINT_PATTERN.search(text_after_title):
        return "preprint"
    if _DATASET_PATTERN.search(text_after_title):
        return "dataset"
    if _SOFTWARE_PATTERN.search(text_after_title):
        return "software"
    if "tech" in fields or _REPORT_PATTERN.search(text_after_title):
        return "report"
    if "title" not in fields:
        return "webpage" if url else None
    if "isbn" in fields or ("publisher" in fields and "[internet" not in text_after_title):
        return "book"
    if url:
        return "webpage"
    if "organization" in fields:
        return "report"
    return "book" if fields.keys() & {"location", "edition", "series"} else None


@lru_cache(maxsize=1 << 10)
def _is_preprint_server(journal: str) -> bool:
    return _PREPRINT_PATTERN.search(journal.lower()) is not None

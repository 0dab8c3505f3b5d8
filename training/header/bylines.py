"""Generates authors and their affiliations in the arrangements that publishers use."""

import re
from collections.abc import Sequence
from dataclasses import replace

from training.header.content import CJK_LANGUAGES, Content
from training.header.typesetting import LabelledPage, Style, Text, join_texts, make_text

Paragraphs = list[tuple[Text, str]]  # each with its label for the page model
_MARK_SETS = (
    ("123456789",) * 7 + ("abcdefghi",) * 3 + ("*†‡§¶#‖∗⋆", ["I", "II", "III", "IV", "V", "VI"])
)
_DEGREES = ("MD", "PhD", "M.D.", "Ph.D.", "MD, PhD", "MSc", "MPH", "RN", "DDS, MS", "MBBS, FRCP")
_COUNTRIES = ("England", "Scotland", "USA", "UK", "Germany", "France", "China", "CA", "Japan")
_MEMBERSHIPS = ("Member, IEEE", "Senior Member, IEEE", "Fellow, IEEE", "Student Member, IEEE")
_NAME_FORMATS = {
    "zh": ("{f}{g}", "{f}{g}", "{f}{g}", "{f} {g}"),
    "ja": ("{f} {g}", "{f} {g}", "{f}{g}", "{f}\u3000{g}"),
    "ko": ("{f}{g}",),
    "ru": ("{i} {f}", "{j} {f}", "{f} {j}", "{f} {g}", "{g} {f}", "{j} {F}"),
    "uk": ("{i} {f}", "{f} {j}", "{g} {f}"),
    "ar": ("{g} {f}",),
    "": ("{g} {f}",) * 14
    + ("{i} {f}", "{i} {f}", "{j} {f}", "{G} {F}", "{G} {F}", "{g} {F}", "{F} {g}"),
}


class Byline:
    """The authors and affiliations of one generated paper."""

    def __init__(self, content: Content, author_count: int | None = None) -> None:
        self.content = content
        author_count = author_count or content.choose(1, 1, 1, 2, 2, 2, 3, 3, 4, 4, 5, 6, 8, 12)
        self._name_format = content.choose(*_NAME_FORMATS.get(content.language, _NAME_FORMATS[""]))
        self._people = [content.sample_person() for _ in range(author_count)]
        self.names = [self._format_name(person, self._name_format) for person in self._people]
        affiliation_count = content.random.randint(1, min(author_count + 1, 5))
        self.affiliations = [content.sample_affiliation() for _ in range(affiliation_count)]
        self._marks = content.choose(*_MARK_SETS)
        self._has_superscripts = content.is_drawn(0.9)
        self._mark_format = content.choose(*("{}",) * 14, "({})", "{})", "*{}")
        self._credential_type = content.choose(*("",) * 16, "degree", "degree", "member", "prefix")

    def _format_name(self, person: tuple[str, str], name_format: str) -> Text:
        given, family = person
        if " " not in given and self.content.language == "en" and self.content.is_drawn(0.2):
            given += f" {self.content.choose(*'ABCDEFGHJKLMPRSTW')}{self.content.choose(*'... ')}"
        given = given.strip()
        initials = [f"{word[0]}." for word in given.split()]
        forms = {"g": given, "f": family, "G": given.upper(), "F": family.upper()}
        return make_text(
            name_format.format(**forms, i=" ".join(initials), j="".join(initials)), "N"
        )

    def _make_mark(self, indexes: Sequence[int], label: str, suffix: str = "") -> Text:
        mark = ",".join(self._mark_format.format(self._marks[index]) for index in indexes)
        return make_text(mark + suffix, label, is_superscript=self._has_superscripts)

    def _add_credentials(self, name: Text) -> Text:
        content = self.content
        if content.language in CJK_LANGUAGES:
            return name
        if self._credential_type == "degree":
            return name + content.choose(", ", ", ", " ") + content.choose(*_DEGREES)
        if self._credential_type == "member" and content.is_drawn(0.7):
            return name + ", " + content.choose(*_MEMBERSHIPS)
        if self._credential_type == "prefix":
            return make_text(content.choose("Dr. ", "Prof. ", "Prof. Dr. ", "Dr ", "Mr. ")) + name
        if content.is_drawn(0.01):
            return name + make_text(content.choose(" Jr.", ", Jr.", " III"), "n")
        return name

    def format_names(self, names: Sequence[Text] = (), *, has_marks: bool = False) -> Text:
        """Return `names`, by default all, as a list, with affiliation marks if `has_marks`."""
        content, names = self.content, names or self.names
        last_separator = content.sample_phrase("and")
        separator = content.choose(
            *(", ",) * 30,
            "; ",
            "; ",
            " · ",
            " · ",
            " • ",
            " | ",
            "\n",
            "\n",
            "\t",
            "\t",
            " ",
            " / ",
        )
        if separator != ", " or content.language in CJK_LANGUAGES:
            separator = last_separator if content.language in CJK_LANGUAGES else separator
            last_separator = separator
        is_comma_first = separator == ", " and content.is_drawn(0.2)
        space = content.choose("", "", " ") if self._marks[0] in "1*" else " "
        space = "" if self._has_superscripts and content.is_drawn(0.7) else space
        has_orcids, result = content.is_drawn(0.04), Text()
        for index, name in enumerate(names):
            result += self._add_credentials(name)
            next_separator = last_separator if index == len(names) - 2 else separator
            next_separator = "" if index == len(names) - 1 else next_separator
            if has_marks:
                count = min(content.choose(1, 1, 1, 2, 3), len(self.affiliations))
                indexes = sorted(content.random.sample(range(len(self.affiliations)), count))
                if is_comma_first and next_separator.startswith(","):
                    result, next_separator = result + ",", next_separator[1:]
                suffix = "[0000−0002−1825−0097]" if has_orcids else ""
                result += make_text(space) + self._make_mark(indexes, "M", suffix)
            if content.is_drawn(0.15):
                star = content.choose("*", "*", "∗", "†", ",*" if has_marks else "*", "✉", "(B)")
                result += make_text(star, "M", is_superscript=content.is_drawn(0.6))
            result += next_separator
        return result

    def format_affiliation(self, affiliation: str, *, has_breaks: bool = False) -> Text:
        """Return `affiliation`, with some commas as line breaks if `has_breaks`."""
        content = self.content
        if content.is_drawn(0.06):
            affiliation = affiliation.replace(", ", ". ")
        if has_breaks:
            affiliation = re.sub(
                r"(?<=.{7}), ", lambda _: content.choose(", ", "\n", "\n", ",\n"), affiliation
            )
        return make_text(affiliation, "A")

    def format_marked_affiliations(self) -> Paragraphs:
        """Return the affiliations with their marks, as one paragraph or one each."""
        content = self.content
        is_raised = self._has_superscripts and content.is_drawn(0.78)
        space = content.choose("", " ") if is_raised else content.choose(" ", " ", ". ")
        space = "" if not is_raised and self._marks[0] == "1" and content.is_drawn(0.3) else space
        separator = content.choose("", "", "", "", "", "; ", ", ", " ", ". ")
        ending = content.choose(
            *("",) * 9, ".", "; {e}", ". E-mail: {e}", "; {e} (A.B.); {e} (C.D.)"
        )
        has_breaks = not separator and content.is_drawn(0.15)
        has_ranks = content.is_drawn(0.06)
        texts = []
        for index, affiliation in enumerate(self.affiliations):
            key = make_text(self._make_mark([index], "K").string, "K", is_superscript=is_raised)
            texts.append(
                key
                + space
                + (content.sample_phrase("rank") + ", " if has_ranks else "")
                + self.format_affiliation(affiliation, has_breaks=has_breaks)
                + content.fill_template(ending)
            )
        if separator:
            if len(texts) > 1 and content.language == "en" and content.is_drawn(0.25):
                texts[-1] = make_text("and ") + texts[-1]
            text = join_texts(texts, separator)
            is_bracketed = content.language == "zh" or content.is_drawn(0.03)
            return [(make_text("(") + text + ")" if is_bracketed else text, "affiliation")]
        paragraphs, has_emails = [], content.is_drawn(0.25)
        for text in texts:
            paragraphs.append((text, "affiliation"))
            paragraphs += [(self.format_emails(), "contact")] * has_emails
        return paragraphs

    def format_emails(self) -> Text:
        """Return a line of e-mail addresses."""
        template = self.content.choose(
            *("{e}", "{e}", "{e}, {e}", "E-mail: {e}", "{{w}, {w}, {w}}@cs.example.edu"),
            *(
                "Email: {e}; {e}",
                "http://www.{w}.org/",
                "{e}",
                "+{n} {n} {y}",
                "ORCID: 0000-0002-{y}-{y}",
            ),
        )
        text = self.content.fill_template(template)
        return make_text(text.lower() if template[:2] == "{{" else text)

    def format_author_notes(self) -> Paragraphs:
        """Return footnotes that name the authors of each affiliation."""
        content, paragraphs = self.content, []
        is_sentence = content.language == "en" and content.is_drawn(0.5)
        name_format = content.choose("{i} {f}", "{i} {f}", "{g} {f}")
        for index, affiliation in enumerate(self.affiliations):
            people = self._people[index :: len(self.affiliations)]
            names = [self._format_name(person, name_format) for person in people]
            if not names:
                break
            if is_sentence:
                verb = content.choose(" with the ", " with ", " at ", " a professor at the ")
                text = join_texts(names, " and ") + (" are" if len(names) > 1 else " is") + verb
                ending = content.fill_template(content.choose(".", " (e-mail: {e})."))
                paragraphs.append(
                    (text + self.format_affiliation(affiliation) + ending, "affiliation")
                )
                continue
            names = [self._add_credentials(name) for name in names]
            names[0] += content.choose("", " (*)", " (B)", " (&)")
            text = join_texts(names, content.choose(" · ", ", ", " : ")) + content.choose(
                *"\n\n\n,"
            )
            paragraphs.append((text + " " + self.format_affiliation(affiliation), "affiliation"))
            paragraphs.append((make_text(content.fill_template("e-mail: {e}")), "contact"))
        return paragraphs

    def add_to_page(self, page: LabelledPage, name_style: Style, style: Style) -> Paragraphs:
        """Add the byline to `page`, and return the paragraphs that belong in its footnotes."""
        content = self.content
        arrangement = content.choose(
            *("marks",) * 7, *("shared",) * 4, *("groups", "grid", "footnotes") * 2,
            *("notes", "inline", "names") * 2, "biography",
        )  # fmt: skip
        if arrangement == "grid" and len(self.names) > 1 and page.width > 330:
            self._add_grid(page, name_style, style)
            return []
        if arrangement in ("groups", "inline", "grid"):
            self._add_groups(page, name_style, style, is_inline=arrangement == "inline")
            return []
        names = self.format_names(has_marks=arrangement in ("marks", "footnotes"))
        if content.is_drawn(0.05):
            names = make_text(content.sample_phrase("by") + " ") + names
        if arrangement == "biography":
            names = self.names[0] + make_text("*", "M", is_superscript=content.is_drawn(0.6))
        page.add_paragraph(names, "author", name_style)
        page.top += content.choose(0, 2, 6, 10, 14)
        if arrangement == "marks":
            for text, label in self.format_marked_affiliations():
                page.add_paragraph(text, label, style)
        elif arrangement == "shared":
            for affiliation in self.affiliations[: content.choose(1, 1, 1, 1, 1, 1, 2)]:
                text = self.format_affiliation(affiliation, has_breaks=content.is_drawn(0.5))
                page.add_paragraph(text, "affiliation", style)
        if arrangement in ("marks", "shared") and content.is_drawn(0.5):
            page.add_paragraph(self.format_emails(), "contact", replace(style, font="Mono"))
        if arrangement == "biography":
            note = make_text("*", "K", is_superscript=content.is_drawn(0.6))
            note += f" {content.sample_phrase('rank')}, "
            note += make_text(content.sample_phrase("organisation"), "A")
            thanks = content.choose(
                ". I thank {p}, {p} and {p} for comments. {s}", ". {s}", ". {e}"
            )
            return [(note + content.fill_template(thanks), "affiliation")]
        if arrangement == "footnotes":
            return self.format_marked_affiliations()
        return self.format_author_notes() if arrangement == "notes" else []

    def _add_groups(
        self, page: LabelledPage, name_style: Style, style: Style, *, is_inline: bool
    ) -> None:
        content = self.content
        group_size, gap = content.choose(1, 1, 1, 2, 3), content.choose(0, 6, 10, 14)
        has_emails, has_breaks, has_ranks = map(content.is_drawn, (0.5, 0.5, 0.2))
        opening, closing = content.choose(
            (", ", ""), (", ", ""), (" (", ")"), (" – ", ""), (" · ", "")
        )
        closing += content.choose("", "", opening + "{e}") * (not closing)
        for start in range(0, min(len(self.names), 4), group_size):
            names = self.format_names(self.names[start : start + group_size])
            affiliation = content.choose(*self.affiliations)
            rank = content.sample_phrase("rank")
            if is_inline and has_ranks:
                page.add_paragraph(names + ", " + rank, "author", name_style)
            elif is_inline:
                text = (
                    names
                    + opening
                    + self.format_affiliation(affiliation)
                    + content.fill_template(closing)
                )
                page.add_paragraph(text, "author", name_style, gap / 3)
                continue
            else:
                page.add_paragraph(names, "author", name_style, gap * bool(start))
            text = make_text(f"{rank}, " * (has_ranks and not is_inline))
            text += self.format_affiliation(affiliation, has_breaks=has_breaks)
            page.add_paragraph(text, "affiliation", style)
            if has_emails:
                page.add_paragraph(self.format_emails(), "contact", style)

    def _add_grid(self, page: LabelledPage, name_style: Style, style: Style) -> None:
        content = self.content
        column_count = min(len(self.names), content.choose(2, 3, 3, 4))
        place = content.fill_template("{c}, ") + content.choose(*_COUNTRIES)
        has_tabs, has_emails, is_shared = map(content.is_drawn, (0.5, 0.7, 0.2))
        for start in range(0, min(len(self.names), 2 * column_count), column_count):
            columns = []
            for name in self.names[start : start + column_count]:
                affiliation = content.choose(*self.affiliations)[-110:].lstrip(" ,")
                if content.is_drawn(0.3):
                    affiliation = affiliation.partition(",")[0] + "\n" + place
                column = [(name, "author", name_style)]
                if not is_shared:
                    text = self.format_affiliation(affiliation, has_breaks=True)
                    column.append((text, "affiliation", style))
                if has_emails:
                    column.append((make_text(content.sample_email()[-24:]), "contact", style))
                columns.append(column)
            page.add_grid(columns, has_tabs)
            page.top += 10
        if is_shared:
            text = self.format_affiliation(self.affiliations[0], has_breaks=True)
            page.add_paragraph(text, "affiliation", style)

"""Gives each author their affiliations: by marks, by footnotes that name them, or by position."""

from collections.abc import Container, Sequence

from refld.extraction.header.byline import BylineItem, build_name_key

_MAX_DISTANCE = 110  # points between a name and an affiliation without a mark


def assign_affiliations(
    authors: Sequence[BylineItem], items: Sequence[BylineItem]
) -> list[list[str]]:
    """Return the affiliations of each of `authors`, which are among the byline's `items`."""
    affiliations = [item for item in items if not item.is_name]
    texts_by_mark: dict[str, list[str]] = {}
    for affiliation in affiliations:
        for mark in affiliation.marks:
            texts_by_mark.setdefault(mark, []).append(affiliation.text)
    results = [
        [texts_by_mark[mark][0] for mark in _select_marks(author.marks, texts_by_mark)]
        for author in authors
    ]
    used_marks = {mark for author in authors for mark in author.marks}
    indexes = {id(author): index for index, author in enumerate(authors)}
    has_marks = any(results)
    is_marked = list(map(bool, results))
    groups = _split_groups(items)
    for group_index, (names, group_affiliations) in enumerate(groups):
        # A mark that no author has may have been lost, unless its affiliation is the only one.
        unclaimed = [
            item
            for item in group_affiliations
            if not item.marks or (len(affiliations) == 1 and used_marks.isdisjoint(item.marks))
        ]
        for name in names:
            if id(name) in indexes:
                index = indexes[id(name)]
                if is_marked[index] or (has_marks and any(map(str.isalnum, name.marks))):
                    continue
                nearby = _select_nearby(name, names, unclaimed, is_only_group=len(groups) == 1)
                nearby = nearby or _find_shared_affiliations(name, groups[group_index + 1 :])
                results[index] += [item.text for item in nearby]
            elif name.cell.label in ("affiliation", "author"):
                matches = find_named_authors(name.text, authors)
                if len(matches) == 1 and not is_marked[matches[0]]:
                    results[matches[0]] += [item.text for item in group_affiliations]
    return [list(dict.fromkeys(texts)) for texts in results]


def _select_marks(marks: Sequence[str], known_marks: Container[str]) -> list[str]:
    """Return the known `marks`. Beside numbers or letters, a symbol refers to a note."""
    marks = [mark for mark in marks if mark in known_marks]
    return [mark for mark in marks if mark.isalnum()] or marks


def find_named_authors(name: str, authors: Sequence[BylineItem]) -> list[int]:
    """Return the indexes of the `authors` with the last word and the first letter of `name`."""
    key = build_name_key(name)
    return [index for index, author in enumerate(authors) if build_name_key(author.text) == key]


_Group = tuple[list[BylineItem], list[BylineItem]]


def _split_groups(items: Sequence[BylineItem]) -> list[_Group]:
    """Return each run of names with the affiliations that follow it."""
    groups: list[_Group] = []
    for item in items:
        if not groups or (
            item.is_name and (groups[-1][1] or groups[-1][0][-1].cell.label != item.cell.label)
        ):
            groups.append(([], []))
        groups[-1][not item.is_name].append(item)
    return groups


def _select_nearby(
    name: BylineItem,
    names: Sequence[BylineItem],
    affiliations: Sequence[BylineItem],
    *,
    is_only_group: bool,
) -> list[BylineItem]:
    """Return those of `affiliations`, which follow the run `names`, that belong to `name`."""
    if is_only_group and len(affiliations) == 1:
        return list(affiliations)
    nearby, bottom = list[BylineItem](), names[-1].cell.line.bottom
    for item in affiliations:
        if -_MAX_DISTANCE < item.cell.line.top - bottom < _MAX_DISTANCE or not nearby:
            nearby.append(item)
            bottom = item.tokens[-1].cell.line.bottom
    # Affiliations side by side belong to the names above them.
    if any(not _has_overlap(nearby[0], item) for item in nearby[1:]) and len(names) > 1:
        return [item for item in nearby if _has_overlap(name, item)]
    return nearby


def _find_shared_affiliations(name: BylineItem, later_groups: Sequence[_Group]) -> list[BylineItem]:
    """Return the unmarked affiliation that the reading order has separated from `name`."""
    return [
        item
        for _, affiliations in later_groups
        for item in affiliations
        if not item.marks
        and 0 < item.cell.line.top - name.cell.line.top < _MAX_DISTANCE / 3
        and _has_overlap(name, item)
    ][:1]


def _has_overlap(first: BylineItem, second: BylineItem) -> bool:
    return first.cell.left < second.cell.right and second.cell.left < first.cell.right

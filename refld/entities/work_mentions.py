"""The descriptions of works that one paper contributes: its own, and one for each reference."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from refld.entities.decision_index import DecisionIndex
from refld.entities.paper_table import PaperEntry
from refld.entities.self_citations import build_self_citations, list_author_keys
from refld.matching.work_blocking import build_blocking_keys
from refld.records.references import Reference
from refld.records.works import Work
from refld.review import format_checksum_alias
from refld.storage.mention_batches import NewMention
from refld.text.folding import extract_words, fold_to_alphanumeric
from refld.uris.history import PaperHistory
from refld.uris.paper_identity import MIN_DISTINCTIVE_TITLE_WORDS
from refld.util.blocking_keys import KeyType, hash_key
from refld.util.hashing import compute_digest

# A mention's id is its paper's id and its position. The paper's own description has position 0.
POSITION_BIT_COUNT = 32
# A paper keeps its own URI, however many references knew it under another before it arrived.
PAPER_CLAIM_WEIGHT = 1 << 40


class WorkMention(Struct, frozen=True, gc=False, array_like=True):
    role: Literal["paper", "reference", "short form"]
    sort_key: str  # from its paper's content, so that file names do not affect the result
    work: Work
    text: str  # of the reference; for a paper, the alias that decisions use
    antecedent_id: int | None = None  # of the full citation that a short form refers to
    seed_parts: tuple[str, ...] = ()  # what makes its URI unique, besides its values
    same_as: tuple[str, ...] = ()  # a paper's repository URIs
    former_texts: tuple[str, ...] = ()  # as `Reference.former_texts`
    self_citations: tuple[str, ...] = ()
    relabelled_text: str | None = None  # as `Reference.relabelled_text`

    @property
    def aliases(self) -> tuple[str, ...]:
        """The texts by which a decision may name it."""
        return self.text, *self.former_texts


def get_mention_ids(paper_id: int, reference_count: int | None = None) -> range:
    """Return the ids of a paper's own mention and of its references, or all that it may have."""
    start = paper_id << POSITION_BIT_COUNT
    count = 1 << POSITION_BIT_COUNT if reference_count is None else reference_count + 1
    return range(start, start + count)


def build_work_mentions(
    paper_id: int,
    entry: PaperEntry,
    references: Sequence[Reference],
    history: PaperHistory,
    decisions: DecisionIndex,
) -> list[NewMention[WorkMention]]:
    """Return the mentions of one paper, with the URIs that `history` lets them claim."""
    head, ids = entry.head, get_mention_ids(paper_id)
    identity = f"{head.same_as} {head.work.title}" if head.checksum else repr(head)
    identity += f" {head.file_pages}" if head.file_pages else ""
    rank = f"{head.checksum or '':0>12.12}{compute_digest(identity)[:8]}"
    antecedents = {
        index: reference.refers_to
        for index, reference in enumerate(references)
        if reference.short_form and reference.refers_to is not None
        if not (
            references[reference.refers_to].short_form or references[reference.refers_to].problem
        )
    }
    antecedent_indices = set(antecedents.values())
    author_keys = list_author_keys(head.work)
    mentions = []
    previous_text = []
    if not head.is_strings:
        text = format_checksum_alias(head.content_id or "")
        seed_parts = _build_seed_parts(entry, references)
        marks = build_self_citations(rank, author_keys, head.work)
        mention = WorkMention(
            "paper", rank, head.work, text, None, seed_parts, head.same_as, self_citations=marks
        )
        claims = dict.fromkeys(history.paths, PAPER_CLAIM_WEIGHT)
        mentions.append(NewMention(ids[0], mention, _build_keys(mention, decisions), claims))
        previous_text = [text]
    for index, (reference, row) in enumerate(zip(references, history.matched_rows, strict=True)):
        mention_id, sort_key, text = ids[index + 1], f"{rank}{index:06x}", reference.text
        if reference.short_form:
            antecedent_id = ids[antecedents[index] + 1] if index in antecedents else None
            seed_parts = () if antecedent_id else (*previous_text, text)
            mention = WorkMention(
                "short form", sort_key, reference.work, text, antecedent_id, seed_parts
            )
            keys = [hash_key(f"{antecedent_id or seed_parts}", KeyType.CONNECTION)]
        else:
            marks = build_self_citations(rank, author_keys, reference.work) if author_keys else ()
            mention = WorkMention(
                "reference",
                sort_key,
                reference.work,
                text,
                former_texts=reference.former_texts,
                self_citations=marks,
                relabelled_text=reference.relabelled_text,
            )
            keys = _build_keys(mention, decisions)
            if index in antecedent_indices:
                keys.append(hash_key(f"{mention_id}", KeyType.CONNECTION))
        if not reference.problem:
            claims = {row.work: 1} if row and row.work else {}
            mentions.append(NewMention(mention_id, mention, keys, claims))
        previous_text = [text]
    return mentions


def build_uri_seed(work: Work, first_mention: WorkMention, paper: WorkMention | None) -> str:
    """Return the text whose digest is the first URI of `work`, which `paper` is if it is given."""
    if first_mention.role == "short form":
        return " ".join(first_mention.seed_parts)
    if not (paper or _has_identifying_values(work)):
        return fold_to_alphanumeric(first_mention.text)
    seed = work.doi
    if not seed:
        title = fold_to_alphanumeric(work.title or "")
        author = fold_to_alphanumeric(work.authors[0].sort_name) if work.authors else ""
        seed = f"{title} {author} ({work.year}, {work.volume!r}, {work.first_page!r})"
    return " ".join([seed, *paper.seed_parts]) if paper else seed


def _has_identifying_values(work: Work) -> bool:
    return bool(
        work.doi or (work.title and (work.year or (work.authors and work.authors[0].sort_name)))
    )


def _build_keys(mention: WorkMention, decisions: DecisionIndex) -> list[int]:
    """Works whose URI seeds may be equal share a key, so that one batch orders their URIs."""
    keys = build_blocking_keys(mention.work)
    if mention.role == "reference" and not _has_identifying_values(mention.work):
        keys.append(hash_key(fold_to_alphanumeric(mention.text), KeyType.CONNECTION))
    for group_digest in (
        decisions.list_group_digests(mention.aliases) if decisions.has_groups else ()
    ):
        keys.append(hash_key(group_digest, KeyType.CONNECTION))
    return keys


def _build_seed_parts(entry: PaperEntry, references: Sequence[Reference]) -> tuple[str, ...]:
    """Return what distinguishes a paper from the next "Editorial", which must not get its URI."""
    work, same_as = entry.head.work, entry.head.same_as
    is_distinctive = len(extract_words(work.title or "")) >= MIN_DISTINCTIVE_TITLE_WORDS
    if is_distinctive and (work.doi or work.authors):
        return () if work.doi else same_as
    texts = tuple(fold_to_alphanumeric(reference.text) for reference in references)
    return same_as or texts or tuple(entry.checksums)

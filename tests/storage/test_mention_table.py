"""A table's batches must not depend on whether its mentions come from memory or from SQLite."""

import random
from contextlib import closing

import pytest

from refld.storage.database import StateDatabase
from refld.storage.mention_batches import NewMention
from refld.storage.mention_table import MentionTable
from refld.util.blocking_keys import KeyType, hash_key

MAX_WEAK_BLOCK_SIZE = 3
WEAK_KEY, SHARED_KEY = hash_key("weak", KeyType.WEAK), hash_key("shared")


@pytest.fixture
def open_table():
    with closing(StateDatabase.create_temporary()) as database:
        yield lambda name="a": MentionTable(database.get_schema(), name, str, MAX_WEAK_BLOCK_SIZE)


def make_mention(mention_id, *keys):
    return NewMention(mention_id, f"value {mention_id}", keys, {})


def list_batches(table):
    return [(batch.ids, batch.blocks) for batch in table.iter_batches()]


@pytest.mark.parametrize("seed", range(10))
def test_iter_batches_is_equal_for_cached_and_stored_mentions(seed, open_table):
    rng = random.Random(seed)
    keys = [hash_key(str(index), key_type) for index in range(8) for key_type in KeyType]
    mentions = [
        NewMention(key, f"value {key}", rng.choices(keys, k=3), {f"path/{key % 5}": 1})
        for key in rng.sample(range(100), 30)
    ]
    cached_table = open_table("cached")
    cached_table.add_mentions(mentions)
    open_table("stored").add_mentions(mentions)
    cached, stored = (
        [
            (batch, table.load_sorted(batch, len), table.select_oversized_keys(keys))
            for batch in table.iter_batches()
        ]
        for table in (cached_table, open_table("stored"))
    )
    assert cached == stored
    assert cached[0][0].blocks


def test_add_mentions_connects_mentions_that_were_resolved_from_memory(open_table):
    table = open_table()
    table.add_mentions([make_mention(1, SHARED_KEY), make_mention(2, WEAK_KEY)])
    assert list_batches(table) == [([1, 2], [])]
    table = open_table()
    table.add_mentions([make_mention(3, SHARED_KEY)])
    assert list_batches(table) == [([1, 3], [[1, 3]])]


def test_remove_mentions_marks_neighbours_that_were_resolved_from_memory(open_table):
    table = open_table()
    table.add_mentions([make_mention(1, SHARED_KEY), make_mention(2, SHARED_KEY), make_mention(3)])
    assert list_batches(table) == [([1, 2, 3], [[1, 2]])]
    table = open_table()
    table.remove_mentions([1])
    assert list_batches(table) == [([2], [])]


def test_select_oversized_keys_omits_key_whose_mentions_were_removed(open_table):
    table = open_table()
    table.add_mentions([make_mention(key, WEAK_KEY) for key in range(4)] + [make_mention(9)])
    assert list_batches(table) == [([0, 1, 2, 3, 9], [])]
    assert table.select_oversized_keys([WEAK_KEY, SHARED_KEY]) == {WEAK_KEY}
    table.remove_mentions(range(4))
    assert table.select_oversized_keys([WEAK_KEY]) == set()

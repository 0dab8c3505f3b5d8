import pytest

from refld.matching.person_blocking import build_person_keys
from refld.matching.person_frequencies import is_common_name
from refld.matching.person_names import compare_person_names, normalise_person_name
from refld.records.works import AgentName


def parse_name(text):
    family, given, *suffix = text.split(", ")
    return normalise_person_name(AgentName(given, family, *suffix))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Roe, J.", "Roe, Jane Alma"),
        ("Roe, JA", "Roe, Jane A."),
        ("Roe, Bob", "Roe, Robert"),
        ("Roe, Scott", "Roe, M. Scott"),
        ("Roe, Katharina", "Roe, Katherina"),
        ("Möller, K.", "Moeller, Knud"),
        ("van Dyke, P.", "Dyke, Paul van"),
        ("O’Dowd, P.", "ODowd, P."),
        ("Lasa-Quiroga, A.", "Quiroga, A. L."),
        ("Lasa Quiroga, Ana", "Lasa, Ana"),
        ("Fennimore, Alma", "Fenimore, Alma"),
        ("Wang, Xiao-Ming", "Wang, Xiaoming"),
        ("Wang, Xiaoming", "Xiaoming, Wang"),
    ],
)
def test_person_name_variants_share_block_and_are_compatible(first, second):
    names = parse_name(first), parse_name(second)
    assert set(build_person_keys(names[0], ())) & set(build_person_keys(names[1], ()))
    assert compare_person_names(*names) is not None
    assert compare_person_names(*names[::-1]) is not None


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Roe, Jane", "Roe, John"),
        ("Roe, J. A.", "Roe, J. B."),
        ("Roe, John, Jr.", "Roe, John, Sr."),
        ("Roe, Jane", "Rae, Jane"),
        ("Wang, Wei", "Wang, Weiping"),
        ("Wang, Xiaoming", "Wang, Xiaoping"),
        ("Wang, Xiao", "Wang, Xiao-Ming"),
        ("Zhang, Yi", "Zhuang, Yi"),
    ],
)
def test_compare_person_names_vetoes_different_names(first, second):
    assert compare_person_names(parse_name(first), parse_name(second)) is None


def test_is_common_name_reads_gazetteer():
    assert is_common_name(parse_name("Wang, Y."))
    assert not is_common_name(parse_name("Quillfeather, Y."))


@pytest.mark.parametrize(
    ("first", "second"),
    [("Li, Yang", "Yang, Li"), ("Wang, Xiao-Ming", "Wang, Ming"), ("Lee, John Paul", "Lee, Paul")],
)
def test_build_person_keys_does_not_connect_blocks_of_common_names(first, second):
    keys = set(build_person_keys(parse_name(first), ()))
    assert keys and keys.isdisjoint(build_person_keys(parse_name(second), ()))

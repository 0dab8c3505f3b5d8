from refld.records.works import AgentName, Work
from refld.review import DecisionSet, EntityName, build_person_name
from refld.review.decision_types import (
    EditDecision,
    MergeEntitiesDecision,
    SeparateEntitiesDecision,
)
from refld.review.entity_decisions import EntityDecisions
from refld.review.log import append_decision

NAMES = [EntityName("Roe, J.", title) for title in ("Tides", "Dunes", "Reefs", "Fjords")]


def build_decisions(*decisions):
    return DecisionSet(decisions).build_entity_decisions("person")


def test_entity_decisions_merge_whole_clusters_after_a_round_trip(tmp_path):
    path = tmp_path / "out.decisions.jsonl"
    append_decision(path, MergeEntitiesDecision("person", (NAMES[0], NAMES[2])))
    decision_set = DecisionSet.load_file(path)
    decisions = decision_set.build_entity_decisions("person")
    assert decisions.correct_labels([0, 0, 1, 1], NAMES) == [0, 0, 0, 0]
    assert decisions.build_blocking_keys(NAMES[0]) == decisions.build_blocking_keys(NAMES[2]) != []
    assert decisions.build_blocking_keys(NAMES[1]) == []
    assert not decision_set.build_entity_decisions("venue")


def test_entity_decisions_move_a_detached_mention_to_another_cluster():
    decisions = build_decisions(
        SeparateEntitiesDecision("person", (NAMES[0],), (NAMES[1],)),
        MergeEntitiesDecision("person", (NAMES[0], NAMES[2])),
    )
    names = [*NAMES, EntityName("Roe, J.", "Capes")]
    assert decisions.correct_labels([0, 0, 1, 1, 0], names) == [0, 1, 0, 0, 1]


def test_entity_decisions_apply_the_later_of_two_conflicting_ones():
    merge = MergeEntitiesDecision("person", tuple(NAMES[:3]))
    separation = SeparateEntitiesDecision("person", (NAMES[0],), tuple(NAMES[1:3]))
    assert build_decisions(merge, separation).correct_labels(range(4), NAMES) == [0, 1, 1, 3]
    assert build_decisions(separation, merge).correct_labels(range(4), NAMES) == [0, 0, 0, 3]


def test_entity_decisions_match_a_person_whose_given_name_became_fuller():
    decisions = build_decisions(MergeEntitiesDecision("person", tuple(NAMES[:2])))
    name = build_person_name(AgentName("Jane", "Roe"), Work(title="TIDES."))
    assert decisions.correct_labels([0, 1], [name, NAMES[1]]) == [0, 0]


def test_correct_name_prefers_edited_spelling_but_not_initials():
    common, edited = AgentName("Amir", "Aghakouchak"), AgentName("A.", "AghaKouchak")
    decisions = EntityDecisions("person", [EditDecision(("Salt",), Work(authors=(edited,)))])
    assert decisions.correct_name(common, [common, edited]) == AgentName("Amir", "AghaKouchak")
    assert decisions.correct_name(common, [common]) == common
    assert decisions.compute_digests() != EntityDecisions("person").compute_digests()

import pytest
from hypothesis import given, settings

from acl.policy import Effect, Policy, Rule, Target
from acl.policy_store import follow_hierarchy, load_policy, save_policy
from catalog.errors import Refused
from catalog.hierarchy import Concept, Hierarchy
from catalog.vocabulary import Level
from tests.support.access_cases import cases

DENY = Rule(Effect.DENY, Target("a"), Level.FIND, users=("ann",), exceptions=("a/b",), name="mine")


@settings(max_examples=100)
@given(cases())
def test_a_stored_policy_loads_the_same_with_the_same_ids(database, case):
    with database.connect() as connection:
        version = save_policy(connection, case.policy)
        stored = load_policy(connection)
    assert (stored.policy, stored.version) == (case.policy, version)
    assert [rule.id for rule in stored.policy.rules] == [rule.id for rule in case.policy.rules]


def test_rules_follow_a_renamed_concept(database):
    with database.begin() as connection:
        save_policy(connection, Policy(rules=(DENY,)))
        hierarchy = Hierarchy(map(Concept, ["unsorted", "x", "x/b"]))
        follow_hierarchy(connection, hierarchy, {"a": "x", "a/b": "x/b"})
        stored = load_policy(connection)
    [moved] = stored.policy.rules
    assert (moved.target.concept, moved.exceptions, stored.version) == ("x", ("x/b",), 2)


@pytest.mark.parametrize(
    ("concepts", "renames"),
    [
        ([Concept("a")], {}),
        ([Concept("a"), Concept("b")], {"a/b": "b"}),
        ([Concept("a", is_tag=True), Concept("a/b")], {}),
    ],
)
def test_a_hierarchy_that_would_orphan_a_rule_is_refused(database, concepts, renames):
    with database.begin() as connection:
        save_policy(connection, Policy(rules=(DENY,)))
        with pytest.raises(Refused, match="would orphan rule mine"):
            follow_hierarchy(connection, Hierarchy([Concept("unsorted"), *concepts]), renames)

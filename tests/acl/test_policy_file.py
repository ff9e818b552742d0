from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from acl.policy import Effect, Policy, Role, Rule, Target
from acl.policy_file import PolicyFile, dump_policy, parse_policy
from acl.rule_text import NamedVideo, Names
from catalog.collection_tree import CollectionTree
from catalog.errors import InvalidInput
from catalog.hierarchy import Concept, Hierarchy
from catalog.vocabulary import Event, Level, Span
from tests.support.access_cases import COLLECTIONS, USERS, cases

PATHS = ("unsorted", "medicine", "medicine/surgery", "sport")
HIERARCHY = Hierarchy([*map(Concept, PATHS), Concept("blood", is_tag=True)])
ROLES = "roles:\n  student: {}\n  resident: {inherits: [student]}\nrules:\n"


def parse(text, hierarchy=HIERARCHY):
    names = Names(
        hierarchy, USERS, lambda text: NamedVideo(int(text, 16), 600.0), CollectionTree(COLLECTIONS)
    )
    return parse_policy(text, "policy.yaml", names)


def test_every_part_of_a_rule_is_read():
    policy = parse(
        ROLES
        + """
  - {allow: all, roles: [student]}
  - name: ward round
    deny: {concept: Medicine/, tag: blood, event: dialog, video: 0a, start: 1:30, end: 00:02:00.5}
    except: medicine/surgery
    roles: student
    users: [bob, ann]
    unless_role: [resident]
    level: Preview
    from: 2030-01-01
    until: 2030-06-30T12:00+02:00
"""
    ).policy
    assert policy == Policy(
        (Role("student"), Role("resident", ("student",))),
        (
            Rule(Effect.ALLOW, Target(), Level.PLAY, ("student",)),
            Rule(
                Effect.DENY,
                Target("medicine", "blood", Event.DIALOG, 10, Span(90, 120.5)),
                Level.PREVIEW,
                ("student",),
                ("ann", "bob"),
                ("medicine/surgery",),
                ("resident",),
                datetime(2030, 1, 1, tzinfo=UTC),
                datetime(2030, 6, 30, 10, tzinfo=UTC),
                "ward round",
            ),
        ),
    )


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("deny: {concept: medicine/surgury}", 'Did you mean "medicine/surgery"'),
        ("deny: {concpet: medicine}", 'no key "concpet". Did you mean "concept"'),
        ("deny: {tag: blod}", 'no tag "blod". Did you mean "blood"'),
        ("deny: {tag: sport}", "is a concept, not a tag"),
        ("deny: {concept: blood}", "is a tag, not a concept"),
        ("deny: {event: dialogue}", 'no event "dialogue"'),
        ("deny: all, unless_role: [residnet]", 'no role "residnet". Did you mean "resident"'),
        ("deny: all, unless_role: [student]", 'every "resident" is a "student"'),
        ("deny: all, users: [anne]", 'no user "anne". Did you mean "ann"'),
        ("deny: all, level: none", 'no level "none"'),
        ("deny: all, allow: all", "exactly one"),
        ("deny: {concept: medicine}, except: [sport]", '"sport" is not below "medicine"'),
        ("deny: {concept: medicine, except: medicine}", "is not below"),
        ("deny: {start: 5}", 'needs a "video"'),
        ("deny: {video: 1, start: 5, end: 5}", "later than"),
        ("deny: {video: 1, start: 1:30:00}", "starts at 5400 s, but the video lasts only 600 s"),
        ("deny: {video: 1, end: 0}", "later than"),
        ("allow: all, from: 2030-01-01, until: 2030-01-01", "later than"),
        ("allow: all, until: 01/02/2030", "year-month-day"),
        ("allow: all, until: ", "found nothing"),
        ("allow: all, except: [sport]", "belong on a deny"),
        ("allow: {}", "expected all"),
        ("allow: ", "expected all"),
        ("allow: sport", "expected all"),
        ("allow: {concept: }", "found nothing"),
        ("allow: {except: []}", 'more than "except"'),
    ],
)
def test_a_mistaken_rule_is_an_error_with_its_line(rule, message):
    with pytest.raises(InvalidInput, match=f"^policy.yaml:5: .*{message}"):
        parse(ROLES + f"  - {{roles: [resident], {rule}}}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "To remove them all"),
        ("rules: [{allow: all}]", 'needs "roles" or "users"'),
        ("rules: [{deny: all, roles: admin}]", "cannot be denied"),
        ("roles: {boss: {inherits: admin}}", "no part in inheritance"),
        ("roles: {a: {inherits: b}, b: {inherits: a}}", "circle: a > b > a"),
        ("roles: {a: {inherits: c}}", 'no role "c"'),
        ('rules: [{allow: all, users: cy, name: "a\\nb"}]', "one line"),
        ("roles: [student, Student]", 'already a role "student"'),
        ("roles: [Admin]", 'already a role "admin"'),
        ("roles: {'a,b': {}}", "cannot name a role"),
        ("rules: [{allow: all, users: cy, name: x}, {deny: all, users: cy, name: x}]", "named"),
    ],
)
def test_a_mistaken_policy_is_an_error(text, message):
    with pytest.raises(InvalidInput, match=f"^policy.yaml:1: .*{message}"):
        parse(text)


@settings(max_examples=200)
@given(cases(), st.text() | st.just("x\n  - {allow: all, users: [ann]}"))
def test_a_dumped_policy_reads_back_whatever_its_videos_are_called(case, name):
    text = dump_policy(case.policy, 7, dict.fromkeys(range(3), name), {})
    assert parse(text, case.hierarchy) == PolicyFile(case.policy, 7)


def test_names_may_be_in_any_script_with_accents_made_either_way():
    text = "roles: [e\u0301le\u0300ve, छात्र]\nrules: [{allow: all, roles: élève, name: № 4}]"
    policy = parse(text).policy
    assert policy.role_names == {"admin", "élève", "छात्र"}
    assert (policy.rules[0].roles, policy.rules[0].id) == (("élève",), "№ 4")


def test_rules_follow_renamed_concepts():
    rule = "  - {deny: {concept: medicine}, except: [medicine/surgery], roles: [student]}"
    moved = {"medicine": "health", "medicine/surgery": "health/surgery"}
    [renamed] = parse(ROLES + rule).policy.renamed(moved).rules
    assert (renamed.target.concept, renamed.exceptions) == ("health", ("health/surgery",))

from datetime import timedelta

from hypothesis import given
from hypothesis import strategies as st

from acl.policy import Effect, Rule, Target
from catalog.vocabulary import Level
from tests.support.access_cases import NOW

DAYS = [NOW + timedelta(day) for day in range(-2, 7)]
periods = st.lists(st.sampled_from(DAYS), min_size=2, max_size=2, unique=True).map(sorted)


@given(periods, st.booleans(), st.booleans(), periods)
def test_a_lifted_rule_holds_exactly_as_before_outside_the_period(own, has_from, has_until, lifted):
    valid_from, valid_until = own[0] if has_from else None, own[1] if has_until else None
    rule = Rule(
        Effect.DENY, Target(), Level.FIND, valid_from=valid_from, valid_until=valid_until, name="a"
    )

    parts = rule.outside(*lifted, NOW)

    for day in (day for day in DAYS if day >= NOW):
        expected = rule.in_force(day) and not lifted[0] <= day < lifted[1]
        assert any(part.in_force(day) for part in parts) == expected
    assert [part.name for part in parts] in ([], ["a"], [None, "a"])

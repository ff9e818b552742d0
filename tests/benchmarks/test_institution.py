from benchmarks.institution import Sizes, first_request_rows


def test_every_kind_of_first_request_is_answered():
    rows = list(first_request_rows(Sizes(shots=2000, collections=10, users=12, timed=1)))

    assert len({(row["request"], row["after_a_change_of_users"]) for row in rows}) == 10

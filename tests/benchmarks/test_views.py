from benchmarks.views import view_rows


def test_each_policy_opens_some_shots_and_not_all():
    rows = view_rows(shots=2000, rules=40, repeats=1)
    assert [row["policy"] for row in rows] == ["labels", "mixed", "videos"]
    assert all(0 < row["permitted"] < 1 for row in rows)

import csv

from tests.support.leaks import checks
from tests.support.wire import outcome


@checks("viewings.listed", costly=True, varies=True)
def only_admins_learn_who_watched(probe):
    told = outcome(probe.fetch, "/viewings/list.csv")

    assert told == ("OK" if probe.user.is_admin else "PERMISSION_DENIED")


@checks("Viewings.ListViewingTotals", "viewings.totals", varies=True)
def totals_are_of_the_videos_that_one_manages_and_may_find(probe):
    if not probe.manages_any:
        assert outcome(probe.call, "Viewings.ListViewingTotals") == "PERMISSION_DENIED"
        assert outcome(probe.fetch, "/viewings/totals.csv") == "PERMISSION_DENIED"
        return
    totals = probe.call("Viewings.ListViewingTotals").totals
    rows = csv.DictReader(probe.fetch("/viewings/totals.csv").decode("utf-8-sig").splitlines())

    own = {v.id for v in probe.videos if probe.level(v) and probe.manages(v.collection)}
    assert {total.video_id for total in totals} == {row["video_id"] for row in rows} == own

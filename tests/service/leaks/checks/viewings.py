from tests.support.leaks import checks
from tests.support.wire import outcome


@checks("viewings.listed", costly=True, varies=True)
def only_admins_learn_who_watched(probe):
    told = outcome(probe.fetch, "/viewings/list.csv")

    assert told == ("OK" if probe.user.is_admin else "PERMISSION_DENIED")


@checks("viewings.totals", costly=True, varies=True)
def totals_are_of_managed_videos(probe):
    told = outcome(probe.fetch, "/viewings/totals.csv")

    assert told == "OK" or not probe.user.is_admin

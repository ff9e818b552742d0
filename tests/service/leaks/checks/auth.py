from functools import cache, partial

import pytest

from acl.passwords import hash_password
from acl.tokens import issue_token
from acl.users import add_user
from tests.support.leaks import checks
from tests.support.wire import Refusal, bearer, outcome

PASSWORD = "correct horse"


@checks("Auth.WhoAmI")
def a_user_learns_only_their_own_roles(probe):
    reply = probe.call("Auth.WhoAmI")

    assert (reply.user, set(reply.roles)) == (probe.user.name, probe.user.roles)


@checks("Auth.Logout", costly=True, varies=True)
def a_logout_ends_one_token_and_no_other(probe):
    wire = probe.world.wire
    with probe.world.library.engine.begin() as connection:
        spare = bearer(issue_token(connection, probe.user.name, None).secret)
    assert outcome(wire.over_grpc, spare, "Auth.WhoAmI") == "OK"
    own, probe.headers = probe.headers, spare

    probe.call("Auth.Logout")

    probe.headers = own
    assert outcome(wire.over_grpc, spare, "Auth.WhoAmI") == "UNAUTHENTICATED"
    assert outcome(probe.call, "Auth.WhoAmI") == "OK"


@checks("Auth.Login", costly=True, public=True, varies=True)
def a_failed_login_does_not_tell_who_exists(probe):
    if "Auth.Login" in probe.world.answered:  # no rule bears on it, and hashing is slow
        return
    with probe.world.library.engine.begin() as connection:
        add_user(connection, "dee", [], _password_hash())
    told = []
    for name in ("dee", "nobody"):
        with pytest.raises(Refusal) as refused:
            probe.call("Auth.Login", user=name, password="a wrong one")
        told.append(refused.value.args)

    assert told[0] == told[1]
    assert probe.call("Auth.Login", user="dee", password=PASSWORD).token


@checks("Auth.ChangePassword", costly=True, varies=True)
def a_new_password_needs_the_old_and_ends_only_that_users_other_tokens(probe):
    if "Auth.ChangePassword" in probe.world.answered:  # as for a login
        return
    with probe.world.library.engine.begin() as connection:
        add_user(connection, "eli", [], _password_hash())
        used, spare = (bearer(issue_token(connection, "eli", None).secret) for _ in range(2))
    own, probe.headers = probe.headers, used
    change = partial(probe.call, "Auth.ChangePassword", new_password="a new password")

    assert outcome(partial(change, old_password="a wrong one")) == "PERMISSION_DENIED"
    change(old_password=PASSWORD)

    probe.headers = own
    told = [outcome(probe.world.wire.over_grpc, h, "Auth.WhoAmI") for h in (own, used, spare)]
    assert told == ["OK", "OK", "UNAUTHENTICATED"]


@cache
def _password_hash():
    return hash_password(PASSWORD)

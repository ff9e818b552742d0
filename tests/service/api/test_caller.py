import unicodedata
from datetime import UTC, datetime, timedelta

import pytest

from service.api.caller import Caller, Claim
from shotbase.v1.admin_pb2 import SetRolesRequest
from tests.support.servers import add_filed, fails_with

OPEN_TO_STAFF = "roles: [staff]\nrules: [{allow: all, roles: [staff]}]"


def test_new_roles_never_meet_old_rules(server, library, monkeypatch):
    """Both change just after a request has read the revision. Ann may see nothing throughout."""
    add_filed(library, "a.mp4", ["sport"])
    server.apply(OPEN_TO_STAFF)
    caller = Caller(library, Claim("", server.token("ann")))
    revision = library.revision.read()
    old = library.live.at(revision)
    server.apply("roles: [staff]\nrules: []")
    server.admin.admin.SetRoles(SetRolesRequest(name="ann", roles=["staff"]))
    assert library.live.at(revision) is old

    monkeypatch.setattr(library.revision, "read", lambda: revision)

    assert list(caller.scope.all_videos) == []


def test_a_request_keeps_one_view_when_a_rule_ends_during_it(server, library, monkeypatch):
    until = datetime.now(UTC).replace(microsecond=0) + timedelta(hours=1)
    server.apply(OPEN_TO_STAFF.replace("all,", f"all, until: '{until.isoformat()}',"))
    caller = Caller(library, Claim("", server.token("ann", "staff")))
    scope = caller.scope

    class Later:
        @staticmethod
        def now(_zone):
            return until

    monkeypatch.setattr("service.use_cases.live_state.datetime", Later)

    assert caller.scope is scope
    assert caller.anew().scope is not scope


@pytest.mark.parametrize("module", ["acl.names", "retrieval.scope"])
def test_a_flood_of_accents_is_refused_before_it_is_composed(server, monkeypatch, module):
    """Composing takes quadratic time, during which no other thread runs."""
    client, flood, lengths = server.admin, "a" + "\u0301" * 2000 + "\u0316" * 2000, [0]

    def measured(form, text):
        lengths.append(len(text))
        return unicodedata.normalize(form, text)

    monkeypatch.setattr(f"{module}.normalize", measured)

    with fails_with("NOT_FOUND"):
        client.video(flood)
    with fails_with("UNAUTHENTICATED"):
        client.login(flood, "a password")
    assert max(lengths) < len(flood)

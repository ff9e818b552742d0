import json
import time
from datetime import UTC, datetime, timedelta

import pytest

from acl.audit import entry
from acl.users import set_roles
from catalog.errors import PermissionDenied
from service.api.caller import Caller, Claim
from service.use_cases.administering import accounts
from shotbase import Client
from shotbase.client import pages
from shotbase.v1 import admin_pb2 as pb
from tests.support.servers import fails_with


def test_only_admins_may_make_any_admin_call(server, admin):
    student = server.user("ann", "student").admin
    for method in pb.DESCRIPTOR.services_by_name["Admin"].methods:
        with fails_with("PERMISSION_DENIED"):
            getattr(student, method.name)(getattr(pb, method.input_type.name)())


def test_the_life_of_an_account_is_audited_without_its_secrets(server, admin, caplog):
    password = admin.AddUser(pb.AddUserRequest(name="ann", roles=["student"])).password
    made = admin.CreateToken(pb.CreateTokenRequest(user="ann", label="kiosk"))
    with Client(server.address) as browser, Client(server.address, token=made.token) as kiosk:
        session = browser.login("ann", password)
        assert len(kiosk.search(video="ward.mp4")) == 2
        admin.SetRoles(pb.SetRolesRequest(name="ann", roles=["resident"]))
        assert len(kiosk.search(video="ward.mp4")) == 3

        with fails_with("NOT_FOUND"):
            admin.RevokeToken(pb.RevokeTokenRequest(token_id=made.token))
        admin.RevokeToken(pb.RevokeTokenRequest(token_id=made.token_id))
        with fails_with("UNAUTHENTICATED"):
            kiosk.videos()
        left = admin.ListTokens(pb.ListTokensRequest(user="ann")).tokens
        assert [token.label for token in left] == ["login"]

        chosen = "a chosen phrase"
        assert not admin.SetPassword(pb.SetPasswordRequest(name="ann", password=chosen)).password
        with fails_with("UNAUTHENTICATED"):
            browser.videos()
    admin.RemoveUser(pb.RemoveUserRequest(name="ann"))
    assert [user.name for user in admin.ListUsers(pb.ListUsersRequest()).users] == ["root"]

    listing = pages(admin.ListAudit, pb.ListAuditRequest(page_size=3))
    entries = [one for page in listing for one in page.entries][::-1]
    changes = [one for one in entries if one.actor == "root" and one.action != "refused"]
    assert [one.action for one in changes] == [
        "policy.apply",
        "user.add",
        "token.create",
        "user.roles",
        "token.revoke",
        "user.password",
        "user.remove",
    ]
    assert json.loads(changes[3].detail)["before"] == ["student"]
    written = str(entries) + caplog.text
    assert not [secret for secret in (password, chosen, made.token, session) if secret in written]


def test_a_reset_password_works_at_once_after_too_many_guesses(server, admin, monkeypatch):
    monkeypatch.setattr("acl.login.MAX_FOR_NAME", 1)
    admin.AddUser(pb.AddUserRequest(name="ann"))
    with Client(server.address) as browser:
        with fails_with("UNAUTHENTICATED"):
            browser.login("ann", "forgotten")
        assert browser.login("ann", admin.SetPassword(pb.SetPasswordRequest(name="ann")).password)


def test_pruning_takes_only_earlier_entries_and_never_its_own_trace(server, admin):
    def prune(before, **fields):
        return admin.PruneAudit(pb.PruneAuditRequest(before=before, **fields)).entries

    def logged(action):
        return admin.ListAudit(pb.ListAuditRequest(action=action)).entries

    years = [datetime(year, 1, 1, tzinfo=UTC) for year in (2001, 2002, 2003)]
    for year in years:
        server.library.audit.add(entry("ann", "search")._replace(time=year))

    assert prune(years[2], dry_run=True) == 2
    assert prune(years[1]) == 1
    assert [one.time.ToDatetime(UTC) for one in logged("search")] == [years[2], years[1]]
    prune(datetime.now(UTC))
    assert not logged("search")
    _, first = logged("audit.prune")
    assert (first.actor, json.loads(first.detail)["entries"]) == ("root", 1)
    for before, saying in ((None, "missing"), (datetime(2900, 1, 1, tzinfo=UTC), "future")):
        with fails_with("INVALID_ARGUMENT", saying):
            prune(before)


def test_a_blank_password_is_refused_not_replaced(admin):
    with fails_with("INVALID_ARGUMENT", "8 to 256"):
        admin.AddUser(pb.AddUserRequest(name="ann", password=""))


def test_a_change_that_cannot_be_audited_is_not_made(server, admin):
    before = admin.GetPolicy(pb.GetPolicyRequest())
    with server.library.engine.begin() as connection:
        connection.exec_driver_sql("ALTER TABLE audit_log ADD CHECK (action != 'rule.remove')")
    with fails_with("INTERNAL"):
        admin.RemoveRule(pb.RemoveRuleRequest(rule_id="theatre"))
    assert admin.GetPolicy(pb.GetPolicyRequest()) == before


def test_an_admin_demoted_during_a_request_changes_nothing(server, admin):
    caller = Caller(server.library, Claim("here", server.token("eve", "admin")))
    caller.require_admin()
    with server.library.engine.begin() as connection:
        set_roles(connection, "eve", [])
    with pytest.raises(PermissionDenied):
        accounts.set_roles(server.library.engine, caller.actor, "eve", ["admin"])


def test_a_disabled_account_ends_at_once_and_its_tokens_for_good(server, admin):
    password = admin.AddUser(pb.AddUserRequest(name="ann")).password
    with Client(server.address) as ann:
        ann.login("ann", password)
        ann.videos()

        admin.SetDisabled(pb.SetDisabledRequest(name="ann", disabled=True))

        with fails_with("UNAUTHENTICATED", "account is disabled"):
            ann.login("ann", password)
        with fails_with("UNAUTHENTICATED", "name or the password"):
            ann.login("ann", "a wrong one")
        with fails_with("FAILED_PRECONDITION", "is disabled"):
            admin.CreateToken(pb.CreateTokenRequest(user="ann"))
        admin.SetDisabled(pb.SetDisabledRequest(name="ann"))
        with fails_with("UNAUTHENTICATED"):
            ann.videos()
        ann.login("ann", password)
    actions = [entry.action for entry in admin.ListAudit(pb.ListAuditRequest()).entries]
    assert {"user.disable", "login.refused", "user.enable"} <= set(actions)


def test_an_account_expires_without_any_change_to_prompt_it(server, admin):
    ann = server.user("ann", "student")
    end = datetime.now(UTC) + timedelta(seconds=1.5)
    admin.SetExpiry(pb.SetExpiryRequest(name="ann", expires=end))
    assert len(ann.videos()) == 1

    time.sleep(max(0, (end - datetime.now(UTC)).total_seconds()))

    with fails_with("UNAUTHENTICATED"):
        ann.videos()
    assert admin.ListUsers(pb.ListUsersRequest()).users[0].state == "expired"
    with fails_with("INVALID_ARGUMENT", "has passed"):
        admin.SetExpiry(pb.SetExpiryRequest(name="ann", expires=end))
    admin.SetExpiry(pb.SetExpiryRequest(name="ann"))
    assert len(ann.videos()) == 1


def test_one_admin_can_always_sign_in(admin):
    later = datetime.now(UTC) + timedelta(days=1)
    admin.AddUser(pb.AddUserRequest(name="locum", roles=["admin"], expires=later))

    with fails_with("FAILED_PRECONDITION", "last admin"):
        admin.SetDisabled(pb.SetDisabledRequest(name="root", disabled=True))
    with fails_with("FAILED_PRECONDITION", "last admin"):
        admin.SetExpiry(pb.SetExpiryRequest(name="root", expires=later))

import json

import pytest

from acl.users import set_roles
from catalog.errors import PermissionDenied
from service.admin import accounts
from service.caller import Caller, Claim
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
    entries = [entry for page in listing for entry in page.entries][::-1]
    changes = [entry for entry in entries if entry.actor == "root" and entry.action != "refused"]
    assert [entry.action for entry in changes] == [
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
        accounts.set_roles(caller, "eve", ["admin"])

import base64
import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from threading import Event, Semaphore

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from joserfc import jwt
from joserfc.jwk import OctKey, RSAKey
from sqlalchemy import func, update

from acl.names import account_name, nearest_name
from acl.users import add_user, list_accounts
from catalog.errors import InvalidInput
from catalog.revision import bump_revision
from catalog.schema.access import identities
from catalog.settings import Settings
from ops.doctor.sign_on import check_sign_on
from service.api.lanes import ANONYMOUS
from service.library import Library
from shotbase.v1 import admin_pb2 as pb
from shotbase.v1 import links_pb2
from tests.support.browsers import PASSWORD, password_hash
from tests.support.providers import (
    CLIENT_ID,
    CLIENT_SECRET,
    KEY,
    OTHER_KEY,
    PAGE,
    ScriptedProvider,
    begin,
    finish,
)
from tests.support.servers import Server, add_filed, fails_with

POLICY = """
roles:
  student: {groups: [med-students]}
  minor: {groups: [under-18]}
  guest: {}
rules:
  - {allow: all, roles: [student, guest]}
  - {deny: {concept: medicine/surgery}, roles: [minor], name: theatre}
"""
BOTH = ["med-students", "under-18"]


@pytest.fixture
def provider(monkeypatch):
    with closing(ScriptedProvider()) as running:
        monkeypatch.setenv("SHOTBASE_OIDC_ISSUER", running.issuer)
        monkeypatch.setenv("SHOTBASE_OIDC_CLIENT_ID", CLIENT_ID)
        monkeypatch.setenv("SHOTBASE_OIDC_CLIENT_SECRET", CLIENT_SECRET)
        yield running


@pytest.fixture
def new_browser(provider, server):
    server.apply(POLICY)
    with ExitStack() as stack:
        yield lambda: stack.enter_context(
            httpx.Client(base_url=server.url, timeout=60, verify=False)
        )


@pytest.fixture
def browser(new_browser):
    return new_browser()


@pytest.fixture
def admin(browser, server):
    return server.admin.admin


def who(browser):
    session = browser.get("/session").json()
    return session["user"], session["roles"]


def refusal(response):
    assert response.status_code == 401, response.text
    return response.json()["message"]


def accounts(admin):
    return {user.name: user for user in admin.ListUsers(pb.ListUsersRequest()).users}


def audited(admin, action):
    entries = admin.ListAudit(pb.ListAuditRequest(action=action)).entries
    return [(entry.actor, json.loads(entry.detail)) for entry in reversed(entries)]


def test_the_first_sign_in_makes_an_account_whose_roles_follow_its_groups(
    provider, browser, new_browser, admin, library
):
    add_filed(library, "ward.mp4", ["sport", "medicine/surgery"])

    def shots_seen():
        listing = browser.post("/shotbase.v1.Library/ListVideos", json={}, headers=PAGE).json()
        return sum(video["shots"] for video in listing["videos"])

    provider.sign_in(browser, groups=[*BOTH, "chess"], name="Sam Reyes")
    assert (who(browser), shots_seen()) == (("sam", ["minor", "student"]), 1)
    assert accounts(admin)["sam"].full_name == "Sam Reyes"
    assert provider.asked["scope"] == "openid profile email"

    provider.sign_in(new_browser(), groups="med-students", preferred_username="renamed")
    assert (who(browser), shots_seen()) == (("sam", ["student"]), 2)  # in the first session too
    assert list(accounts(admin)) == ["root", "sam"]
    assert [detail["roles"] for _, detail in audited(admin, "user.roles")] == [
        ["minor", "student"],
        ["student"],
    ]
    assert {(a, d["issuer"]) for a, d in audited(admin, "login")} == {("sam", provider.issuer)}


def test_a_providers_name_takes_over_no_account(provider, browser, admin):
    names = []
    for number, wanted in enumerate(["root", "ROOT", "admin", "(owner)", "sam", "sam", None]):
        provider.sign_in(browser, sub=f"s-{number}", preferred_username=wanted, groups=["admin"])
        name, roles = who(browser)
        names.append(name.partition("-")[0])
        assert roles == []
        assert accounts(admin)[name].issuer == provider.issuer

    assert names == ["root", "ROOT", "admin", "owner_", "sam", "sam", "s"]
    assert len(accounts(admin)) == 8
    assert (accounts(admin)["root"].roles, accounts(admin)["root"].issuer) == (["admin"], "")


@given(st.text())
def test_any_text_gives_a_name(text):
    name = nearest_name(text)

    assert account_name("user", name) == name


def test_a_wrong_id_token_is_refused_and_logged(provider, browser, admin, caplog):
    now = int(time.time())
    faults = [
        ("iss", {"iss": f"{provider.issuer}/"}),
        ("iss", {"iss": [provider.issuer]}),
        ("iss", {"iss": None}),
        ("aud", {"aud": "another"}),
        ("aud", {"aud": [CLIENT_ID, "another"], "azp": CLIENT_ID}),
        ("azp", {"azp": "another"}),
        ("nonce", {"nonce": "another"}),
        ("nonce", {"nonce": None}),
        ("expired", {"exp": now - 90}),
        ("exp", {"exp": None}),
        ("iat", {"iat": now - 3600}),
        ("future", {"iat": now + 3600}),
        ("sub", {"sub": ""}),
        ("sub", {"sub": "a\0b"}),
        ("at_hash", {"at_hash": "wrong"}),
        ("list of names", {"groups": [{"name": "med-students"}]}),
        ("refers to the groups", {"_claim_names": {"groups": "elsewhere"}}),
    ]
    for cause, claims in faults:
        assert cause in refusal(provider.sign_in(browser, **claims)), claims

    assert (who(browser), list(accounts(admin))) == (("", []), ["root"])
    assert sum("was refused" in record.getMessage() for record in caplog.records) == len(faults)
    [(_, first)] = audited(admin, "login.refused")  # a stranger's repeats are only counted
    assert "iss" in first["reason"]
    assert provider.sign_in(browser, aud=[CLIENT_ID], exp=now - 5).is_success


def test_only_the_providers_own_signature_counts(provider, browser):
    def unsigned(claims):
        parts = (json.dumps(part).encode() for part in ({"alg": "none", "kid": "first"}, claims))
        return "".join(f"{base64.urlsafe_b64encode(p).decode().rstrip('=')}." for p in parts)

    public = OctKey.import_key(KEY.as_dict(private=False)["n"])
    for provider.sign in (
        lambda claims: jwt.encode({"alg": "RS256", "kid": "first"}, claims, OTHER_KEY),
        lambda claims: jwt.encode({"alg": "HS256", "kid": "first"}, claims, public),
        unsigned,
        lambda _: "not.a.token",
        lambda _: None,
    ):
        refusal(provider.sign_in(browser))
    assert who(browser) == ("", [])

    rotated = RSAKey.import_key(OTHER_KEY.as_dict(private=True) | {"kid": "second"})
    provider.keys = [rotated]
    provider.sign = lambda claims: jwt.encode({"alg": "RS256", "kid": "second"}, claims, rotated)
    assert provider.sign_in(browser).is_success


def test_an_answer_counts_once_and_only_in_the_browser_that_asked(
    provider, browser, new_browser, monkeypatch
):
    def answer():
        return provider.authorize(begin(browser))

    other = new_browser()
    assert "another browser" in refusal(finish(other, answer()))
    begin(other)
    assert "state" in refusal(finish(other, answer()))
    own_state = provider.authorize(begin(other))["state"]
    assert "invalid_grant" in refusal(finish(other, answer() | {"state": own_state}))
    assert "state" in refusal(finish(browser, answer() | {"state": "é"}))
    assert "issuer" in refusal(finish(browser, answer() | {"iss": "https://other.example"}))
    assert "access_denied" in refusal(finish(browser, answer() | {"error": "access_denied"}))
    assert browser.put("/session/provider", data=answer()).status_code == 403
    with monkeypatch.context() as patch:
        patch.setattr("acl.provider.ATTEMPT_SECONDS", -1)
        assert "expired" in refusal(finish(browser, answer()))
    assert who(browser) == who(other) == ("", [])

    good = answer()
    other.cookies = httpx.Cookies(browser.cookies)
    assert finish(browser, good).is_success
    assert "another browser" in refusal(finish(browser, good))
    assert "invalid_grant" in refusal(finish(other, good))


def test_another_server_can_finish_a_sign_in(provider, browser, library):
    answer = provider.authorize(begin(browser))
    site = {"host": browser.base_url.netloc.decode()}  # as a load balancer passes it on
    with (
        closing(Library(library.engine, library.settings, library.models.served())) as second,
        Server(second) as serving,
    ):
        assert finish(browser, answer, serving.url, **site).is_success

    assert who(browser) == ("sam", [])


def test_claims_come_from_userinfo_only_for_the_same_subject(provider, browser):
    provider.described = {"token_endpoint_auth_methods_supported": ["client_secret_post"]}
    provider.userinfo = {"groups": ["med-students"], "sub": "another"}
    assert "sub" in refusal(provider.sign_in(browser))

    del provider.userinfo["sub"]
    provider.sign_in(browser)
    assert who(browser) == ("sam", ["student"])


def test_a_change_of_mapping_holds_at_once_and_lifts_no_deny(provider, browser, admin, server):
    provider.sign_in(browser, groups=[*BOTH, "chess"])
    unmapped = POLICY.replace("{groups: [under-18]}", "{}")
    removed = "".join(line for line in POLICY.splitlines(True) if "minor" not in line)
    for policy in (unmapped, removed, POLICY.replace("under-18", "under-81")):
        for dry_run in (True, False):
            with fails_with("FAILED_PRECONDITION", '"sam" would lose the role minor'):
                request = pb.ApplyPolicyRequest(content=policy.encode(), dry_run=dry_run)
                admin.ApplyPolicy(request)

    server.apply(POLICY.replace("guest: {}", "guest: {groups: [chess]}"))
    assert who(browser)[1] == ["guest", "minor", "student"]
    server.apply(POLICY.replace("minor", "pupil"))  # the same deny, by another name
    assert who(browser)[1] == ["pupil", "student"]
    server.apply(unmapped.replace("med-students", "others"))  # nothing is left to deny
    assert who(browser)[1] == []


def test_a_dry_run_shows_what_a_new_mapping_opens(provider, browser, admin, library):
    add_filed(library, "ward.mp4", ["sport", "medicine/surgery"])
    provider.sign_in(browser, groups=["chess"])
    policy = POLICY.replace("guest: {}", "guest: {groups: [chess]}")

    change = admin.ApplyPolicy(pb.ApplyPolicyRequest(content=policy.encode(), dry_run=True))

    assert [(i.user, i.gained.play) for i in change.impacts if i.gained.play] == [("sam", 2)]
    assert who(browser)[1] == []


def test_a_missing_claim_lifts_no_deny_but_an_empty_one_does(provider, browser, admin):
    provider.sign_in(browser, groups=BOTH)
    held = admin.SetRoles(pb.SetRolesRequest(name="sam", roles=["guest"])).roles
    assert held == ["guest", "minor", "student"]

    assert "no groups" in refusal(provider.sign_in(browser))
    assert who(browser)[1] == held
    assert [actor for actor, _ in audited(admin, "login.refused")] == ["sam"]

    provider.sign_in(browser, groups=[])
    assert who(browser)[1] == ["guest"]


def test_a_providers_account_has_no_password_and_is_barred_by_disabling(provider, browser, admin):
    provider.sign_in(browser)
    assert browser.get("/session").json()["isExternal"]
    with fails_with("FAILED_PRECONDITION", "no password"):
        admin.SetPassword(pb.SetPasswordRequest(name="sam"))
    refusal(browser.post("/session", data={"user": "sam", "password": ""}, headers=PAGE))
    admin.SetRoles(pb.SetRolesRequest(name="sam", roles=["admin"]))
    with fails_with("FAILED_PRECONDITION", "last admin with a password"):
        admin.RemoveUser(pb.RemoveUserRequest(name="root"))
    admin.SetRoles(pb.SetRolesRequest(name="sam"))

    admin.SetDisabled(pb.SetDisabledRequest(name="sam", disabled=True))

    assert who(browser) == ("", [])
    assert "disabled" in refusal(provider.sign_in(browser))
    with fails_with("FAILED_PRECONDITION", "would return"):
        admin.RemoveUser(pb.RemoveUserRequest(name="sam"))


def test_a_password_works_while_the_provider_hangs_or_is_unfit(
    provider, browser, new_browser, library, monkeypatch
):
    def leave():
        return new_browser().post("/session/provider", headers=PAGE).status_code

    with library.engine.begin() as connection:
        add_user(connection, "ada", ["admin"], password_hash())
    monkeypatch.setattr("acl.provider._TIMEOUT", 600)
    arrived, released = Semaphore(0), Event()
    provider.on_request = lambda: arrived.release() or (released.wait() and ("", 502))
    with ThreadPoolExecutor(ANONYMOUS.running) as pool, ExitStack() as stack:
        stack.callback(released.set)
        waiting = [pool.submit(leave) for _ in range(ANONYMOUS.running)]
        assert all(arrived.acquire(timeout=60) for _ in waiting)
        browser.post("/session", data={"user": "ada", "password": PASSWORD}, headers=PAGE)
        assert who(browser) == ("ada", ["admin"])
    assert {attempt.result() for attempt in waiting} == {503}

    provider.on_request = lambda: None
    for provider.described in (
        {"issuer": "https://other.example"},
        {"authorization_endpoint": "javascript:alert(1)"},
    ):
        assert leave() == 503
    with library.engine.connect() as connection:
        fault, groups = check_sign_on(connection, library.settings.sign_on)
    assert (fault.verdict, "authorization_endpoint" in fault.detail) == ("fault", True)
    assert groups.detail == "med-students, under-18"


@pytest.mark.parametrize(
    ("variables", "complaint"),
    [
        ({"CLIENT_ID": "x"}, "needs SHOTBASE_OIDC_ISSUER"),
        ({"ISSUER": "https://id.example"}, "needs SHOTBASE_OIDC_CLIENT_ID"),
        ({"ISSUER": "http://id.example", "CLIENT_ID": "x"}, "https://"),
        ({"ISSUER": "id.example", "CLIENT_ID": "x"}, "https://"),
    ],
)
def test_half_a_set_up_is_refused(variables, complaint, monkeypatch):
    for name, value in variables.items():
        monkeypatch.setenv(f"SHOTBASE_OIDC_{name}", value)

    with pytest.raises(InvalidInput, match=complaint):
        Settings.from_environment()


def test_tokens_and_links_hold_only_while_the_provider_vouches_for_their_user(
    provider, browser, admin, server
):
    add_filed(server.library, "ward.mp4", ["sport"])
    server.apply(POLICY.replace("[med-students]", "[med-students], shares: yes"))
    provider.sign_in(browser, groups=["med-students"])
    server.tokens["sam"] = admin.CreateToken(pb.CreateTokenRequest(user="sam")).token
    sam = server.user("sam")
    assert sam.links.GetLinkOptions(links_pb2.GetLinkOptionsRequest()).trust_days == 14
    made = sam.links.CreateLink(links_pb2.CreateLinkRequest(clip={"video": "ward.mp4"}))
    link = links_pb2.OpenLinkRequest(secret=made.path.partition("#")[2])

    with server.library.engine.begin() as connection:
        [sam_now] = (one for one in list_accounts(connection) if one.name == "sam")
        assert (sam_now.vouched_until - datetime.now(UTC)).days == 13
        connection.execute(update(identities).values(vouched_until=func.now()))
        bump_revision(connection)

    with fails_with("UNAUTHENTICATED", "signs in at the provider again"):
        sam.videos()
    with fails_with("NOT_FOUND"):
        sam.links.OpenLink(link)
    with fails_with("FAILED_PRECONDITION", "sign in again"):
        admin.CreateToken(pb.CreateTokenRequest(user="sam"))
    provider.sign_in(browser, groups=["med-students"])
    assert sam.videos()
    assert sam.links.OpenLink(link).clips

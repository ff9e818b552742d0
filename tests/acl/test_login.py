import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import select, update

from acl import login
from acl.audit import AuditFilter, read_entries
from acl.login import change_password, log_in
from acl.passwords import hash_password, verify_password
from acl.policy import Principal
from acl.tokens import authenticate, issue_token, list_tokens, revoke_token
from acl.users import add_user, remove_user, set_password
from catalog.errors import (
    InvalidInput,
    LimitExceeded,
    PermissionDenied,
    ShotbaseError,
    Unauthenticated,
)
from catalog.schema.access import login_attempts, tokens
from catalog.schema.base import metadata


@pytest.fixture
def outcome(staffed, audit):
    def outcome(name, password, address="here"):
        try:
            return log_in(staffed, audit, name, password, address).token.user
        except ShotbaseError as error:
            return type(error)

    return outcome


@pytest.mark.parametrize(
    "end",
    [
        lambda c, token: revoke_token(c, token.id),
        lambda c, token: set_password(c, "ann", "another"),
        lambda c, token: remove_user(c, "ann"),
        lambda c, token: c.execute(update(tokens).values(expires=datetime.now(UTC))),
    ],
)
def test_a_token_works_until_it_is_ended(staffed, audit, end):
    issued = log_in(staffed, audit, "ann", "ann's password", "here")
    with staffed.begin() as connection:
        credential = authenticate(connection, issued.secret)
        assert credential.principal == Principal("ann", frozenset({"student"}))
        assert credential.expires == issued.token.expires
        end(connection, issued.token)
        assert list_tokens(connection) == []
        with pytest.raises(Unauthenticated):
            authenticate(connection, issued.secret)


def test_a_token_cannot_be_born_expired(staffed):
    with staffed.begin() as connection, pytest.raises(InvalidInput, match="in the future"):
        issue_token(connection, "ann", datetime.now(UTC) - timedelta(seconds=1))


@pytest.mark.parametrize("name", ["ann", "nobody", "a\0\udc80"])
def test_guesses_made_at_once_meet_one_limit_whether_or_not_the_user_exists(outcome, name):
    with ThreadPoolExecutor(4) as pool:
        outcomes = Counter(pool.map(lambda i: outcome(name, f"guess {i}"), range(16)))
    assert outcomes == {Unauthenticated: 10, LimitExceeded: 6}


def test_throttling_spares_other_addresses_and_passes_with_time(staffed, outcome):
    for _ in range(login.MAX_FOR_NAME_AT_ADDRESS):
        outcome("ann", "guess")
    assert outcome("ann", "ann's password") is LimitExceeded
    assert outcome("ann", "ann's password", "elsewhere") == "ann"
    assert outcome("ann", "ann's password") is LimitExceeded
    with staffed.begin() as connection:
        connection.execute(update(login_attempts).values(time=login_attempts.c.time - login.WINDOW))
    assert outcome("ann", "ann's password") == "ann"


def test_guesses_spread_over_addresses_or_names_are_throttled(outcome, monkeypatch):
    monkeypatch.setattr(login, "MAX_FOR_NAME", 2)
    monkeypatch.setattr(login, "MAX_AT_ADDRESS", 2)
    expected = [Unauthenticated, Unauthenticated, LimitExceeded]
    assert [outcome("ann", "guess", address) for address in "abc"] == expected
    assert [outcome(name, "guess") for name in "abc"] == expected


def test_a_password_changed_during_a_login_gives_no_token(staffed, outcome, monkeypatch):
    def verify_then_change(password, password_hash):
        with staffed.begin() as connection:
            set_password(connection, "ann", hash_password("a new password"))
        return verify_password(password, password_hash)

    monkeypatch.setattr(login, "verify_password", verify_then_change)
    assert outcome("ann", "ann's password") is Unauthenticated


def test_logins_are_audited_and_no_secret_is_stored(staffed, outcome, audit):
    secret = log_in(staffed, audit, "ann", "ann's password", "here").secret
    outcome("ann", "wrong password")
    outcome("ann's password", "")
    audit.flush()
    with staffed.connect() as connection:
        entries = read_entries(connection, AuditFilter(action="login"), 10).values()
        stored = str([connection.execute(select(table)).all() for table in metadata.sorted_tables])
    seen = [(entry.actor, entry.action) for entry in entries]
    assert seen == [("", "login.failed"), ("ann", "login.failed"), ("ann", "login")]
    assert secret not in stored
    assert "password" not in stored


def test_accents_match_however_they_were_composed(staffed, outcome):
    with staffed.begin() as connection:
        add_user(connection, "zoe\u0308", [], "none yet")
        set_password(connection, "zoe\u0308", hash_password("café au lait"))
    assert outcome("zoë", "cafe\u0301 au lait") == "zoë"
    assert outcome("zoe\u0308", "café au lait") == "zoë"


def test_a_changed_password_replaces_the_old_and_is_audited(staffed, outcome, audit):
    change_password(
        staffed, audit, "ann", "ann's password", "her own choice", "here", kept_token=""
    )
    with staffed.connect() as connection:
        [entry] = read_entries(connection, AuditFilter(), 10).values()
    assert entry[1:] == ("ann", "here", "user.password", '{"user": "ann"}')
    assert outcome("ann", "ann's password") is Unauthenticated
    assert outcome("ann", "her own choice") == "ann"


def test_guesses_at_the_old_password_share_the_limit_of_logins(staffed, outcome, audit):
    for _ in range(login.MAX_FOR_NAME_AT_ADDRESS):
        with pytest.raises(PermissionDenied):
            change_password(staffed, audit, "ann", "guess", "a new password", "here", kept_token="")
    with pytest.raises(LimitExceeded):
        change_password(
            staffed, audit, "ann", "ann's password", "a new password", "here", kept_token=""
        )
    assert outcome("ann", "ann's password") is LimitExceeded


def test_a_change_cannot_undo_a_reset_made_during_it(staffed, audit, monkeypatch):
    def verify_then_reset(password, password_hash):
        with staffed.begin() as connection:
            set_password(connection, "ann", hash_password("the admin's choice"))
        return verify_password(password, password_hash)

    monkeypatch.setattr(login, "verify_password", verify_then_reset)
    with pytest.raises(PermissionDenied):
        change_password(
            staffed, audit, "ann", "ann's password", "a new password", "here", kept_token=""
        )


def test_endless_guesses_add_few_entries_and_are_all_counted(staffed, audit, outcome):
    for number in range(15):
        outcome("ann", "guess")
        outcome(f"nobody {number}", "guess")
    audit.close()
    with staffed.connect() as connection:
        entries = read_entries(connection, AuditFilter(), 100).values()
    assert Counter((e.actor, e.action, json.loads(e.detail).get("repeats")) for e in entries) == {
        ("ann", "login.failed", None): 10,
        ("ann", "login.throttled", None): 1,
        ("ann", "login.throttled", 4): 1,
        ("", "login.failed", None): 1,
        ("", "login.failed", 14): 1,
    }

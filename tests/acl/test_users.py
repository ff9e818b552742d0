from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select, text

from acl.login import log_in
from acl.policy import Effect, Policy, Role, Rule, Target
from acl.policy_store import save_policy
from acl.revocation import suspend_everyones
from acl.tokens import issue_token, resume_tokens, revoke_token
from acl.users import add_user, ensure_admin, list_users, remove_user, set_password, set_roles
from catalog.errors import InvalidInput, NotFound, Refused
from catalog.schema.library import library
from catalog.vocabulary import Level


def test_the_first_admin_gets_a_random_password_once(database, audit):
    with database.begin() as connection:
        password = ensure_admin(connection)
        assert ensure_admin(connection) is None
        assert connection.scalar(text("SELECT password_hash FROM users")).startswith("$argon2id$")
    assert log_in(database, audit, "admin", password, "here").token.user == "admin"


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        (lambda c: remove_user(c, "root"), Refused, "last admin"),
        (lambda c: set_roles(c, "root", ["student"]), Refused, "last admin"),
        (lambda c: set_roles(c, "ann", ["studnet"]), InvalidInput, 'Did you mean "student"'),
        (lambda c: remove_user(c, "anne"), NotFound, 'Did you mean "ann"'),
        (lambda c: remove_user(c, "\0"), NotFound, "no user"),
        (lambda c: add_user(c, "Ann", [], "x"), Refused, 'already a user "ann"'),
        (lambda c: add_user(c, "admin", [], "x"), Refused, "kept for an admin"),
        (lambda c: add_user(c, "(owner)", [], "x"), InvalidInput, "cannot name a user"),
        (lambda c: save_policy(c, Policy()), Refused, '"student" cannot go while "ann" holds it'),
    ],
)
def test_a_harmful_or_mistaken_change_is_refused(staffed, change, error, message):
    with staffed.begin() as connection, pytest.raises(error, match=message):
        change(connection)


def test_a_user_that_a_rule_names_stays(staffed):
    rule = Rule(Effect.DENY, Target(), Level.FIND, users=("ann",), name="leave")
    with staffed.begin() as connection:
        save_policy(connection, Policy((Role("student"),), (rule,)))
        with pytest.raises(Refused, match='name "ann": leave'):
            remove_user(connection, "ann")


def test_two_admins_cannot_remove_each_other_at_once(staffed):
    def demote_root():
        with staffed.begin() as connection:
            set_roles(connection, "root", [])

    with staffed.begin() as connection:
        set_roles(connection, "ann", ["admin"])
    with ThreadPoolExecutor() as pool, staffed.begin() as connection:
        remove_user(connection, "ann")
        second = pool.submit(demote_root)
        blocked = text(
            "SELECT count(*) FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))"
        )
        while not second.done() and not connection.scalar(blocked):
            pass
    assert isinstance(second.exception(), Refused)
    with staffed.connect() as connection:
        assert [user.is_admin for user in list_users(connection)] == [True]


@pytest.mark.parametrize(
    "change",
    [
        lambda c: set_roles(c, "ann", []),
        lambda c: set_password(c, "ann", "x"),
        lambda c: remove_user(c, "ann"),
        lambda c: save_policy(c, Policy((Role("student"),))),
        lambda c: revoke_token(c, issue_token(c, "ann", None).token.id),
    ],
)
def test_every_change_of_access_raises_the_revision(staffed, change):
    with staffed.begin() as connection:
        before = connection.scalar(select(library.c.revision))
        change(connection)
        assert connection.scalar(select(library.c.revision)) > before


def test_a_restore_ends_sessions_for_good_and_suspends_other_tokens(staffed, audit):
    log_in(staffed, audit, "ann", "ann's password", "here")
    with staffed.begin() as connection:
        kept = issue_token(connection, "ann", None, "login")
        suspend_everyones(connection)
        assert resume_tokens(connection, None) == [kept.token.id]

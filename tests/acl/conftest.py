from contextlib import closing

import pytest
from passlib.hash import argon2

from acl.audit_writer import AuditWriter
from acl.passwords import hash_password
from acl.policy import Policy, Role
from acl.policy_store import save_policy
from acl.users import add_user


@pytest.fixture
def staffed(database, monkeypatch):
    """A database with the admin `root` and the student `ann`, whose passwords hash quickly."""
    monkeypatch.setattr("acl.passwords.argon2", argon2.using(memory_cost=64, rounds=1))
    with database.begin() as connection:
        save_policy(connection, Policy((Role("student"),)))
        add_user(connection, "root", ["admin"], hash_password("root's password"))
        add_user(connection, "ann", ["student"], hash_password("ann's password"))
    return database


@pytest.fixture
def audit(database):
    with closing(AuditWriter(database)) as writer:
        yield writer

"""The accounts of those whom a sign-on provider vouches for."""

import hashlib
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, insert, select, update

from acl.audit import entry, record
from acl.memberships import escaped_deny, member_roles
from acl.names import MAX_LENGTH, account_name, nearest_name
from acl.policy_store import lock_policy
from acl.users import add_user, find_account, require_active
from catalog.errors import Refused, Unauthenticated
from catalog.revision import bump_revision
from catalog.schema.access import identities, users

_SUFFIX_LENGTHS = (4, 16)


class Identity(NamedTuple):
    """What the provider says of someone. Only issuer and subject together tell who it is."""

    issuer: str
    subject: str
    name: str
    full_name: str
    groups: frozenset[str] | None  # None if the provider did not say
    vouched_until: datetime  # how long its word is taken for all that


def admit(connection: Connection, identity: Identity, address: str) -> str:
    """Finds or makes the account, gives it the roles of its groups, and returns its name."""
    policy = lock_policy(connection).policy
    name = user_of(connection, identity) or _enrol(connection, identity, address)
    account = find_account(connection, name)
    require_active(account)
    groups = sorted(identity.groups or ())
    roles = member_roles(policy, groups, account.given_roles)
    user = account.principal
    # Some providers leave out an empty list, but so does one that is set up wrongly.
    if identity.groups is None and escaped_deny(policy, policy, user, roles):
        raise Unauthenticated("the provider sent no groups, and without them a deny would lapse")
    said = {"groups": groups, "vouched_until": identity.vouched_until}
    connection.execute(update(identities).filter_by(user_name=name).values(said))
    connection.execute(
        update(users).filter_by(name=name).values(roles=sorted(roles), full_name=identity.full_name)
    )
    if roles != user.roles:
        change = {"user": name, "before": account.roles, "roles": sorted(roles)}
        record(connection, entry(name, "user.roles", address, **change))
        bump_revision(connection)
    return name


def user_of(connection: Connection, identity: Identity) -> str | None:
    known = select(identities.c.user_name).filter_by(
        issuer=identity.issuer, subject=identity.subject
    )
    name: str | None = connection.scalar(known)
    return name


def _enrol(connection: Connection, identity: Identity, address: str) -> str:
    """A name that is taken gets a suffix: it never leads to another's account, or their rules."""
    key = {"issuer": identity.issuer, "subject": identity.subject}
    digest = hashlib.sha256(f"{identity.issuer}\0{identity.subject}".encode()).hexdigest()
    wanted = nearest_name(identity.name)
    suffixed = (f"{wanted[: MAX_LENGTH - 1 - n]}-{digest[:n]}" for n in _SUFFIX_LENGTHS)
    for name in (account_name("user", text) for text in (wanted, *suffixed)):
        with suppress(Refused):
            add_user(connection, name, (), None)
            row = {"user_name": name, "groups": [], "given_roles": [], **key}
            connection.execute(insert(identities).values(row))
            record(connection, entry(name, "user.add", address, user=name, **key))
            return name
    raise Unauthenticated(f'the name "{wanted}" is taken')

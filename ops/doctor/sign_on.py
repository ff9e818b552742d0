"""Whether single sign-on can work."""

from collections.abc import Iterator

from sqlalchemy import Connection

from acl.policy_store import load_policy
from acl.users import list_accounts
from catalog.errors import Unavailable
from catalog.sign_on_settings import SignOnSettings
from ops.doctor.findings import Finding, offenders


def check_sign_on(connection: Connection, settings: SignOnSettings | None) -> Iterator[Finding]:
    if settings is None:
        return
    from acl.provider import Provider

    try:
        Provider(settings).check()
        yield Finding("sign-on provider", "ok", settings.issuer)
    except Unavailable as error:
        yield Finding(
            "sign-on provider", "fault", error.__notes__[0], "Check SHOTBASE_OIDC_ISSUER."
        )
    mapped = {group for role in load_policy(connection).policy.roles for group in role.groups}
    seen = {group for account in list_accounts(connection) for group in account.groups}
    remedy = "If their members have signed in, check the spelling and SHOTBASE_OIDC_GROUPS_CLAIM."
    yield offenders("groups with no member so far", sorted(mapped - seen), "warning", remedy)

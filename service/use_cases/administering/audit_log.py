"""Reading and pruning the audit log, both of which it records."""

from datetime import datetime

from sqlalchemy import Engine

from acl import audit
from service.use_cases.actor import Actor


def read_audit(
    engine: Engine, actor: Actor, wanted: audit.AuditFilter, limit: int, before: int | None
) -> list[tuple[int, audit.Entry]]:
    """With their ids, the latest first."""
    actor.log.flush()
    with engine.connect() as connection:
        found = list(audit.read_entries(connection, wanted, limit, before).items())
    asked = {f"filter_{name}": value for name, value in wanted._asdict().items() if value}
    actor.audit("audit.read", **asked)
    return found


def prune_audit(engine: Engine, actor: Actor, before: datetime, *, is_dry_run: bool) -> int:
    actor.log.flush()
    with engine.begin() as connection:  # it may be long, so it locks no library
        entries = audit.prune(connection, before, is_dry_run=is_dry_run)
        if not is_dry_run:
            actor.record(connection, audit.PRUNING, before=before, entries=entries)
    return entries

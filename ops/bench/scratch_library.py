"""Libraries that a benchmark may fill and change, and their users."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from acl.passwords import generate_password, hash_password
from acl.policy import Policy, Role, Rule
from acl.policy_store import load_policy, save_policy
from acl.users import add_user
from catalog.settings import Settings
from ops.wiring import open_library
from service.library import Library


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix="shotbase-bench-") as folder:
        yield Path(folder)


def scratch_settings(folder: Path) -> Settings:
    """With an embedded PostgreSQL, so that the user's own library is never touched."""
    return replace(
        Settings.from_environment(), data=folder.absolute(), database_url=None, storage=None
    )


@contextmanager
def scratch_library(kept: Path | None = None) -> Iterator[Library]:
    with (
        nullcontext(kept) if kept else scratch_folder() as folder,
        open_library(scratch_settings(folder)) as library,
    ):
        yield library


def settle(library: Library) -> None:
    """Do now what PostgreSQL and the server would otherwise do during the timing."""
    with library.engine.execution_options(isolation_level="AUTOCOMMIT").connect() as connection:
        connection.exec_driver_sql("VACUUM ANALYZE")
        connection.exec_driver_sql("CHECKPOINT")
    library.live.index.rebuild_soon()
    library.live.index.wait()


def enrol(library: Library, name: str, rules: Iterable[Rule]) -> str:
    """A user with a role of the same name that has these rules. Returns the password."""
    password = generate_password()
    with library.engine.begin() as connection:
        policy = load_policy(connection).policy
        own = (replace(rule, roles=(name,)) for rule in rules)
        save_policy(connection, Policy((*policy.roles, Role(name)), (*policy.rules, *own)))
        add_user(connection, name, [name], hash_password(password))
    return password

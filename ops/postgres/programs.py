"""Finding and running PostgreSQL's programs, which refuse to run as root."""

import os
import pwd
import re
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from catalog.errors import Unavailable
from catalog.settings import Settings
from ops.postgres.packages import fetch_packages, install_packages

ACCOUNT = "shotbase-postgres"

_FOR_ROOT = Path("/var/lib/shotbase-postgres")  # the account can seldom read root's own folders


def find_programs(settings: Settings) -> Path:
    """The folder that holds them: the chosen one or its `bin`, or else conda-forge's build."""
    if (chosen := settings.postgres) is None:
        packages = fetch_packages(settings.models)
        parent = _public_folder() if os.geteuid() == 0 else packages.parent
        return install_packages(packages, parent) / "bin"
    for folder in (chosen, chosen / "bin"):
        if all(shutil.which(name, path=folder) for name in ("initdb", "postgres")):
            return folder
    raise Unavailable(
        f"{chosen} lacks the programs initdb and postgres. Set SHOTBASE_POSTGRES to their folder, "
        "such as /usr/lib/postgresql/17/bin."
    )


def major_version(programs: Path) -> int:
    answer = subprocess.run([programs / "postgres", "--version"], capture_output=True, text=True)
    if number := re.search(r"\(PostgreSQL\) (\d+)", answer.stdout):
        return int(number[1])
    raise Unavailable(f"{programs / 'postgres'} does not run: {answer.stderr.strip()}")


def hand_over(folder: Path) -> None:
    """Give a folder that we just made to the account that PostgreSQL runs under."""
    if os.geteuid() == 0:
        account = _account()
        os.chown(folder, account.pw_uid, account.pw_gid)


def launch(
    program: Path,
    cluster: Path,
    arguments: Sequence[str],
    *,
    log: Path,
    keep_open: Sequence[int] = (),
) -> subprocess.Popen[bytes]:
    """Start a program on a cluster folder, detached from our terminal and its signals."""
    account = _account() if os.geteuid() == 0 else None
    with log.open("ab") as output:
        os.fchmod(output.fileno(), 0o600)  # an error may quote a row
        handle = os.open(cluster, os.O_RDONLY | os.O_DIRECTORY)
        # An inherited descriptor reaches the cluster without opening the folders above it.
        reachable = f"/proc/self/fd/{handle}" if account else cluster
        try:
            return subprocess.Popen(
                [program, "-D", reachable, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd="/",
                env={"PATH": os.defpath},
                pass_fds=(handle, *keep_open),
                start_new_session=True,
                user=account.pw_uid if account else None,
                group=account.pw_gid if account else None,
                extra_groups=[] if account else None,
            )
        except PermissionError as error:
            name = f'the account "{ACCOUNT}"' if account else "this account"
            raise Unavailable(
                f"{name} may not run {program}. Install PostgreSQL where every account can read "
                "it, such as under /opt."
            ) from error
        finally:
            os.close(handle)


def _account() -> pwd.struct_passwd:
    """A system account of our own: `nobody` is shared with other services."""
    with FileLock(_public_folder() / "set-up.lock", mode=0o600):
        try:
            return pwd.getpwnam(ACCOUNT)
        except KeyError:
            command = ["/usr/sbin/useradd", "--system", "--shell", "/bin/false", ACCOUNT]
        try:
            subprocess.run(command, check=True, capture_output=True)
        except (OSError, subprocess.CalledProcessError) as error:
            raise Unavailable(
                f'PostgreSQL cannot run as root, and the account "{ACCOUNT}" could not be made '
                f"({error}). Make it yourself, or run Shotbase as an ordinary user."
            ) from error
        return pwd.getpwnam(ACCOUNT)


def _public_folder() -> Path:
    with suppress(FileExistsError):
        _FOR_ROOT.mkdir(parents=True)
        _FOR_ROOT.chmod(0o755)
    return _FOR_ROOT

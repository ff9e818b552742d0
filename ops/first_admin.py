"""The first administrator, whose password must reach the operator and no log."""

import os
from pathlib import Path

from sqlalchemy import Engine

from acl.users import ensure_admin


def password_file(data: Path) -> Path:
    return data / "admin-password"


def make_first_admin(engine: Engine, data: Path, *, on_screen: bool) -> str | None:
    """If the library has no admin, makes one, and returns what to say of it.

    Words that are not only `on_screen` may be kept by anyone, so they just name a private file.
    """
    with engine.begin() as connection:
        password = ensure_admin(connection)
        if password is None:
            return None
        if on_screen:
            return f'Made the user "admin". Its password is shown only now: {password}'
        path = password_file(data)
        _write_privately(path, f"{password}\n")  # before the commit, so that it cannot be lost
    return f'Made the user "admin". Its password is in {path}; delete that file once you have it.'


def _write_privately(path: Path, text: str) -> None:
    path.unlink(missing_ok=True)
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
        file.write(text)
        file.flush()
        os.fsync(file)

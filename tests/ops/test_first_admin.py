import stat

import pytest

from acl.users import list_users
from ops.first_admin import make_first_admin, password_file
from shotbase import Client


def logs_in(server, password):
    with Client(server.address) as client:
        client.login("admin", password)
        return client.videos() == []


def test_on_a_screen_the_password_is_shown_once_and_stored_nowhere(server, tmp_path):
    said = make_first_admin(server.library.engine, tmp_path, on_screen=True)

    assert logs_in(server, said.rpartition(" ")[2])
    assert not password_file(tmp_path).exists()
    assert make_first_admin(server.library.engine, tmp_path, on_screen=True) is None


def test_a_log_learns_only_of_a_private_file(server, tmp_path):
    path = password_file(tmp_path)
    path.write_text("that of an earlier library")

    said = make_first_admin(server.library.engine, tmp_path, on_screen=False)

    password = path.read_text().strip()
    assert logs_in(server, password)
    assert (str(path) in said, password in said) == (True, False)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_no_admin_is_made_whose_password_could_not_be_kept(database, tmp_path):
    with pytest.raises(FileNotFoundError):
        make_first_admin(database, tmp_path / "missing", on_screen=False)

    with database.connect() as connection:
        assert not list_users(connection)

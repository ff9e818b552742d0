import socket
import stat
from contextlib import closing
from dataclasses import replace

import pytest

from catalog.settings import Settings
from ops.owner_socket import running_server, serving_owner
from service.library import Library
from shotbase import Client
from shotbase.v1.auth_pb2 import WhoAmIRequest


@pytest.fixture
def library(database, encoder, tmp_path):
    data = tmp_path / ("a name too long for a socket's path " * 4)
    with closing(Library(database, replace(Settings.from_environment(), data=data), encoder)) as it:
        yield it


def test_a_command_finds_whichever_server_still_runs(library):
    with serving_owner(library, announce=True):
        with serving_owner(library, announce=True):
            pass
        with Client(running_server(library.settings)) as owner:
            assert owner.auth.WhoAmI(WhoAmIRequest()).is_admin

    assert running_server(library.settings) is None
    assert not list((library.settings.data / "sockets").iterdir())


def test_commands_killed_servers_and_other_databases_are_passed_over(library):
    with serving_owner(library, announce=True) as address:
        assert running_server(replace(library.settings, database_url="postgresql://other")) is None
    with socket.socket(socket.AF_UNIX) as killed:
        killed.bind(address.removeprefix("unix:"))

    with serving_owner(library, announce=False):
        assert running_server(library.settings) is None


def test_the_sockets_are_private_even_in_an_open_folder(library):
    folder = library.settings.data / "sockets"
    folder.mkdir()
    folder.chmod(0o777)

    with serving_owner(library, announce=True):
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700

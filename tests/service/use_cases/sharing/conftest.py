from functools import partial

import pytest

from tests.support.web_library import plant_lecture
from tests.support.wire import Wire, bearer

POLICY = """
roles:
  student: {}
  resident: {inherits: [student]}
  lecturer: {shares: yes}
  professor: {inherits: [lecturer]}
rules:
  - {allow: all, roles: [student, lecturer]}
  - {deny: {concept: medicine/surgery}, roles: [student], unless_role: [resident]}
"""
ROLES = {"sam": "student", "rex": "resident", "lee": "lecturer", "pia": "professor"}


@pytest.fixture
def lecture(server, tmp_path):
    """Of 24 seconds, of which those from 2 to 4 show surgery."""
    server.apply(POLICY)
    return plant_lecture(server.library, tmp_path)


@pytest.fixture
def wire(server):
    with Wire(server.address, server.url) as connected:
        yield connected


@pytest.fixture
def calls(server, wire, lecture):
    """By user, a function that makes any call by its name."""
    return {
        name: partial(wire.over_grpc, bearer(server.token(name, role)))
        for name, role in (ROLES | {"root": "admin"}).items()
    }

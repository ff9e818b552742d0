import pytest

from tests.support.servers import add_filed

POLICY = """
roles:
  student: {}
  resident: {inherits: [student]}
rules:
  - {allow: all, roles: [student], name: open}
  - {deny: {concept: medicine/surgery}, roles: [student], unless_role: [resident], name: theatre}
"""


@pytest.fixture
def admin(server):
    """The Admin stub of a library in which students see the first and last of three shots."""
    add_filed(server.library, "ward.mp4", ["sport", "medicine/surgery/eye", "medicine/imaging"])
    server.apply(POLICY)
    return server.admin.admin


@pytest.fixture
def starts_seen(server):
    def seen(name, *roles):
        hits = server.user(name, *roles).search(video="ward.mp4")
        return sorted(hit.start for hit in hits)

    return seen

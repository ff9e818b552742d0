import pytest

from tests.support.clinic import Clinic

NO_SURGERY = """
roles: [student]
rules:
  - {allow: all, roles: [student]}
  - {deny: {concept: medicine/surgery}, roles: [student], name: no-surgery}
"""


@pytest.fixture
def clinic(library, tmp_path):
    return Clinic(library, tmp_path)


@pytest.fixture
def ward(clinic):
    return clinic.add("ward.mp4", ["sport", "medicine/surgery", "medicine/scan", "food"])


@pytest.fixture
def student(clinic, server):
    """May play all but surgery."""
    server.apply(NO_SURGERY)
    return server.user("ann", "student")

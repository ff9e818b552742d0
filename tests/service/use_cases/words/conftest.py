import numpy as np
import pytest

from retrieval.words.keywords import Keywords
from service.api.caller import Caller, Claim
from service.use_cases.searching.keywords import find_words
from tests.support.servers import add_filed
from tests.support.words import store_words

POLICY = """
roles: {student: {}}
rules:
  - {allow: all, roles: [student], level: export}
  - {deny: {concept: medicine}, roles: [student], level: preview}
"""


class Words:
    """Videos of 4-second shots, `o` for one that students may preview and `x` for one not."""

    def __init__(self, server):
        self.server, self.library = server, server.library
        server.apply(POLICY)
        self.student = server.user("sam", "student")

    def scope(self, user=""):
        return Caller(self.library, Claim("", as_user=user, is_owner=True)).scope

    def add(self, name, shots, lines, **track):
        add_filed(self.library, name, [{"o": "sport", "x": "medicine"}[shot] for shot in shots])
        store_words(self.library, self.scope().video(name).id, lines, **track)

    def find(self, text, user=""):
        scope = self.scope(user)
        everything = np.ones(len(scope.contents.shots), np.bool_)
        return find_words(self.library.engine, scope, everything, Keywords.parse(text))

    def snippets(self, text, user=""):
        """Best first."""
        found = self.find(text, user)
        best_first = np.argsort(-found.scores, kind="stable")
        return [snippet.text for snippet in found.snippets(best_first)]


@pytest.fixture
def words(server):
    return Words(server)

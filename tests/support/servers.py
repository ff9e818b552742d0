"""A library served on real ports, and ways to fill it."""

import zlib
from contextlib import ExitStack, contextmanager
from functools import cached_property

import grpc
import httpx
import numpy as np
import pytest

from acl.tokens import issue_token
from acl.users import add_user
from catalog.arrays import unit_rows
from catalog.vocabulary import Event
from indexer.concepts.encoder import DIMENSIONS
from ops.bench.generated_videos import add_generated, certain_labels, generated_video
from ops.listeners import Listening, serving_grpc, serving_http
from service.store.hierarchy import load_hierarchy
from shotbase import Client
from shotbase.v1.admin_pb2 import ApplyPolicyRequest


class Server(ExitStack):
    """`admin` is a client that is logged in as the user "root"."""

    def __init__(self, library, listening=None):
        super().__init__()
        self.library, self._listening = library, listening or Listening()
        self.address = self.enter_context(serving_grpc(library, self._listening))
        self.tokens = {}

    @cached_property
    def url(self):
        """That port takes longer to open than most tests take to run."""
        return self.enter_context(serving_http(self.library, self._listening))

    @property
    def admin(self):
        return self.user("root", "admin")

    def user(self, name, *roles):
        """A client of this user, who is made with these roles on first mention."""
        token = self.token(name, *roles)
        return self.enter_context(Client(self.address, token=token, timeout=None, retry=False))

    def http(self, name, *roles):
        headers = {"authorization": f"Bearer {self.token(name, *roles)}"}
        return self.enter_context(httpx.Client(base_url=self.url, headers=headers, timeout=60))

    def token(self, name, *roles):
        if name not in self.tokens:
            with self.library.engine.begin() as connection:
                add_user(connection, name, roles, "no password")
                self.tokens[name] = issue_token(connection, name, None, "test").secret
        return self.tokens[name]

    def apply(self, policy):
        return self.admin.admin.ApplyPolicy(ApplyPolicyRequest(content=policy.encode(), force=True))


def add_filed(library, name, concepts, event=Event.OTHER):
    """A video with no file, and a 4-second shot filed at each path. Returns their embeddings."""
    with library.engine.connect() as connection:
        hierarchy = load_hierarchy(connection).hierarchy
    positions = np.array([hierarchy.position(path) for path in concepts])
    random = np.random.default_rng(zlib.crc32(name.encode()))
    themes = np.random.default_rng(0).normal(size=(len(hierarchy), DIMENSIONS))
    vectors = unit_rows(themes[positions] + random.normal(size=(len(positions), DIMENSIONS)))
    vectors = vectors.astype(np.float32)
    labels = certain_labels(hierarchy, positions, event)
    add_generated(library, name, generated_video(vectors), labels)
    return vectors


@contextmanager
def fails_with(status, saying=""):
    with pytest.raises(grpc.RpcError) as caught:
        yield
    assert (caught.value.code().name, saying in caught.value.details()) == (status, True), (
        caught.value.details()
    )

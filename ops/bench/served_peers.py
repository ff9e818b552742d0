"""pgvector and Redis as servers of their own, for many clients at once."""

import json
import shutil
import socket
import struct
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import numpy as np
from sqlalchemy import Connection

from catalog.arrays import Floats, Ints
from catalog.errors import Unavailable
from ops.bench.clients import Conversation, PostgresConversation, RedisConversation, drive, talk
from ops.bench.index.cases import Case, K
from ops.bench.index.engine import Ask, Engine, Setting, steps
from ops.bench.index.pgvector_engine import Pgvector, room_for
from ops.bench.scratch_library import scratch_folder, scratch_settings
from ops.postgres.connection import reach_database

REDIS = "redis-server"
REDIS_STORAGES = ("Q8", "NOQUANT")  # 8 bits are faster, where they reach the recall

_BUILDERS = 4  # connections; Redis finds each one's neighbours on a thread
_WIDEST_SEARCH = 4000

Connect: TypeAlias = Callable[[], Conversation]


class ServedEngine(Engine, Protocol):
    def ways_to_connect(self, case: Case, setting: Setting) -> Sequence[Connect]:
        """They give the same answers, and the fastest counts."""


class _ServedPgvector(Pgvector):
    def __init__(self, connection: Connection, vectors: Floats, cases: Sequence[Case]) -> None:
        super().__init__(connection, vectors, cases, "UNLOGGED")
        self._engine = connection.engine

    def ways_to_connect(self, case: Case, setting: Setting) -> Sequence[Connect]:
        queries = [struct.pack(">hh", len(q), 0) + q.astype(">f2").tobytes() for q in case.queries]

        def connect() -> Conversation:
            pooled = self._engine.raw_connection()
            connection: Any = pooled.driver_connection
            pooled.detach()
            connection.autocommit = True
            self.prepare(connection.cursor(), case, setting)
            return PostgresConversation(connection, "search", queries)

        return [connect]


@contextmanager
def served_pgvector(vectors: Floats, cases: Sequence[Case]) -> Iterator[ServedEngine]:
    """Its buffers hold the table and the index, which takes a second start."""
    with scratch_folder() as folder:
        for is_set_up in (False, True):
            with reach_database(scratch_settings(folder)) as engine, engine.connect() as connection:
                connection.execution_options(isolation_level="AUTOCOMMIT")
                if is_set_up:
                    yield _ServedPgvector(connection, vectors, cases)
                    continue
                connection.exec_driver_sql("CREATE EXTENSION vector")
                for setting in (
                    f"shared_buffers = '{room_for(vectors)}'",
                    f"min_dynamic_shared_memory = '{room_for(vectors)}'",  # for a parallel build
                    "min_parallel_table_scan_size = 0",
                ):
                    connection.exec_driver_sql(f"ALTER SYSTEM SET {setting}")


class _Redis:
    description, nbytes = "vector set, M=16", 0

    def __init__(self, path: Path, storage: str, vectors: Floats, cases: Sequence[Case]) -> None:
        """A shot has an attribute for each narrow case that permits it."""
        self.name = f"redis {storage}"
        self._path, self._cases = path, [case.name for case in cases]
        narrow = [(f"c{n}", case.mask) for n, case in enumerate(cases) if not case.mask.all()]

        def addition(row: int) -> list[bytes]:
            words = [b"VADD", b"bench", b"FP32", vectors[row].astype("<f4").tobytes(), b"%d" % row]
            flags = {name: 1 for name, mask in narrow if mask[row]}
            words += [b"CAS", storage.encode()]
            return [*words, *([b"SETATTR", json.dumps(flags).encode()] if flags else ())]

        with ExitStack() as stack:
            builders = [
                stack.enter_context(closing(self._connect(addition))) for _ in range(_BUILDERS)
            ]
            drive(builders, numbers=range(len(vectors)))

    def ladders(self) -> Sequence[Sequence[Setting]]:
        return [[{"ef": size} for size in steps(K, _WIDEST_SEARCH)], [{}]]

    def asker(self, case: Case, setting: Setting) -> Ask:
        conversation = self._connect(self._search(case, setting, b"NOTHREAD"))

        def ask(i: int) -> Ints:
            talk(conversation, i)
            return np.array(list(map(int, conversation.names)), np.int64)

        return ask

    def ways_to_connect(self, case: Case, setting: Setting) -> Sequence[Connect]:
        on_one, on_many = self._search(case, setting, b"NOTHREAD"), self._search(case, setting)
        return [lambda: self._connect(on_one), lambda: self._connect(on_many)]

    def _search(self, case: Case, setting: Setting, *more: bytes) -> Callable[[int], list[bytes]]:
        options = [b"EF", b"%d" % setting["ef"]] if setting else [b"TRUTH"]
        if not case.mask.all():  # and it may look as far as it takes to fill the page
            options += [b"FILTER", b".c%d" % self._cases.index(case.name)]
            options += [b"FILTER-EF", b"%d" % len(case.mask)]
        commands = [
            [b"VSIM", b"bench", b"FP32", q.astype("<f4").tobytes(), b"COUNT", b"%d" % K, *options]
            for q in case.queries
        ]
        return lambda number: [*commands[number % len(commands)], *more]

    def _connect(self, command: Callable[[int], Sequence[bytes]]) -> RedisConversation:
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(str(self._path))
        return RedisConversation(connection, command)


@contextmanager
def served_redis(storage: str, vectors: Floats, cases: Sequence[Case]) -> Iterator[ServedEngine]:
    if not (program := shutil.which(REDIS)):
        raise Unavailable(f"this needs {REDIS} 8 on the PATH")
    with scratch_folder() as folder:
        path = folder / "socket"
        options = ["--port", "0", "--unixsocket", str(path), "--save", "", "--dir", str(folder)]
        with subprocess.Popen([program, *options], stdout=subprocess.DEVNULL) as server:
            try:
                while not path.exists():
                    if server.poll() is not None:
                        raise Unavailable(f"{REDIS} did not start")
                    time.sleep(0.05)
                yield _Redis(path, storage, vectors, cases)
            finally:
                server.terminate()

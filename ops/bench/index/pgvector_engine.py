"""pgvector's HNSW with iterative scans, over SQL. By default its table is temporary."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from sqlalchemy import Connection

from catalog.arrays import Floats, Ints
from catalog.binary_copy import copy_stream
from indexer.tree.spaces import chunks
from ops.bench.index.cases import Case, K
from ops.bench.index.engine import Ask, CannotIndex, Setting, steps

_WIDEST_SEARCH, _MOST_DIMENSIONS = 1000, 4000  # pgvector's limits


class Pgvector:
    name, description = "pgvector", "HNSW on halfvec, m=16"

    def __init__(
        self, connection: Connection, vectors: Floats, cases: Sequence[Case], table: str = "TEMP"
    ) -> None:
        """Each case is a boolean column. The planner may also scan a sparse one exactly."""
        if vectors.shape[1] > _MOST_DIMENSIONS:
            raise CannotIndex(f"its HNSW takes at most {_MOST_DIMENSIONS} dimensions")
        self._cursor: Any = connection.connection.cursor()
        self._columns = {case.name: f"case_{number}" for number, case in enumerate(cases)}
        self._count, run, room = len(vectors), self._cursor.execute, room_for(vectors)
        run(f"SET temp_buffers = '{room}'; SET maintenance_work_mem = '{room}'")
        flags = ", ".join(f"{column} boolean" for column in self._columns.values())
        run(f"CREATE {table} TABLE bench (id int, embedding halfvec({vectors.shape[1]}), {flags})")
        for part in chunks(len(vectors)):
            content = _binary_rows(part, vectors[part], [case.mask[part] for case in cases])
            self._cursor.copy_expert("COPY bench FROM STDIN (FORMAT binary)", copy_stream(content))
        run("CREATE INDEX ON bench USING hnsw (embedding halfvec_ip_ops)")
        run("SELECT pg_total_relation_size('bench')")
        self.nbytes: int = self._cursor.fetchall()[0][0]
        for column in self._columns.values():
            run(f"CREATE INDEX ON bench (id) WHERE {column}")
        run("ANALYZE bench")

    def prepare(self, cursor: Any, case: Case, setting: Setting) -> None:
        """Gives a connection the statement `search`."""
        run, column = cursor.execute, self._columns[case.name]
        run("SET jit = off; SET work_mem = '256MB'; SET random_page_cost = 1.1")
        run(f"SET hnsw.iterative_scan = relaxed_order; SET hnsw.max_scan_tuples = {self._count}")
        run("SET hnsw.ef_search = %s", [setting.get("ef_search", K)])
        run(
            "SET enable_indexscan = %s; SET enable_sort = %s",
            [setting["hnsw"], not setting["hnsw"]],
        )
        run(
            "DEALLOCATE ALL; PREPARE search (halfvec) AS"
            f" SELECT id FROM bench WHERE {column} ORDER BY embedding <#> $1 LIMIT {K}"
        )

    def ladders(self) -> Sequence[Sequence[Setting]]:
        graph = [{"ef_search": size, "hnsw": True} for size in steps(K, _WIDEST_SEARCH)]
        return [[{"hnsw": False}], graph]

    def asker(self, case: Case, setting: Setting) -> Ask:
        self.prepare(cursor := self._cursor, case, setting)
        queries = [[json.dumps(query)] for query in case.queries.astype(float).round(5).tolist()]

        def ask(i: int) -> Ints:
            cursor.execute("EXECUTE search (%s)", queries[i])
            return np.array(cursor.fetchall(), np.int64).ravel()

        return ask


def room_for(vectors: Floats) -> str:
    """Memory that holds the table and its index, as a setting of PostgreSQL."""
    return f"{64 + vectors.nbytes * 3 // 2**21}MB"


def _binary_rows(rows: slice, vectors: Floats, flags: Sequence[np.ndarray]) -> np.ndarray:
    """In COPY's binary form, where each field follows its length."""
    count, dimensions = vectors.shape

    def constant(dtype: str, *values: int) -> np.ndarray:
        return np.tile(np.array(values, dtype), (count, 1))

    ids = np.arange(rows.start, rows.stop, dtype=">i4")[:, None]
    fields = [constant(">i2", 2 + len(flags)), constant(">i4", 4), ids]
    fields += [constant(">i4", 4 + 2 * dimensions), constant(">i2", dimensions, 0)]
    fields.append(vectors.astype(">f2"))
    for flag in flags:
        fields += [constant(">i4", 1), flag[:, None]]
    return np.hstack([field.view(np.uint8) for field in fields])

"""pgvector's HNSW with iterative scans, over SQL, in a table that vanishes with its connection."""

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

    def __init__(self, connection: Connection, vectors: Floats, cases: Sequence[Case]) -> None:
        """Each case is a boolean column. The planner may also scan a sparse one exactly."""
        if vectors.shape[1] > _MOST_DIMENSIONS:
            raise CannotIndex(f"its HNSW takes at most {_MOST_DIMENSIONS} dimensions")
        self._cursor: Any = connection.connection.cursor()
        self._columns = {case.name: f"case_{number}" for number, case in enumerate(cases)}
        run, megabytes = self._cursor.execute, 64 + vectors.nbytes * 3 // 2**21
        run(f"SET temp_buffers = '{megabytes}MB'; SET maintenance_work_mem = '{megabytes}MB'")
        run("SET jit = off; SET work_mem = '256MB'; SET random_page_cost = 1.1")
        run("SET hnsw.iterative_scan = relaxed_order")
        run(f"SET hnsw.max_scan_tuples = {len(vectors)}")
        flags = ", ".join(f"{column} boolean" for column in self._columns.values())
        run(f"CREATE TEMP TABLE bench (id integer, embedding halfvec({vectors.shape[1]}), {flags})")
        for part in chunks(len(vectors)):
            content = _binary_rows(part, vectors[part], [case.mask[part] for case in cases])
            self._cursor.copy_expert("COPY bench FROM STDIN (FORMAT binary)", copy_stream(content))
        run("CREATE INDEX ON bench USING hnsw (embedding halfvec_ip_ops)")
        run("SELECT pg_total_relation_size('bench')")
        self.nbytes: int = self._cursor.fetchall()[0][0]
        for column in self._columns.values():
            run(f"CREATE INDEX ON bench (id) WHERE {column}")
            run(
                f"PREPARE {column} (halfvec) AS"
                f" SELECT id FROM bench WHERE {column} ORDER BY embedding <#> $1 LIMIT {K}"
            )
        run("ANALYZE bench")

    def ladders(self) -> Sequence[Sequence[Setting]]:
        graph = [{"ef_search": size, "hnsw": True} for size in steps(K, _WIDEST_SEARCH)]
        return [[{"hnsw": False}], graph]

    def asker(self, case: Case, setting: Setting) -> Ask:
        cursor = self._cursor
        cursor.execute("SET hnsw.ef_search = %s", [setting.get("ef_search", K)])
        cursor.execute("SET enable_indexscan = %s", [setting["hnsw"]])
        cursor.execute("SET enable_sort = %s; DISCARD PLANS", [not setting["hnsw"]])
        statement = f"EXECUTE {self._columns[case.name]} (%s)"
        queries = [[json.dumps(query)] for query in case.queries.astype(float).round(5).tolist()]

        def ask(i: int) -> Ints:
            cursor.execute(statement, queries[i])
            return np.array(cursor.fetchall(), np.int64).ravel()

        return ask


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

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pgvector.sqlalchemy import VECTOR
from sqlalchemy import BigInteger, Column, Integer, LargeBinary, MetaData, Table, select

from catalog.binary_copy import read_columns, write_columns

samples = Table(
    "samples",
    MetaData(),
    Column("position", Integer),
    Column("same", BigInteger),
    Column("bits", LargeBinary),
    Column("vector", VECTOR),
)


@settings(max_examples=25)
@given(st.data(), st.integers(1, 5), st.integers(1, 9))
def test_columns_come_back_as_written_and_as_the_driver_reads_them(database, data, rows, width):
    numbers = st.floats(allow_nan=False, allow_infinity=False, width=32)
    written = {
        "position": np.arange(rows),
        "same": data.draw(st.integers(-(2**63), 2**63 - 1)),
        "bits": data.draw(arrays(np.uint8, (rows, width))),
        "vector": data.draw(arrays(np.float32, (rows, width), elements=numbers)),
    }

    with database.connect() as connection:
        samples.create(connection)
        write_columns(connection, samples, written)
        by_driver = connection.execute(select(samples).order_by("position")).all()
        by_copy = read_columns(connection, select(*samples.c[*written]).order_by("position"))

    np.testing.assert_array_equal(np.float32([row.vector for row in by_driver]), written["vector"])
    for name, values in written.items():
        np.testing.assert_array_equal(by_copy[name], values)

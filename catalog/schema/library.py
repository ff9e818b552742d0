"""The library's single row of counters."""

from sqlalchemy import BigInteger, Boolean, CheckConstraint, Column, Integer, Table, Text, true

from catalog.schema.base import metadata, required

library = Table(
    "library",
    metadata,
    Column("only_row", Boolean, primary_key=True, server_default=true()),
    required("revision", BigInteger, server_default="0"),
    required("content_revision", BigInteger, server_default="0"),
    required("hierarchy_version", BigInteger, server_default="0"),
    Column("hierarchy_editor", Text, comment="Null while it is the default hierarchy"),
    Column("model", Text, comment="Whose mining runs are served"),
    required(
        "hierarchy_stamp",
        BigInteger,
        server_default="0",
        comment="Random, and new with each version of the hierarchy",
    ),
    required(
        "calibration",
        Integer,
        server_default="1",
        comment="The number of its detectors' thresholds",
    ),
    CheckConstraint("only_row", name="one_row"),
)

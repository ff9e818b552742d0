"""The concept hierarchy, and what recognises each concept."""

from sqlalchemy import (
    Boolean,
    Column,
    Double,
    ForeignKey,
    Identity,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
)
from sqlalchemy.dialects.postgresql import ARRAY

from catalog.schema.base import metadata, required

concepts = Table(
    "concepts",
    metadata,
    Column("id", Integer, Identity(), primary_key=True, comment="Survives a rename or a move"),
    required("path", Text),
    required("position", Integer, comment="Its column in concept vectors and bit sets"),
    required("is_tag", Boolean),
    required("descriptions", ARRAY(Text)),
    required("examples", ARRAY(LargeBinary), comment="Picture files"),
    UniqueConstraint("path", deferrable=True, initially="DEFERRED"),
)

detectors = Table(
    "detectors",
    metadata,
    Column("concept_id", ForeignKey(concepts.c.id, ondelete="CASCADE"), primary_key=True),
    Column("model", Text, primary_key=True),
    required("dimensions", Integer),
    required("descriptions", LargeBinary, comment="Rows of little-endian float32"),
    required("examples", LargeBinary, comment="Rows of little-endian float32"),
    required("pulls", LargeBinary, comment="One little-endian float32 per example"),
    required("quality", Double),
)

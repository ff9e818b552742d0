"""What a mining run found. Vectors have no fixed size, because the run's model sets it.

A shot's semantic vector is not stored: it is the mean of its keyframes of whole frames.
"""

from typing import Any

from pgvector.sqlalchemy import HALFVEC, VECTOR
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Identity,
    Integer,
    Table,
    Text,
    UniqueConstraint,
)

from catalog.schema.base import metadata, moment, required
from catalog.schema.packed import PackedArray, PackedJson
from catalog.schema.videos import videos

runs = Table(
    "runs",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True),
    required("video_id", ForeignKey(videos.c.id, ondelete="CASCADE")),
    required("model", Text),
    required("hierarchy_version", BigInteger),
    required("stamp", BigInteger, comment="Random, and new whenever the run's rows change"),
    required("shot_count", Integer),
    moment("mined"),
    required(
        "mining_version", Integer, server_default="1", comment="Of the picture mining that made it"
    ),
    UniqueConstraint("video_id", "model"),
)


def _of_a_run(name: str, *columns: Column[Any]) -> Table:
    run = required("run_id", ForeignKey(runs.c.id, ondelete="CASCADE"), primary_key=True)
    return Table(name, metadata, run, *columns)


def _rows_of_a_run(name: str, *columns: Column[object]) -> Table:
    position = Column("position", Integer, primary_key=True, comment="From 0, in order of time")
    return _of_a_run(name, position, *columns)


shots = _rows_of_a_run(
    "shots",
    required("id", BigInteger),
    required("first_frame", Integer),
    required("start", Double),
    required("end", Double),
    required("blend_start", Double, comment="Where a transition into the next shot begins"),
    required("continues_take", Boolean),
    required("keyframe_time", Double, comment="Of its representative frame"),
    required("group", Integer),
    required("scene", Integer),
    required("clustered_scene", Integer),
    required(
        "blend_in",
        Double,
        server_default="0",
        comment="Seconds in which it still shows the shot before",
    ),
)

shot_features = _of_a_run(
    "shot_features",
    required("cues", PackedJson, comment="What events are judged by"),
    required("visual", PackedArray("f2")),
)

# A row each, since a few shots' are often read alone, and PostgreSQL compares them with texts.
keyframes = _rows_of_a_run(
    "keyframes",
    required("shot", Integer, comment="Its shot's position"),
    required("time", Double),
    required("embedding", HALFVEC),
    required(
        "region",
        VECTOR(4),
        server_default="[0,0,1,1]",
        comment="Left, top, right and bottom, as shares",
    ),
    Column("unrounded", VECTOR, comment="Null unless rounding it would have changed a label"),
)

# The embeddings of an upgraded library as they were, until a worker has seen which are needed.
unchecked_embeddings = _rows_of_a_run("unchecked_embeddings", required("embedding", VECTOR))

# Apart from the shots, because pins and hierarchies rewrite it. Events are numbered from 0:
# presentation, dialog, clinical_operation, other. Bit sets put their lowest bit first.
filings = _of_a_run(
    "filings",
    required(
        "hierarchy_version",
        Integer,
        primary_key=True,
        comment="Served if it is the run's. A change of hierarchy writes the next one beside it",
    ),
    required("concept", PackedArray("i2"), comment="Its position in that hierarchy"),
    required("event", PackedArray("i2")),
    required("event_is_pinned", PackedArray("?")),
    required("tags", PackedArray("u1"), comment="A bit set over concept positions"),
    required("possible_concepts", PackedArray("u1"), comment="A bit set over concept positions"),
    required("possible_events", PackedArray("u1"), comment="A bit set over events"),
    required("scores", PackedArray("f2"), comment="The concept vector"),
)

IS_SERVED = (filings.c.run_id == runs.c.id) & (
    filings.c.hierarchy_version == runs.c.hierarchy_version
)

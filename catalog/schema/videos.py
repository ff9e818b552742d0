"""Videos, where their files lie, and what administrators have said of them."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    DateTime,
    Double,
    ForeignKey,
    Identity,
    Integer,
    LargeBinary,
    Table,
    Text,
    false,
)
from sqlalchemy.dialects.postgresql import ARRAY

from catalog.schema.base import metadata, moment, new_stamp, required
from catalog.schema.concepts import concepts

videos = Table(
    "videos",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    required("content_hash", Text, unique=True, comment="SHA-256 of the file"),
    required("name", Text),
    required("duration", Double),
    required("width", Integer),
    required("height", Integer),
    required("has_sound", Boolean),
    Column("damage", Text, comment="Null if the whole file could be decoded"),
    required("title", Text, server_default=""),
    required("collection", Text, server_default=""),
    required("channel", Text, server_default=""),
    Column("air_time", DateTime(timezone=True)),
    required("held", Boolean, comment="Waits for review, and only admins see it"),
    required(
        "held_by_manager", Boolean, server_default=false(), comment="Managers may release the hold"
    ),
    required(
        "folder", Text, server_default="", comment="The collection that a folder last gave it"
    ),
    required("absent", Boolean, server_default=false(), comment="No file holds it any more"),
    required("examined", ARRAY(Text), server_default="{}", comment="For these kinds of mask"),
    required("masks_stamp", BigInteger, server_default="0", comment="New whenever its boxes are"),
    required("masked_as", Text, server_default="", comment="What its masked keyframes follow"),
    moment("added"),
    required(
        "version",
        BigInteger,
        server_default="0",
        default=new_stamp,
        onupdate=new_stamp,
        comment="Random, and new whenever the row changes",
    ),
)

collections = Table(
    "collections",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True),
    required("path", Text),
    Column("renamed_to", Text, comment="Null unless the path is a former one"),
    comment="A collection needs no row here while a video or a rule names it",
)

video_names = Table(
    "video_names",
    metadata,
    Column("name", Text, primary_key=True, comment="Of a file, case-folded"),
    Column("video_id", BigInteger, primary_key=True, autoincrement=False, index=True),
    moment("seen"),
    comment="It outlives a deleted video, so that another cut of it waits for review",
)

sources = Table(
    "sources",
    metadata,
    Column("path", LargeBinary, primary_key=True, comment="Bytes, since a name need not be UTF-8"),
    required("video_id", ForeignKey(videos.c.id, ondelete="CASCADE"), index=True),
    required("state", Text, comment="Size and times when last hashed; empty if it has gone"),
    Column("collection", Text, comment="Null unless it lies in a folder that names collections"),
)

pins = Table(
    "pins",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True),
    required("video_id", ForeignKey(videos.c.id, ondelete="CASCADE"), index=True),
    required("start", Double),
    required("end", Double),
    Column("concept_id", ForeignKey(concepts.c.id), index=True),
    Column("event", Text),
    required("present", Boolean),
    required("author", Text),
    required("by_manager", Boolean, server_default=false()),
    moment("added"),
    *(
        Column(name, Double, comment="Null unless the pin may open less than its range")
        for name in ("opens_start", "opens_end")
    ),
    CheckConstraint("(concept_id IS NULL) <> (event IS NULL)", name="one_label"),
    CheckConstraint('start < "end"', name="not_empty"),
)

"""A run's cues, histograms and filings take one compressed row each. No value changes."""

import zlib
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"

_RUNS_AT_ONCE = 20

_FEATURES = """
    SELECT run_id, count(*) AS shots,
        convert_to(CAST(json_agg(cues ORDER BY position) AS text), 'UTF8') AS cues,
        string_agg(substr(halfvec_send(visual), 5), '' ORDER BY position) AS visual
    FROM shots GROUP BY run_id
"""
# Any that are not served were left by a change of hierarchy that broke off.
_SET_FILINGS_ASIDE = """
    CREATE UNLOGGED TABLE old_filings AS
    SELECT run_id, hierarchy_version, count(*) AS shots,
        string_agg(int2send(concept), '' ORDER BY position) AS concept,
        string_agg(int2send(event), '' ORDER BY position) AS event,
        string_agg(boolsend(event_is_pinned), '' ORDER BY position) AS event_is_pinned,
        string_agg(tags, '' ORDER BY position) AS tags,
        string_agg(possible_concepts, '' ORDER BY position) AS possible_concepts,
        string_agg(possible_events, '' ORDER BY position) AS possible_events,
        string_agg(substr(halfvec_send(scores), 5), '' ORDER BY position) AS scores
    FROM filings WHERE (run_id, hierarchy_version) IN (SELECT id, hierarchy_version FROM runs)
    GROUP BY run_id, hierarchy_version
"""


def upgrade() -> None:
    halves, bits = partial(_array, size=2), partial(_array, size=1)
    features = op.create_table(
        "shot_features", _run(), _packed("cues", "What events are judged by"), _packed("visual")
    )
    _fill(features, _FEATURES, {"cues": lambda text, _: zlib.compress(text), "visual": halves})
    op.execute("ALTER TABLE shots DROP cues, DROP visual")
    op.execute("CLUSTER shots USING shots_pk")  # frees what those held
    op.execute("ALTER TABLE shots SET WITHOUT CLUSTER")

    op.execute(_SET_FILINGS_ASIDE)
    op.drop_table("filings")
    version = "Served if it is the run's. A change of hierarchy writes the next one beside it"
    filings = op.create_table(
        "filings",
        _run(),
        sa.Column("hierarchy_version", sa.Integer(), primary_key=True, comment=version),
        _packed("concept", "Its position in that hierarchy"),
        _packed("event"),
        _packed("event_is_pinned"),
        _packed("tags", "A bit set over concept positions"),
        _packed("possible_concepts", "A bit set over concept positions"),
        _packed("possible_events", "A bit set over events"),
        _packed("scores", "The concept vector"),
    )
    packers: dict[str, Callable[[bytes, int], bytes]] = {
        **dict.fromkeys(("concept", "event"), partial(halves, is_flat=True)),
        "event_is_pinned": partial(bits, is_flat=True),
        **dict.fromkeys(("tags", "possible_concepts", "possible_events"), bits),
        "scores": halves,
    }
    _fill(filings, "SELECT * FROM old_filings", packers)
    op.drop_table("old_filings")


def _run() -> sa.Column[int]:
    run = sa.ForeignKey("runs.id", ondelete="CASCADE")
    return sa.Column("run_id", sa.BigInteger(), run, primary_key=True)


def _packed(name: str, comment: str | None = None) -> sa.Column[bytes]:
    return sa.Column(name, sa.LargeBinary(), nullable=False, comment=comment)


def _fill(
    table: sa.Table, query: str, packers: Mapping[str, Callable[[bytes, int], bytes]]
) -> None:
    for name in packers:  # so that PostgreSQL does not try to compress them again
        op.execute(f"ALTER TABLE {table.name} ALTER {name} SET STORAGE EXTERNAL")
    connection = op.get_bind()
    found = connection.execute(sa.text(query).execution_options(yield_per=_RUNS_AT_ONCE))
    for some in found.mappings().partitions(_RUNS_AT_ONCE):
        rows = [
            {column.name: row[column.name] for column in table.primary_key}
            | {name: pack(bytes(row[name]), row["shots"]) for name, pack in packers.items()}
            for row in some
        ]
        connection.execute(table.insert(), rows)


def _array(values: bytes, shots: int, size: int, is_flat: bool = False) -> bytes:
    """As `PackedArray` has it, from big-endian values of this size."""
    width = 0 if is_flat else len(values) // size // shots
    planes = np.frombuffer(values, np.uint8).reshape(-1, size).T.tobytes()
    stream = zlib.compressobj(strategy=zlib.Z_RLE)
    return width.to_bytes(4) + stream.compress(planes) + stream.flush()

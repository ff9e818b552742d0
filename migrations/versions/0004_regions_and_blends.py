"""Keyframes of regions, the far side of each transition, and the library's calibration."""

import sqlalchemy as sa
from alembic import op
from pgvector.sqlalchemy import VECTOR

revision = "0004"
down_revision = "0003"

# The guard band that 0.1.0 worked out for each request: as long as the blend before it, up to a
# second, and leaving 0.3 seconds of the shot.
_GUARD_BANDS = """
    UPDATE shots SET blend_in = greatest(0, least(
        earlier."end" - earlier.blend_start, 1, shots."end" - shots.start - 0.3
    ))
    FROM shots AS earlier
    WHERE earlier.run_id = shots.run_id AND earlier.position = shots.position - 1
      AND earlier.blend_start < earlier."end"
"""


def upgrade() -> None:
    for table, name, kind, default, comment in (
        ("keyframes", "region", VECTOR(4), "[0,0,1,1]", "Left, top, right and bottom, as shares"),
        ("shots", "blend_in", sa.Double(), "0", "Seconds in which it still shows the shot before"),
        ("library", "calibration", sa.Integer(), "1", "The number of its detectors' thresholds"),
    ):
        column = sa.Column(name, kind, server_default=default, nullable=False, comment=comment)
        op.add_column(table, column)
    op.execute(_GUARD_BANDS)

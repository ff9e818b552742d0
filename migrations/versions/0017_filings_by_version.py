"""Filings under the next hierarchy can be written beside those that are served."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"

_FILL = """
    UPDATE filings SET hierarchy_version = runs.hierarchy_version, concept = concepts.position
    FROM runs, concepts WHERE runs.id = run_id AND concepts.id = concept_id
"""
# The change of type writes the table anew, without the rows that the update left behind.
_FINISH = """
    ALTER TABLE filings DROP concept_id, ALTER concept TYPE smallint, ALTER concept SET NOT NULL,
        DROP CONSTRAINT filings_pk,
        ADD CONSTRAINT filings_pk PRIMARY KEY (run_id, position, hierarchy_version)
"""


def upgrade() -> None:
    version = "Served if it is the run's. A change of hierarchy writes the next one beside it"
    op.add_column("filings", sa.Column("hierarchy_version", sa.Integer(), comment=version))
    position = "Its position in that hierarchy"
    op.add_column("filings", sa.Column("concept", sa.Integer(), comment=position))
    op.execute(_FILL)
    op.execute(_FINISH)

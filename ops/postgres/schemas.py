"""The revisions of the schema that this program knows."""

from pathlib import Path

from alembic.script import ScriptDirectory

import migrations


def known_schemas() -> list[str]:
    """The newest first."""
    scripts = ScriptDirectory(Path(migrations.__file__).parent)
    return [script.revision for script in scripts.walk_revisions()]

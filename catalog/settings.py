"""Where Shotbase keeps things, from the environment."""

import os
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path, user_data_path


@dataclass(frozen=True, slots=True)
class Settings:
    data: Path
    models: Path
    database_url: str | None = None  # None selects the embedded PostgreSQL

    @classmethod
    def from_environment(cls) -> "Settings":
        return cls(
            data=_folder("SHOTBASE_DATA", user_data_path("shotbase")),
            models=_folder("SHOTBASE_MODELS", user_cache_path("shotbase") / "models"),
            database_url=os.environ.get("SHOTBASE_DATABASE_URL") or None,
        )


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()

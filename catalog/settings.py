"""Where Shotbase keeps things and how it mines, from the environment."""

import os
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path, user_data_path

from catalog.errors import InvalidInput, choose

_SWITCH = {"on": True, "off": False, "1": True, "0": False, "true": True, "false": False}


@dataclass(frozen=True, slots=True)
class Settings:
    data: Path
    models: Path
    database_url: str | None = None  # None selects the embedded PostgreSQL
    threads: int | None = None  # per run of a model; None means every core
    speech: bool = True
    slides: bool = True

    @classmethod
    def from_environment(cls) -> "Settings":
        return cls(
            data=_folder("SHOTBASE_DATA", user_data_path("shotbase")),
            models=_folder("SHOTBASE_MODELS", user_cache_path("shotbase") / "models"),
            database_url=os.environ.get("SHOTBASE_DATABASE_URL") or None,
            threads=_count("SHOTBASE_THREADS"),
            speech=_switch("SHOTBASE_SPEECH"),
            slides=_switch("SHOTBASE_SLIDES"),
        )


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()


def _count(variable: str) -> int | None:
    text = os.environ.get(variable, "").strip()
    if text and not (text.isdecimal() and int(text) > 0):
        raise InvalidInput(f'{variable} must be a whole number from 1 up, not "{text}"')
    return int(text) if text else None


def _switch(variable: str) -> bool:
    return choose(f"{variable} setting", _SWITCH, os.environ.get(variable) or "on")

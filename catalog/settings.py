"""Where Shotbase keeps things and how it mines, from the environment."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeVar

from platformdirs import user_cache_path, user_data_path

from catalog.errors import InvalidInput, choose
from catalog.sign_on_settings import SignOnSettings
from catalog.storage.locations import ObjectPath, parse_location

_SWITCH = {"on": True, "off": False, "1": True, "0": False, "true": True, "false": False}
_DEVICES = {"cpu": "cpu", "cuda": "cuda"}
_RATE_LIMIT = 50_000
_CACHE_GB, _PROXY_GB = 2, 20
_ORIGIN = re.compile(r"https?://[a-z0-9-]+(\.[a-z0-9-]+)*(:[0-9]{1,5})?")

_T = TypeVar("_T")


class Shared(NamedTuple):
    folder: Path  # private, for the metrics
    memory: int  # the descriptor of a file in memory, for the rate limits


@dataclass(frozen=True, slots=True)
class Settings:
    data: Path
    models: Path
    database_url: str | None = field(default=None, repr=False)  # None selects the embedded one
    threads: int | None = None  # per run of a model; None means every core
    speech: bool = True
    speech_model: str = ""  # on the Hub, or a folder; empty selects by language and confidence
    slides: bool = True
    meaning: bool = True
    device: str = "cpu"  # of the picture and text model
    rate_limit: int = _RATE_LIMIT  # requests a second, per user and server
    processes: int | None = None  # of a server; None means one for each core
    shared: Shared | None = None  # between those processes
    sign_on: SignOnSettings | None = None
    embed_origins: tuple[str, ...] = ()  # the sites that may frame a share link's page
    metrics_token: str = field(default="", repr=False)  # without one, no metrics are served
    postgres: Path | None = None  # the embedded server's programs; None selects conda-forge's
    cache_bytes: int = _CACHE_GB * 10**9  # of encoded pieces and thumbnails
    proxy_bytes: int = _PROXY_GB * 10**9
    face_model: Path | None = None  # None selects the published one
    storage: ObjectPath | None = None  # of uploads and proxies; None selects the data folder

    @classmethod
    def from_environment(cls) -> "Settings":
        data = _folder("SHOTBASE_DATA") or user_data_path("shotbase")
        return cls(
            data=data,
            models=_folder("SHOTBASE_MODELS") or _default_models(data),
            database_url=os.environ.get("SHOTBASE_DATABASE_URL") or None,
            threads=_count("SHOTBASE_THREADS"),
            speech=choice("SHOTBASE_SPEECH", _SWITCH, "on"),
            speech_model=os.environ.get("SHOTBASE_SPEECH_MODEL", "").strip(),
            slides=choice("SHOTBASE_SLIDES", _SWITCH, "on"),
            meaning=choice("SHOTBASE_MEANING", _SWITCH, "on"),
            device=choice("SHOTBASE_DEVICE", _DEVICES, "cpu"),
            rate_limit=_count("SHOTBASE_RATE_LIMIT") or _RATE_LIMIT,
            processes=_count("SHOTBASE_PROCESSES"),
            sign_on=SignOnSettings.from_environment(),
            embed_origins=_origins("SHOTBASE_EMBED_ORIGINS"),
            metrics_token=os.environ.get("SHOTBASE_METRICS_TOKEN", "").strip(),
            postgres=_folder("SHOTBASE_POSTGRES"),
            cache_bytes=_bytes("SHOTBASE_CACHE_GB", _CACHE_GB),
            proxy_bytes=_bytes("SHOTBASE_PROXY_GB", _PROXY_GB),
            face_model=_folder("SHOTBASE_FACE_MODEL"),
            storage=_prefix("SHOTBASE_STORAGE"),
        )


def choice(variable: str, choices: Mapping[str, _T], default: str) -> _T:
    return choose(f"{variable} setting", choices, os.environ.get(variable) or default)


def nearest_existing(path: Path) -> Path:
    return next(above for above in (path, *path.parents) if os.path.lexists(above))


def is_writable(folder: Path) -> bool:
    """Whether this account can write in the folder, or else make it."""
    existing = nearest_existing(folder)
    return os.access(existing, os.W_OK | os.X_OK) and existing.is_dir()


def _default_models(data: Path) -> Path:
    """A service's account often has no home, or none that it may write."""
    with suppress(RuntimeError):  # no home is known
        cached = user_cache_path("shotbase") / "models"
        if cached.is_absolute() and is_writable(cached):
            return cached
    return data / "models"


def _folder(variable: str) -> Path | None:
    text = os.environ.get(variable)
    return Path(text).expanduser().absolute() if text else None


def _prefix(variable: str) -> ObjectPath | None:
    if not (text := os.environ.get(variable, "").strip()):
        return None
    if not isinstance(prefix := parse_location(text), ObjectPath):
        raise InvalidInput(f'{variable} must be written s3://bucket/prefix, not "{text}"')
    return prefix


def _bytes(variable: str, default: int) -> int:
    text = os.environ.get(variable, "").strip()
    if text and not re.fullmatch(r"\d{1,9}(\.\d+)?", text):
        raise InvalidInput(f'{variable} must be a number of gigabytes from 0 up, not "{text}"')
    return round(float(text or default) * 10**9)


def _count(variable: str) -> int | None:
    text = os.environ.get(variable, "").strip()
    if text and not (text.isdecimal() and int(text) > 0):
        raise InvalidInput(f'{variable} must be a whole number from 1 up, not "{text}"')
    return int(text) if text else None


def _origins(variable: str) -> tuple[str, ...]:
    texts = os.environ.get(variable, "").lower().replace(",", " ").split()
    origins = tuple(text.removesuffix("/") for text in texts)
    for origin in origins:
        if not _ORIGIN.fullmatch(origin):
            raise InvalidInput(
                f'{variable} lists sites such as https://courses.example.edu, not "{origin}"'
            )
    return origins

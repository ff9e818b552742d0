"""Whether this machine has what Shotbase needs."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import av

from catalog.errors import Unavailable
from catalog.settings import Settings, is_writable, nearest_existing
from indexer.models import check_device
from ops.doctor.findings import Finding, offenders
from ops.first_admin import password_file
from ops.model_files import missing_models
from ops.postgres.connection import lacks_postgres
from retrieval.media.export import FORMATS

_LITTLE_ROOM = 2 << 30


def check_machine(settings: Settings) -> Iterator[Finding]:
    yield _folder("data folder", settings.data, "SHOTBASE_DATA")
    if settings.data.is_dir() and settings.data.stat().st_mode & 0o077:
        remedy = f"chmod 700 {settings.data}"
        yield Finding("privacy", "warning", "other accounts may enter the data folder", remedy)
    if os.path.lexists(path := password_file(settings.data)):
        detail = f"the admin's first password still lies in {path}"
        yield Finding("privacy", "warning", detail, "Keep it somewhere safe, and delete the file.")
    yield _folder("models folder", settings.models, "SHOTBASE_MODELS")
    remedy = "They download on first use. To have them now, run `shotbase models fetch`."
    yield offenders("missing models", missing_models(settings), "warning", remedy)
    if lacks_postgres(settings):
        yield Finding("PostgreSQL", "warning", "its packages are not here", remedy)
    yield _device(settings.device)
    lacking = sorted(_needed_codecs() - av.codecs_available)
    yield offenders("missing codecs", lacking, "fault", "Install PyAV's own wheel.")


def _folder(check: str, folder: Path, variable: str) -> Finding:
    existing = nearest_existing(folder)
    if not is_writable(folder):
        remedy = f"Set {variable} to a folder that this account may write."
        return Finding(check, "fault", f"{existing} is not a writable folder", remedy)
    free = shutil.disk_usage(existing).free
    detail = f"{folder}, with {free / 2**30:,.1f} GiB free"
    if free < _LITTLE_ROOM:
        return Finding(check, "warning", detail, "Free some room on its disk.")
    return Finding(check, "ok", detail)


def _device(device: str) -> Finding:
    try:
        check_device(device)
    except Unavailable as error:
        return Finding("device", "fault", device, str(error))
    return Finding("device", "ok", device)


def _needed_codecs() -> set[str]:
    return {codec for form in FORMATS.values() for codec in (form.coding.encoder, form.sound_codec)}

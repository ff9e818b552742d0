"""Whether the bucket for uploads and proxies works, and holds the uploads."""

import secrets
from collections.abc import Iterator

from sqlalchemy import Connection

from catalog.settings import Settings
from catalog.storage import bucket
from catalog.storage.locations import ObjectPath, display_name
from catalog.storage.s3 import StoreFailure
from ops.doctor.findings import Finding, offenders
from service.store.files import chunks_of
from service.store.sources import upload_prefixes
from service.store.staging import passing_draft
from service.store.uploads import kept_files, local_uploads, upload_folder


def check_bucket(settings: Settings) -> Iterator[Finding]:
    if not isinstance(folder := upload_folder(settings), ObjectPath):
        return
    try:
        yield _try_out(folder)
    except StoreFailure as error:
        yield Finding(
            "bucket", "fault", str(error), "Check SHOTBASE_STORAGE and the AWS_ variables."
        )
    local = sorted(map(display_name, kept_files(local_uploads(settings))))
    remedy = "Other machines cannot read them. Run `shotbase move-uploads`."
    yield offenders("uploads still in the data folder", local, "warning", remedy)


def check_prefixes(connection: Connection, settings: Settings) -> Iterator[Finding]:
    if others := sorted(map(str, upload_prefixes(connection) - {upload_folder(settings)})):
        remedy = "Set the same SHOTBASE_STORAGE on every machine, or deleted videos stay there."
        yield offenders("uploads outside SHOTBASE_STORAGE", others, "warning", remedy)


def _try_out(folder: ObjectPath) -> Finding:
    """All that is done to an upload."""
    content = secrets.token_bytes(16)
    with passing_draft(folder) as draft:
        draft.fill([content], len(content))
        draft.publish(copy := folder / draft.folder.name / "copy")
        is_whole = b"".join(chunks_of(copy)) == content
        bucket.delete(copy)
    if not is_whole:
        return Finding("bucket", "fault", "it gave back other bytes than it got", "Use another.")
    return Finding("bucket", "ok", f"{folder.parent} can be written, listed, read and deleted from")

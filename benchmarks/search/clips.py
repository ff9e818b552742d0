"""The labelled clips as a scratch library, served to its owner."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from benchmarks.manifest import Entry
from catalog.vocabulary import Progress
from ops.bench.scratch_library import scratch_library
from ops.owner_socket import serving_owner
from service.metadata.changes import change_metadata
from service.mining.ingest import ingest_file
from shotbase import Client

KINDS = ("general", "lecture", "dialog", "clinical", "shots")


@contextmanager
def served_clips(entries: Sequence[Entry], progress: Progress) -> Iterator[Client]:
    with scratch_library() as library:
        for done, entry in enumerate(entries, start=1):
            video = ingest_file(library, entry["path"]).video
            with library.changing_content() as connection:  # file names hold the answers
                change_metadata(connection, video.id, {"title": "untitled"})
            progress(done / len(entries))
        with serving_owner(library, announce=False) as address, Client(address) as client:
            yield client

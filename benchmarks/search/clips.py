"""The labelled clips as a scratch library, served to its owner."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from benchmarks.manifest import Entry
from catalog.vocabulary import Progress
from ops.bench.scratch_library import scratch_library
from ops.owner_socket import serving_owner
from service.store.transactions import changing_content
from service.store.videos import update_video
from service.use_cases.mining.ingest import ingest_file
from shotbase import Client

KINDS = ("general", "lecture", "dialog", "clinical", "shots")


@contextmanager
def served_clips(entries: Sequence[Entry], progress: Progress) -> Iterator[Client]:
    with scratch_library() as library:
        for done, entry in enumerate(entries, start=1):
            video = ingest_file(library.engine, library.models, entry["path"]).video
            with changing_content(library.engine) as connection:  # file names hold the answers
                update_video(connection, video.id, title="untitled")
            progress(done / len(entries))
        with serving_owner(library, announce=False) as address, Client(address) as client:
            yield client

"""Clips that cost one run of the model per shot, and running the jobs that mine them."""

import time

from benchmarks.workers.processes import wait_for_jobs
from service.store.job_requests import API_QUEUE, Priority, file_job, submit
from service.store.jobs import load_jobs
from service.use_cases.mining.ingest import ingest_file
from service.use_cases.sandbox import Sandbox, Work
from service.worker.worker import Worker
from shotbase.v1.curation_pb2 import AddPinRequest, ListPinsRequest, Pin
from tests.support.videos import scenery, write_shots

OPEN_POLICY = "roles: {student: {}}\nrules:\n  - {allow: all, roles: [student]}\n"


class InProcess(Sandbox):
    """Spares a test the start of a child, where the child is not what it tests."""

    def run(self, function, arguments, progress):
        return function(*arguments, progress)


class Observed(Work):
    """Counts minings, and calls `meanwhile` between each and the storing of its result."""

    def __init__(self, meanwhile=lambda: None):
        self.minings, self._meanwhile = 0, meanwhile

    def run(self, function, *arguments):
        result = super().run(function, *arguments)
        if function.__name__ == "mine_with":
            self.minings += 1
            self._meanwhile()
        return result


def clip(path, *seeds):
    path.parent.mkdir(parents=True, exist_ok=True)
    return write_shots(path, [scenery(seed) for seed in seeds], seconds=0.8)


def queue_files(library, *paths):
    requests = [file_job("ingest", p, Priority.ASKED_FILE, words=False, metadata={}) for p in paths]
    with library.engine.begin() as connection:
        return submit(connection, API_QUEUE, requests)


def work_off(library, sandbox=None):
    with Worker(library, sandbox=sandbox or InProcess()):
        wait_for_jobs(library.engine)


def jobs_of(library, *stages):
    """The oldest first."""
    with library.engine.connect() as connection:
        return [job for job in load_jobs(connection)[::-1] if not stages or job.stage in stages]


def eventually(find):
    deadline = time.monotonic() + 120
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def listed(client):
    return [(video.name, video.state) for video in client.videos()]


def deny(server, video):
    """Returns a student, who may see all else."""
    server.apply(f"{OPEN_POLICY}  - {{deny: {{video: {video}}}, roles: [student]}}\n")
    return server.user("ann", "student")


def pin(server, video, concept="blood", **span):
    request = AddPinRequest(pin=Pin(video=video, concept=concept, **span))
    return server.admin.curation.AddPin(request).pin_id


def pins(server):
    return [pin.pin_id for pin in server.admin.curation.ListPins(ListPinsRequest()).pins]


def ingest(library, *arguments, **options):
    return ingest_file(library.engine, library.models, *arguments, **options)

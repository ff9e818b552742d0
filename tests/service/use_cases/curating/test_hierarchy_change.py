from threading import Event, Thread
from types import SimpleNamespace

import pytest
from sqlalchemy import select

from catalog.schema.mined import filings
from indexer.segment_folder import Draft
from ops.cli import refiling as command
from service.store import next_filings
from service.store.attended_jobs import attended_job
from service.store.hierarchy import load_hierarchy
from service.store.jobs import CANCELLING, job_ids
from service.use_cases.actor import Actor
from service.worker.worker import Worker
from shotbase.v1 import curation_pb2 as pb
from shotbase.v1.admin_pb2 import GetPolicyRequest
from shotbase.v1.jobs_pb2 import CancelJobRequest, RetryJobRequest
from tests.support.clinic import HIERARCHY, filed
from tests.support.jobs import InProcess, eventually, jobs_of, queue_files
from tests.support.servers import add_filed, fails_with

WITH_FOOD = HIERARCHY.replace("tags:", "  food: a bowl of soup\ntags:")
RENAMED = HIERARCHY.replace("  medicine:\n", "  health:\n    was: medicine\n")


def apply(client, text, **options):
    request = pb.ApplyHierarchyRequest(file={"content": text.encode()}, **options)
    return client.curation.ApplyHierarchy(request)


def without(name):
    return "\n".join(line for line in HIERARCHY.splitlines() if f" {name}:" not in line)


def pin_first_shot(server, concept):
    pin = {"video": "ward.mp4", "end": 1, "concept": concept}
    server.admin.curation.AddPin(pb.AddPinRequest(pin=pin))


def stored(library):
    with library.engine.connect() as connection:
        found = load_hierarchy(connection)
    paths = (concept.path for concept in found.hierarchy.concepts)
    return dict(zip(found.ids.tolist(), paths, strict=True)), library.revision.read()


def test_a_new_concept_takes_its_shots_and_pins_survive(server, ward):
    pin_first_shot(server, "medicine/scan")

    change = apply(server.admin, WITH_FOOD)

    assert (list(change.added), list(change.removed), change.refiled_shots) == (["food"], [], 1)
    assert list(filed(server.admin, ward.id).values()) == [
        "medicine/scan",
        "medicine/surgery",
        "medicine/scan",
        "food",
    ]


def test_a_rename_keeps_ids_pins_and_rules(server, library, ward, student):
    pin_first_shot(server, "medicine/surgery")
    before, _ = stored(library)

    for _ in range(2):  # the file keeps its `was`, and may be applied again
        change = apply(server.admin, RENAMED)
        assert (list(change.added), list(change.removed), change.refiled_shots) == ([], [], 0)

    assert stored(library)[0] == {i: p.replace("medicine", "health") for i, p in before.items()}
    assert server.admin.curation.ListPins(pb.ListPinsRequest()).pins[0].concept == "health/surgery"
    rules = server.admin.admin.GetPolicy(GetPolicyRequest()).rules
    assert rules[1].deny.concept == "health/surgery"
    assert filed(student, ward.id) == {2: "health/scan", 3: "unsorted"}


def test_a_concept_that_a_rule_or_a_pin_names_cannot_go(server, library, ward, student):
    pin_first_shot(server, "sport")
    before = stored(library)

    with fails_with("FAILED_PRECONDITION", "would orphan rule no-surgery"):
        apply(server.admin, without("surgery"))
    with fails_with("FAILED_PRECONDITION", '"sport" cannot go while pins name it'):
        apply(server.admin, without("sport"))

    assert stored(library) == before
    assert list(apply(server.admin, without("scan")).removed) == ["medicine/scan"]


def test_a_dry_run_foretells_the_change_and_changes_nothing(server, library, ward, student):
    wider = HIERARCHY.replace("a surgical operation", "[a surgical operation, a bowl of soup]")
    before = stored(library), filed(student, ward.id)

    foretold = apply(server.admin, wider, dry_run=True)

    assert (stored(library), filed(student, ward.id)) == before
    [impact] = foretold.impacts
    assert (list(impact.roles), impact.lost.play, impact.after.play) == (["student"], 1, 2)
    made = apply(server.admin, wider)
    assert (made.impacts, made.version) == (foretold.impacts, foretold.version + 1)
    assert list(filed(student, ward.id)) == [0, 2]


def test_a_file_that_was_read_before_another_change_is_refused(server, ward):
    read = server.admin.curation.GetHierarchy(pb.GetHierarchyRequest()).file.content.decode()
    apply(server.admin, WITH_FOOD)

    with fails_with("ABORTED"):
        apply(server.admin, read)
    fresh = server.admin.curation.GetHierarchy(pb.GetHierarchyRequest()).file.content.decode()
    assert not apply(server.admin, fresh).removed


def test_two_admins_cannot_overwrite_each_other_unknowingly(server, ward):
    other = server.user("bob", "admin")
    read = other.curation.GetHierarchy(pb.GetHierarchyRequest())
    version = apply(server.admin, WITH_FOOD).version

    for base in (None, read.version):
        with fails_with("ABORTED", f"now at version {version}, by root"):
            apply(other, read.file.content.decode(), based_on=base)

    assert list(apply(other, read.file.content.decode(), based_on=version).removed) == ["food"]


@pytest.fixture
def paused(monkeypatch):
    """Holds a change after its first batch is written: `reached` tells so, and `go` frees it."""
    gate, update = SimpleNamespace(reached=Event(), go=Event()), next_filings.add_filings

    def update_and_wait(*given):
        update(*given)
        gate.reached.set()
        gate.go.wait(60)

    monkeypatch.setattr(next_filings, "add_filings", update_and_wait)
    yield gate
    gate.go.set()


def begin(server, paused):
    request = pb.ApplyHierarchyRequest(file={"content": WITH_FOOD.encode()})
    call = server.admin.curation.ApplyHierarchy.future(request)
    assert paused.reached.wait(60)
    return call


def stage(server):
    return server.admin.curation.GetRefiling(pb.GetRefilingRequest()).stage


def test_a_change_is_seen_and_cancelled_while_reads_go_on(
    server, library, ward, paused, monkeypatch
):
    def press_ctrl_c(label):
        raise KeyboardInterrupt(label)

    def go_on_when_cancelled():
        with library.engine.connect() as connection:
            eventually(lambda: job_ids(connection, CANCELLING))
        paused.go.set()

    shots = filed(server.admin, ward.id)
    before = stored(library)
    change = begin(server, paused)

    assert (stage(server), filed(server.admin, ward.id)) == ("filing", shots)
    assert apply(server.admin, WITH_FOOD, dry_run=True).refiled_shots == 1
    with fails_with("ABORTED", "another change"):
        apply(server.admin, RENAMED)
    monkeypatch.setattr(command, "progress_bar", press_ctrl_c)
    Thread(target=go_on_when_cancelled, daemon=True).start()
    with pytest.raises(KeyboardInterrupt, match="Filing shots"):
        command.watched(server.admin, change, dry_run=False)

    assert (stored(library), filed(server.admin, ward.id), stage(server)) == (before, shots, "")
    with fails_with("FAILED_PRECONDITION", "no change"):
        server.admin.curation.CancelRefiling(pb.CancelRefilingRequest())


def filing_versions(library):
    with library.engine.connect() as connection:
        return set(connection.scalars(select(filings.c.hierarchy_version)))


def test_pins_new_videos_and_deletions_go_on_during_a_change_and_are_kept(
    server, library, ward, student, paused
):
    for name in ("gone", "untouched"):
        add_filed(library, name, ["sport"] * 2)
    change = begin(server, paused)

    pin_first_shot(server, "medicine/surgery")
    add_filed(library, "new", ["sport"] * 3)
    server.admin.curation.DeleteVideo(pb.DeleteVideoRequest(video="gone"))
    assert filed(student, ward.id) == {2: "medicine/scan", 3: "unsorted"}
    assert len(filing_versions(library)) == 2
    paused.go.set()

    assert {change.result().version} == filing_versions(library)
    assert filed(student, ward.id) == {2: "medicine/scan", 3: "food"}
    shots = {v.name: len(filed(server.admin, v.video_id)) for v in server.admin.videos()}
    assert shots == {"new": 3, "untouched": 2, "ward.mp4": 4}


def test_a_concept_that_is_pinned_during_its_removal_stays(server, library, ward, paused):
    request = pb.ApplyHierarchyRequest(file={"content": without("sport").encode()})
    before, change = filing_versions(library), server.admin.curation.ApplyHierarchy.future(request)
    assert paused.reached.wait(60)
    pin_first_shot(server, "sport")
    paused.go.set()

    with fails_with("FAILED_PRECONDITION", '"sport" cannot go while pins name it'):
        change.result()
    assert (filing_versions(library), filed(server.admin, ward.id)[0]) == (before, "sport")


def test_a_change_is_listed_and_cancelled_as_a_job(server, library, ward, paused):
    jobs, before = server.admin.jobs, stored(library)
    change = begin(server, paused)

    [job] = jobs_of(library, "hierarchy")
    assert (job.name, job.state) == ("the hierarchy", "running")
    assert jobs.CancelJob(CancelJobRequest(job_id=job.id)).cancelled == 1
    paused.go.set()

    assert (change.code().name, stored(library)) == ("ABORTED", before)
    with fails_with("FAILED_PRECONDITION", "ask for the change again"):
        jobs.RetryJob(RetryJobRequest(job_id=job.id))
    for dry_run in (True, False):
        apply(server.admin, WITH_FOOD, dry_run=dry_run)
    assert [job.state for job in jobs_of(library, "hierarchy", "dry_run")] == ["cancelled", "done"]


def test_workers_leave_a_change_to_its_server(server, library, ward, paused, tmp_path, monkeypatch):
    change, looks = begin(server, paused), []
    monkeypatch.setattr(Worker, "_discard_cancelled_uploads", lambda _: looks.append(1))
    queue_files(library, tmp_path / "missing.mp4")
    with Worker(library, sandbox=InProcess()):
        eventually(lambda: looks and jobs_of(library)[-1].has_ended)
        assert stage(server) == "filing"
    paused.go.set()

    assert list(change.result().added) == ["food"]


def test_a_change_that_is_being_indexed_cannot_be_cancelled(server, library, ward, monkeypatch):
    def try_to_cancel(*given):
        assert stage(server) == "indexing"
        with fails_with("FAILED_PRECONDITION", "too late"):
            server.admin.curation.CancelRefiling(pb.CancelRefilingRequest())
        tried.append(True)
        return prepare(*given)

    prepare, tried = Draft.add, []
    monkeypatch.setattr(Draft, "add", try_to_cancel)

    assert (list(apply(server.admin, WITH_FOOD).added), tried) == (["food"], [True])


def test_the_change_of_a_dead_server_fails_and_blocks_no_other(server, library, ward):
    with pytest.raises(SystemExit), attended_job(library.engine, "hierarchy", "the hierarchy"):
        raise SystemExit

    eventually(lambda: stage(server) == "")
    [job] = jobs_of(library, "hierarchy")
    assert (job.state, job.detail) == ("failed", "it was interrupted, and nothing was changed")
    assert server.admin.jobs.RetryJob(RetryJobRequest(all=True)).queued == 0
    assert list(apply(server.admin, WITH_FOOD).added) == ["food"]


def test_a_change_outlasts_its_call(server, library, ward, paused):
    begin(server, paused).cancel()
    paused.go.set()

    with next_filings.next_hierarchy(library.engine):  # waits for the change
        pass
    assert filed(server.admin, ward.id)[3] == "food"


def test_the_index_of_a_change_that_fails_is_never_published(library, server, ward, monkeypatch):
    monkeypatch.setattr(Actor, "record", lambda *_, **__: 1 / 0)  # the last step
    monkeypatch.setattr("indexer.merge_policy.SHOTS.few_unsaved", 0)
    library.live.index.rebuild_soon()
    library.live.index.wait()
    [before] = (library.settings.data / "index").glob("*/")
    request = pb.ApplyHierarchyRequest(file={"content": f"{HIERARCHY}  fire: flames".encode()})

    with fails_with("INTERNAL"):
        server.admin.curation.ApplyHierarchy(request)

    library.live.index.wait()
    assert list((library.settings.data / "index").glob("*/")) == [before]

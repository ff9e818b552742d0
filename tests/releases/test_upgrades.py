"""What each release stored opens whole, and nothing that it had closed opens. See record.py."""

import hashlib
import json
import re
import tarfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from sqlalchemy import select

from catalog.schema.words import tracks
from catalog.settings import Settings
from migrations.upgrade import current_schema, known_schemas
from ops.backup.restoring import restore
from ops.postgres.connection import open_database
from ops.postgres.embedded import CLUSTER
from ops.postgres.programs import hand_over
from service.library import Library
from service.store.passages import stale_videos
from service.use_cases.curating.rounding import check_rounding
from shotbase import Client
from shotbase.v1.admin_pb2 import GetPolicyRequest
from shotbase.v1.curation_pb2 import ApplyHierarchyRequest, GetHierarchyRequest
from tests.releases.record import PASSWORD, POLICY, inventory, survey
from tests.support.databases import external_url, scratch_database
from tests.support.jobs import work_off
from tests.support.servers import Server, fails_with

HERE = Path(__file__).parent
RELEASES = sorted(path.parent for path in HERE.glob("*/recorded.json"))
RELEASED_REVISIONS = {
    "0001_library.py": "386eacec2fa6a1f7",
    "0002_jobs.py": "d692fab73c67d4db",
    "0002_procrastinate.sql": "dbb6de98566615a8",
}


def unpack_data_folder(release, settings):
    with tarfile.open(release / "data.tar.xz") as archive:
        archive.extractall(settings.data.parent, filter="tar")
    cluster = settings.data / CLUSTER
    for path in (cluster, *cluster.rglob("*")):
        hand_over(path)


def restore_backup(release, settings):
    restore(settings, release / "backup.zip", resume=True)


def as_far_as(recorded, found):
    """What was found, less the fields that its messages have gained since."""
    if isinstance(recorded, list) and len(recorded) == len(found):
        return [as_far_as(*pair) for pair in zip(recorded, found, strict=True)]
    if isinstance(recorded, dict):
        return {key: as_far_as(recorded[key], found[key]) for key in recorded if key in found}
    return found


def without_range(fields):
    """An upgrade may move a range to the edges of shots, and so change a rule's text and id."""
    moved = ("start", "end", "text", "rule_id")
    kept = {name: value for name, value in fields.items() if name not in moved}
    return {name: without_range(v) if isinstance(v, dict) else v for name, v in kept.items()}


def levels(view):
    return {shot["shot_id"]: shot["level"] for shot in view["shots"]}


def refile(admin):
    """Any change of the hierarchy labels every shot again, from detectors and pins."""
    file = admin.curation.GetHierarchy(GetHierarchyRequest()).file
    file.content = file.content.replace(b"\ntags:\n", b"\ntags:\n  logo: a company logo\n")
    assert admin.curation.ApplyHierarchy(ApplyHierarchyRequest(file=file)).added == ["logo"]


@pytest.mark.parametrize("bring", [unpack_data_folder, restore_backup])
@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_library_of_a_release_is_whole_and_no_more_open(release, bring, encoder, tmp_path):
    recorded = json.loads((release / "recorded.json").read_text())
    usual = Settings.from_environment()
    settings = replace(usual, data=tmp_path / "data", speech=False, slides=False)
    bring(release, settings)

    with (
        open_database(settings) as engine,
        closing(Library(engine, settings, encoder)) as library,
        Server(library) as server,
    ):
        server.tokens = recorded["secrets"]
        held = inventory(server.admin)
        del held["audit"][len(recorded["inventory"]["audit"]) :]
        for kind in ("rules", "pins"):  # the views show that they cover what they did
            recorded["inventory"][kind] = list(map(without_range, recorded["inventory"][kind]))
        assert as_far_as(recorded["inventory"], held) == recorded["inventory"]
        for user, view in recorded["views"].items():
            found = survey(server.user(user))
            assert as_far_as(view, found) == view, user
            for part in ("transcripts", "spans played"):
                assert found[part].keys() == view[part].keys(), user
        with Client(server.address) as client:
            client.login("ann", PASSWORD)
            assert levels(survey(client)) == levels(recorded["views"]["ann"])

        if release.name == "0.1.0":
            with fails_with("FAILED_PRECONDITION", "seems to date from Shotbase 0.1.0"):
                server.apply(re.sub(r".*deleted\.mp4.*\n", "", POLICY))
            server.apply(server.admin.admin.GetPolicy(GetPolicyRequest()).text)

        assert not check_rounding(engine, library.models, seconds=600)
        server.admin.upload(release / "deleted.mp4")
        work_off(library)
        refile(server.admin)
        assert "deleted.mp4" in [video.name for video in server.admin.videos()]
        for user in recorded["views"].keys() - {"root"}:
            assert levels(survey(server.user(user))) == levels(recorded["views"][user]), user


def test_a_restore_ends_at_the_newest_schema_with_its_passages_due(postgres, tmp_path):
    with scratch_database(postgres, template="template0") as engine:
        settings = Settings(tmp_path, tmp_path, external_url(postgres, engine))
        assert restore(settings, RELEASES[0] / "backup.zip").schema == "0002"
        with engine.connect() as connection:
            assert current_schema(connection) == known_schemas()[-1]
            with_words = set(connection.scalars(select(tracks.c.video_id)))
            assert stale_videos(connection).keys() == with_words != set()


@pytest.mark.parametrize(("name", "digest"), RELEASED_REVISIONS.items())
def test_a_released_revision_is_never_edited(name, digest):
    """Libraries have run it as it was. A change of schema needs a new revision."""
    content = (HERE.parents[1] / "migrations" / "versions" / name).read_bytes()

    assert hashlib.sha256(content).hexdigest()[:16] == digest

import csv
import json
from contextlib import suppress
from io import BytesIO
from zipfile import ZipFile

from acl.tokens import issue_token
from catalog.vocabulary import Level
from tests.service.leaks.checks.media import frame_in, frames_in, open_frames
from tests.support.access_cases import COLLECTIONS
from tests.support.leaks import checks
from tests.support.wire import Refusal, bearer, outcome


@checks("page.file", costly=True, public=True)
def the_page_is_the_same_for_everyone(probe):
    assert probe.fetch("/") == probe.world.wire.fetch({}, "/")


@checks("session.who", public=True)
def a_session_tells_only_its_own_user(probe):
    assert json.loads(probe.fetch("/session"))["user"] == probe.user.name
    assert json.loads(probe.world.wire.fetch({}, "/session"))["user"] == ""


@checks("session.sign_in", "session.sign_out", costly=True, public=True)
def a_token_earns_no_cookie_and_signing_out_ends_it_alone(probe):
    wire = probe.world.wire
    with probe.world.library.engine.begin() as connection:
        spare = bearer(issue_token(connection, probe.user.name, None).secret)

    assert "set-cookie" not in wire.http.post("/session", headers=spare).headers
    wire.fetch(spare, "/session", "DELETE")

    assert outcome(wire.over_grpc, spare, "Auth.WhoAmI") == "UNAUTHENTICATED"
    assert outcome(probe.call, "Auth.WhoAmI") == "OK"


@checks("session.leave_for_provider", "session.return_from_provider", costly=True, public=True)
def without_a_provider_no_answer_earns_a_session(probe):
    headers, answer = {**probe.headers, "shotbase-page": "1"}, {"code": "x", "state": "x"}
    for verb in ("POST", "PUT"):
        told = probe.world.wire.http.request(
            verb, "/session/provider", data=answer, headers=headers
        )

        assert (told.json()["code"], dict(told.cookies)) == ("failed_precondition", {})


@checks("upload.video", costly=True)
def only_admins_and_managers_upload(probe):
    told = outcome(probe.world.wire.fetch, probe.headers, "/uploads?name=empty.mp4", "POST")

    assert told == ("INVALID_ARGUMENT" if probe.manages_any else "PERMISSION_DENIED")


@checks("Jobs.StartUpload", "Jobs.ContinueUpload", "Jobs.CancelUpload", "upload.part", varies=True)
def an_unfinished_upload_is_its_senders_alone(probe):
    world, absent = probe.world, "NOT_FOUND" if probe.manages_any else "PERMISSION_DENIED"
    theirs = world.wire.over_grpc(world.root, "Jobs.StartUpload", name="a.mp4", size=9).upload_id

    started = outcome(probe.call, "Jobs.StartUpload", name="empty.mp4")

    assert started == ("INVALID_ARGUMENT" if probe.manages_any else "PERMISSION_DENIED")
    assert outcome(world.wire.fetch, probe.headers, f"/uploads/{theirs}", "PUT") == absent
    for call in ("Jobs.ContinueUpload", "Jobs.CancelUpload"):
        assert outcome(probe.call, call, upload_id=theirs) == absent
    world.wire.over_grpc(world.root, "Jobs.CancelUpload", upload_id=theirs)
    for collection in filter(probe.manages, COLLECTIONS):
        with suppress(Refusal):  # the collection may not exist
            own = probe.call("Jobs.StartUpload", name="a.mp4", size=9, collection=collection)
            assert probe.call("Jobs.ContinueUpload", upload_id=own.upload_id).received == 0
            probe.call("Jobs.CancelUpload", upload_id=own.upload_id)


@checks("media.poster")
def a_poster_is_a_permitted_frame(probe):
    video = probe.any_video()
    jpeg = probe.ask_about(
        video, Level.FIND, lambda v: probe.fetch(f"/media/videos/{v}/poster.jpg")
    )

    assert bool(jpeg) == (probe.level(video) >= Level.PREVIEW)
    if jpeg:
        assert frame_in(probe, video, jpeg) in open_frames(probe, video, Level.PREVIEW)


@checks("download.clip", costly=True)
def a_download_decodes_to_the_permitted_frames(probe):
    video = probe.any_video()
    file = probe.ask_about(
        video, Level.EXPORT, lambda v: probe.fetch(f"/media/videos/{v}/export.mp4")
    )

    assert file is None or frames_in(probe, video, file) == open_frames(probe, video, Level.EXPORT)


@checks("download.basket")
def the_log_of_a_basket_needs_find(probe):
    shot = probe.any_shot()
    if file := probe.ask_about(shot, Level.FIND, lambda s: _basket(probe, "csv", s)):
        assert [row["shot_id"] for row in csv.DictReader(file.decode().splitlines())] == [shot.id]


@checks("download.basket", costly=True)
def the_clips_of_a_basket_need_export(probe):
    video = probe.any_video()
    shot = probe.random.choice(video.shots)
    if file := probe.ask_about(shot, Level.EXPORT, lambda s: _basket(probe, "zip", s)):
        archive = ZipFile(BytesIO(file))
        frames = frames_in(probe, video, archive.read(archive.namelist()[0]))
        assert frames == [f for f in open_frames(probe, video, Level.EXPORT) if f in shot.frames]


def _basket(probe, kind, shot_id):
    form = {"shot": shot_id, "thread": "time", "picked": ""}
    response = probe.world.wire.http.post(f"/media/basket.{kind}", data=form, headers=probe.headers)
    if response.is_error:
        raise Refusal(response.json()["code"].upper(), response.json()["message"])
    return response.content

import csv
import tracemalloc

import pytest

from acl.audit import AuditFilter, read_entries
from catalog.ids import format_id
from tests.support.jobs import work_off
from tests.support.numbered_video import play
from tests.support.planted_videos import FRAMES, footage, id_of


@pytest.fixture
def admin(server):
    return server.http("root", "admin")


def test_malformed_and_misspelt_json_is_an_invalid_argument(admin):
    bodies = [
        b"",
        b"{",
        b"[]",
        b"null",
        b'{"text": "\xff"}',
        b'{"text": "\\ud800"}',
        b'{"k": -1}',
        b'{"k": "many"}',
        b'{"k": 1, "k": 2}',
        b'{"concpet": "nature"}',
        b'{"then":' * 5000,
    ]
    json = {"content-type": "application/json"}

    told = [admin.post("/shotbase.v1.Library/Search", content=b, headers=json) for b in bodies]

    assert [(r.status_code, r.json()["code"]) for r in told] == [(400, "invalid_argument")] * 11
    assert "concpet" in told[-2].json()["message"]


def test_a_reply_spells_out_what_is_empty(admin):
    reply = admin.post("/shotbase.v1.Library/ListVideos", json={})

    assert reply.json() == {"videos": [], "nextPageToken": "", "total": 0}


def test_a_download_holds_the_clip_and_leaves_no_file_behind(admin, library, video):
    response = admin.get(f"/media/videos/{video.id}/export.mp4?start=1")
    admin.get("/session")  # on the same connection, so the download has been closed

    assert play(response.content).numbers == list(range(10, FRAMES))
    assert response.headers["content-disposition"].startswith("attachment")
    assert response.headers["cache-control"] == "no-store"
    assert not list(library.settings.data.glob(".partial-*"))


def test_a_basket_keeps_its_order_and_text_stays_text(admin, video):
    second, first = (shot.id for shot in video.shots)
    form = {"shot": [first, second], "thread": ["time", "@x"], "picked": ["", ""], "topic": "149"}

    log = csv.DictReader(admin.post("/media/basket.csv", data=form).text.splitlines())
    run = admin.post("/media/basket.trec", data=form).text

    assert [(row["shot_id"], row["video"], row["thread"]) for row in log] == [
        (first, "'=1+1.mp4", "time"),
        (second, "'=1+1.mp4", "'@x"),
    ]
    assert run == f"149 Q0 {first} 1 2 shotbase\n149 Q0 {second} 2 1 shotbase\n"


def test_a_bad_basket_is_refused_with_its_cause(admin, video):
    pick = {"shot": video.shots[0].id, "thread": "time", "picked": ""}
    cases = [
        ("trec", {**pick, "topic": "two words"}, "one word"),
        ("trec", {name: [value] * 2 for name, value in pick.items()}, "each shot once"),
        ("xls", pick, "zip, otio, csv, trec"),
        ("csv", {}, "1 to 100,000"),
        ("csv", {**pick, "thread": []}, "every pick"),
        ("zip", {name: [value] * 5001 for name, value in pick.items()}, "1 to 5,000 shots"),
    ]
    for kind, form, cause in cases:
        assert cause in admin.post(f"/media/basket.{kind}", data=form).json()["message"]


def test_an_upload_is_kept_whole_and_queued(admin, library):
    job = admin.post("/uploads", params={"name": "../é b.mp4"}, content=footage(0)).json()

    assert (job["name"], job["state"]) == ("é b.mp4", "queued")
    assert job["videoId"] == format_id(id_of(footage(0)))
    [kept] = library.settings.data.glob("uploads/*/*")
    assert kept.read_bytes() == footage(0)


def test_an_upload_is_held_if_asked_and_a_misspelt_hold_is_refused(admin, library):
    def send(**params):
        return admin.post("/uploads", params={"name": "b.mp4", **params}, content=footage(0))

    assert [send(hold="yes").status_code, send(held="true").status_code] == [400, 400]
    send(hold="true")
    work_off(library)

    [video] = admin.post("/shotbase.v1.Library/ListVideos", json={}).json()["videos"]
    assert video["state"] == "held"


def test_a_visitor_s_refusals_add_one_entry(visitor, library):
    for number in range(20):
        assert visitor.get(f"/media/shots/{number}.jpg").status_code == 401

    library.audit.flush()
    with library.engine.connect() as connection:
        assert len(read_entries(connection, AuditFilter(action="refused"), 100)) == 1


def test_a_refused_upload_is_not_held_in_memory(visitor):
    megabytes = [bytes(1 << 20)] * 64
    tracemalloc.start()
    try:
        response = visitor.post(
            "/uploads", content=iter(megabytes), headers={"content-length": str(64 << 20)}
        )
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()

    assert response.status_code == 401
    assert peak < 32 << 20

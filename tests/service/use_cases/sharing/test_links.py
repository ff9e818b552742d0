import json
import logging
import re
from datetime import UTC, datetime, timedelta
from urllib.parse import urljoin

import pytest
from sqlalchemy import func, select, update

from acl.login import MAX_FOR_NAME_AT_ADDRESS
from acl.revocation import suspend_everyones
from acl.tokens import resume_tokens
from acl.users import set_disabled
from catalog.schema.access import audit_log, users
from catalog.schema.sharing import share_links
from service.store.transactions import changing_content
from service.store.videos import update_video
from tests.service.use_cases.sharing.conftest import POLICY
from tests.support.numbered_video import play
from tests.support.wire import Refusal, bearer, outcome

PASSWORD = "open sesame"


def make(call, **fields):
    made = call("Links.CreateLink", **fields)
    return made.link.link_id, made.path.removeprefix("/watch#")


def opened(wire, secret, password=""):
    return wire.over_http({}, "Links.OpenLink", secret=secret, password=password)


def refusal(ask, *arguments):
    with pytest.raises(Refusal) as refused:
        ask(*arguments)
    return refused.value.args


def segments(wire, held, lecture):
    playlist = f"/media/videos/{lecture.id}/playlist.m3u8"
    lines = wire.fetch(held, playlist).decode().splitlines()
    return [urljoin(playlist, line) for line in lines if not line.startswith("#")]


def test_a_link_plays_its_frames_under_the_makers_name_and_keeps_its_secrets(
    server, wire, calls, lecture, caplog
):
    caplog.set_level(logging.DEBUG, logger="service")
    clip = {"video": lecture.id, "start": 1.5, "end": 6.5}
    link_id, secret = make(calls["pia"], clip=clip, title="For Kim", password=PASSWORD)
    assert [field.name for field, _ in opened(wire, secret).ListFields()] == ["needs_password"]
    assert outcome(opened, wire, secret, "a guess") == "PERMISSION_DENIED"
    poster = f"/media/videos/{lecture.id}/poster.jpg"
    for forged in (secret, f"{secret}.", f"{secret}.{'0' * 64}"):
        assert outcome(wire.fetch, {"authorization": f"Link {forged}"}, poster) == "UNAUTHENTICATED"

    shown = opened(wire, secret, PASSWORD)
    held = {"authorization": shown.authorization}
    stream = b"".join(wire.fetch(held, path) for path in segments(wire, held, lecture))
    captions = wire.fetch(held, f"/media/videos/{lecture.id}/captions.vtt").decode()

    assert play(stream).numbers == list(range(15, 65))
    assert re.findall(r"(?:scalpel|sentence) \d+", captions) == ["scalpel 1", "sentence 2"]
    assert (shown.title, shown.clips[0].video) == ("For Kim", "")
    by_name = {"clip": {"video": lecture.name}}
    assert outcome(wire.over_http, held, "Library.GetPlayback", **by_name) == "NOT_FOUND"
    assert outcome(calls["pia"], "Links.RevokeLink", link_id=secret) == "NOT_FOUND"
    assert outcome(wire.over_http, bearer(secret), "Auth.WhoAmI") == "UNAUTHENTICATED"

    server.library.audit.flush()
    with server.library.engine.connect() as connection:
        entries, rows = (connection.execute(select(t)).all() for t in (audit_log, share_links))
    of_link = {(e.actor, e.action) for e in entries if json.loads(e.detail).get("link") == link_id}
    actions = "link.create link.failed link.open media.segment words.captions refused"
    assert of_link == {("pia", action) for action in actions.split()}
    [viewing] = calls["root"]("Viewings.ListViewings", video=lecture.id).viewings
    assert (viewing.user, viewing.link) == ("pia", link_id)
    kept = f"{entries} {rows} {caplog.text}"
    assert secret not in kept
    assert PASSWORD not in kept


def expire(table):
    def change(server, *_):
        with server.library.engine.begin() as connection:
            connection.execute(update(table).values(expires=func.now()))

    return change


def disable(server, *_):
    with server.library.engine.begin() as connection:
        set_disabled(connection, "lee", True)


def hold(server, _call, _link_id, lecture):
    with changing_content(server.library.engine) as connection:
        update_video(connection, int(lecture.id, 16), held=True)


ENDS = {
    "revoked": lambda _, root, link_id, __: root("Links.RevokeLink", link_id=link_id),
    "expired": expire(share_links),
    "right lost": lambda server, *_: server.apply(POLICY.replace("shares: yes", "")),
    "view lost": lambda server, *_: server.apply(POLICY + "  - {deny: all, users: [lee]}"),
    "maker disabled": disable,
    "maker expired": expire(users),
    "password reset": lambda _, root, *__: root("Admin.SetPassword", name="lee"),
    "maker removed": lambda _, root, *__: root("Admin.RemoveUser", name="lee"),
    "video held": hold,
    "video deleted": lambda _, root, __, lecture: root("Curation.DeleteVideo", video=lecture.id),
}


@pytest.mark.parametrize("end", ENDS)
def test_a_dead_link_stops_at_once_and_looks_like_one_that_never_was(
    server, wire, calls, lecture, end
):
    link_id, secret = make(calls["lee"], clip={"video": lecture.id, "end": 1})
    held = {"authorization": opened(wire, secret).authorization}
    [segment] = segments(wire, held, lecture)

    ENDS[end](server, calls["root"], link_id, lecture)

    assert refusal(opened, wire, secret) == refusal(opened, wire, "sl_never")
    never = {"authorization": "Link sl_never"}
    assert refusal(wire.fetch, held, segment) == refusal(wire.fetch, never, segment)


def test_a_link_outlasts_a_misused_account_only_if_someone_resumes_it(server, wire, calls, lecture):
    root = calls["root"]
    (link_id, secret), (_, second) = (
        make(calls["lee"], clip={"video": lecture.id}) for _ in range(2)
    )
    _, others = make(calls["pia"], clip={"video": lecture.id})
    for disabled in (True, False):
        root("Admin.SetDisabled", name="lee", disabled=disabled)

    def live():
        return [outcome(opened, wire, one) == "OK" for one in (secret, second, others)]

    assert live() == [False, False, True]
    listed = root("Links.ListLinks").links
    assert [(one.suspended, one.resumable) for one in listed] == [(0, 0), (1, 1), (1, 1)]
    assert outcome(root, "Links.ResumeLinks") == "NOT_FOUND"
    with server.library.engine.begin() as connection:
        suspend_everyones(connection)
        resume_tokens(connection, None)
    assert root("Links.ResumeLinks", all=True).count == 1
    assert live() == [False, False, True]
    root("Links.ResumeLinks", link_id=link_id)
    assert live() == [True, False, True]


def test_an_admins_link_obeys_every_deny_unless_it_is_unrestricted(server, wire, calls, lecture):
    def shown(secret):
        return [(span.start, span.end) for span in opened(wire, secret).clips[0].spans]

    root, clip = calls["root"], {"video": lecture.id, "end": 8}
    _, usual = make(root, clip=clip)
    _, whole = make(root, clip=clip, unrestricted=True)
    server.apply(POLICY + f"  - {{deny: {{video: '{lecture.id}', start: 7}}, users: [sam]}}")

    assert (shown(usual), shown(whole)) == ([(0, 2), (4, 7)], [(0, 8)])
    assert [link.unrestricted for link in root("Links.ListLinks").links] == [True, False]
    with pytest.raises(Refusal, match="--unrestricted"):
        make(root, clip={"video": lecture.id, "start": 2, "end": 4})
    assert outcome(make, calls["lee"], clip=clip, unrestricted=True) == "PERMISSION_DENIED"


def test_a_link_follows_its_playlist_and_its_makers_view(server, wire, calls, lecture):
    def shown():
        return [(c.note, c.start, c.end) for c in opened(wire, secret).clips]

    clips = [
        {"clip": {"video": lecture.id, "start": n, "end": n + 1}, "note": f"{n}"} for n in (8, 3)
    ]
    made = calls["lee"]("Playlists.CreatePlaylist", title="Week", roles=["lecturer"], clips=clips)
    _, secret = make(calls["lee"], playlist="Week")
    assert shown() == [("8", 8, 9), ("3", 3, 4)]
    for other in ("pia", "root"):  # its owner could then show anything that they may play
        assert (
            outcome(make, calls[other], playlist=made.playlist.playlist_id) == "PERMISSION_DENIED"
        )

    change = {"clip_id": made.playlist.clips[0].clip_id, "end": 8.5}
    calls["lee"]("Playlists.EditPlaylist", playlist="Week", change=[change])
    server.apply(POLICY + "  - {deny: {concept: medicine}, users: [lee], level: play}")
    assert shown() == [("8", 8, 8.5)]
    assert len(calls["root"]("Links.ListLinks", video=lecture.id).links) == 1

    calls["lee"]("Playlists.DeletePlaylist", playlist="Week")
    assert outcome(shown) == "NOT_FOUND"


@pytest.mark.parametrize(("maker", "bound"), [("lee", "lee"), ("root", "sam")])
@pytest.mark.parametrize("rule", ["deny: {%s}", "mask: {%s}, what: [sound]"])
def test_a_link_tells_a_note_only_with_all_of_its_clip(
    server, wire, calls, lecture, maker, bound, rule
):
    clips = [
        {"clip": {"video": lecture.id, "start": n, "end": n + 1}, "note": f"{n}"} for n in (8, 0)
    ]
    calls[maker]("Playlists.CreatePlaylist", title="Week", clips=clips)
    _, secret = make(calls[maker], playlist="Week")
    closing = rule % f"video: '{lecture.id}', start: 8.5"
    server.apply(POLICY + f"  - {{{closing}, users: [{bound}]}}")

    assert [clip.note for clip in opened(wire, secret).clips] == ["", "0"]
    own = calls[maker]("Playlists.GetPlaylist", playlist="Week").playlist
    assert [clip.note for clip in own.clips] == ["8", "0"]


def test_wrong_passwords_are_throttled_for_one_link(wire, calls, lecture, monkeypatch):
    checked = "service.use_cases.sharing.showing.verify_password"  # Argon2 is slow on purpose
    monkeypatch.setattr(checked, lambda password, _: password == PASSWORD)
    first, second = (
        make(calls["lee"], clip={"video": lecture.id}, password=PASSWORD)[1] for _ in range(2)
    )

    guesses = ["wrong"] * (MAX_FOR_NAME_AT_ADDRESS - 1)
    passwords = [*guesses, PASSWORD, *guesses, "wrong", PASSWORD]
    told = [outcome(opened, wire, first, password) for password in passwords]

    denied = ["PERMISSION_DENIED"] * len(guesses)
    assert told == [*denied, "OK", *denied, "PERMISSION_DENIED", "RESOURCE_EXHAUSTED"]
    assert opened(wire, second, PASSWORD).clips


def test_makers_list_and_revoke_their_own_links_and_admins_all(server, calls, lecture):
    whole, lee = {"video": lecture.id}, calls["lee"]
    made = [make(calls[name], clip=whole)[0] for name in ("lee", "pia", "lee")]

    first = lee("Links.ListLinks", page_size=1)
    second = lee("Links.ListLinks", page_token=first.next_page_token)
    assert [link.link_id for link in (*first.links, *second.links)] == [made[2], made[0]]
    assert outcome(lee, "Links.RevokeLink", link_id=made[1]) == "NOT_FOUND"
    lee("Links.RevokeLink", link_id=made[0])
    disable(server)
    listed = calls["root"]("Links.ListLinks", page_token="9" * 18).links
    assert [(link.maker, link.suspended) for link in listed] == [("lee", True), ("pia", False)]


def test_bad_links_are_refused_with_their_cause(server, calls, lecture, monkeypatch):
    whole, now = {"clip": {"video": lecture.id}}, datetime.now(UTC)
    for user, fields, cause in [
        ("rex", whole, "shares: yes"),
        ("lee", {}, "needs a clip or a playlist"),
        ("lee", whole | {"expires": now}, "in the future"),
        ("lee", whole | {"expires": now + timedelta(367)}, "within 366 days"),
        ("lee", whole | {"password": "short"}, "8 to 256"),
        ("lee", {"clip": {"video": lecture.id, "start": 99}}, "nothing to show"),
    ]:
        with pytest.raises(Refusal, match=cause):
            make(calls[user], **fields)

    hold(server, None, None, lecture)
    with pytest.raises(Refusal, match="held"):
        make(calls["root"], **whole)
    monkeypatch.setattr("service.use_cases.sharing.links.MAX_LINKS", 0)
    with pytest.raises(Refusal, match="links at most"):
        make(calls["root"], **whole)

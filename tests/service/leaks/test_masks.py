"""Two videos that differ only under a user's masks tell that user the same, by every way in."""

import re
from contextlib import ExitStack, closing
from dataclasses import replace
from io import BytesIO
from urllib.parse import urljoin

import httpx
import numpy as np
import pytest
from PIL import Image

from catalog.settings import Settings
from catalog.vocabulary import Event
from catalog.words import Origin
from service.library import Library
from shotbase.v1.library_pb2 import GetVideoRequest
from shotbase.v1.links_pb2 import CreateLinkRequest, OpenLinkRequest
from shotbase.v1.search_pb2 import SearchRequest
from shotbase.v1.threads_pb2 import GetNeighbourhoodRequest
from shotbase.v1.words_pb2 import GetCaptionsRequest, GetTranscriptRequest
from tests.support.databases import scratch_database
from tests.support.masks import is_covered, store_tracks, work_off_masks
from tests.support.numbered_video import DENIED_PITCH, loudness, marked_sound, play
from tests.support.planted_videos import PlantedShot, PlantedVideo, id_of, plant
from tests.support.servers import Server
from tests.support.videos import write_video
from tests.support.words import store_words

SIZE = (512, 384)  # large enough for a second rendition
FACE, NAME, REGION = (0.5, 0.5, 0.75, 0.75), (0, 0.75, 0.5, 1), (0, 0, 0.25, 0.25)
BOXES = {FACE: range(10, 20), NAME: range(20, 30), REGION: range(30, 40)}  # with their frames
SECRETS = ("okafor", "lindqvist")
POLICY = """
roles: {student: {shares: true}, surgeon: {}}
rules:
  - {allow: all, roles: [student, surgeon], level: export}
  - {mask: {video: case.mp4, start: 1, end: 2}, what: [faces], roles: [student]}
  - {mask: {video: case.mp4, start: 2, end: 3}, what: [text], roles: [student]}
  - {mask: {video: case.mp4, start: 3}, region: [0, 0, 0.25, 0.25], roles: [student]}
  - {mask: {video: case.mp4, start: 1, end: 1.5}, what: [sound], roles: [student]}
"""


def frames_of(twin):
    frames = np.zeros((40, *SIZE[::-1], 3), np.uint8)
    frames[:, :, :, 2] = np.linspace(0, 255, SIZE[0])
    for box, numbers in BOXES.items():
        left, top, right, bottom = np.multiply(box, SIZE * 2).astype(int)
        frames[numbers, top + 8 : bottom - 8, left + 8 : right - 8, twin] = 255
    return frames


class Twin:
    def __init__(self, server, folder, twin, encoder):
        sound = marked_sound(4, [(0, 1), (1.5, 4)] if twin else [(0, 4)], 48_000)
        self.frames, self.secret, self.server = frames_of(twin), SECRETS[twin], server
        lossless = {"qp": "0", "preset": "ultrafast"}  # so the twins are equal outside the boxes
        path = write_video(
            folder / "a.mp4", self.frames, rate=10, sound=sound, sound_rate=48_000, options=lossless
        )
        content = path.read_bytes()
        shots = [
            PlantedShot(id_of(content), s, s + 1.0, "food", Event.OTHER) for s in np.arange(4.0)
        ]
        self.video = PlantedVideo("case.mp4", content, tuple(shots))
        vectors = [encoder.embed_picture(self.frames[shot.keyframe]) for shot in shots]
        plant(server.library, self.video, folder, vectors)
        said = [(0.2, 0.8, "good morning"), (1.1, 1.4, self.secret), (2.1, 2.9, "the suture")]
        shown = [(1.1, 1.9, "agenda"), (2.1, 2.9, self.secret), (3.1, 3.9, f"{self.secret} ward")]
        store_words(server.library, id_of(content), said, Origin.SPEECH)
        store_words(server.library, id_of(content), shown, Origin.SLIDES)
        store_tracks(server.library, self.video.id, faces=[(0, 4, *FACE)], text=[(0, 4, *NAME)])
        server.apply(POLICY)
        self.ann, self.sue = server.user("ann", "student"), server.user("sue", "surgeon")

    def without_ids(self, reply):
        text = repr(reply)
        for place, known in enumerate([self.video, *self.video.shots]):
            text = text.replace(known.id, f"#{place}")
        return text

    def hits(self, client, **query):
        return sorted((hit.start, round(hit.score, 3)) for hit in client.search(k=10, **query))

    def rankings(self, client):
        picture = BytesIO()
        Image.fromarray(frames_of(0)[15]).save(picture, "PNG")
        by_shot = ({"shot": shot.id} for shot in self.video.shots)
        return [self.hits(client, **query) for query in ({"image": picture.getvalue()}, *by_shot)]


@pytest.fixture(scope="module")
def twins(postgres, encoder, tmp_path_factory):
    with ExitStack() as stack:
        both = []
        for twin in (0, 1):
            folder = tmp_path_factory.mktemp("twin")
            settings = replace(Settings.from_environment(), data=folder / "data")
            engine = stack.enter_context(scratch_database(postgres))
            library = stack.enter_context(closing(Library(engine, settings, encoder)))
            both.append(Twin(stack.enter_context(Server(library)), folder, twin, encoder))
        yield both


def streamed(http, master):
    """Each rendition, decoded."""

    def addresses(playlist):
        lines = http.get(playlist).raise_for_status().text.splitlines()
        return [urljoin(playlist, line) for line in lines if not line.startswith("#")]

    return [
        play(b"".join(http.get(part).raise_for_status().content for part in addresses(playlist)))
        for playlist in addresses(master)
    ]


def assert_masked_alike(one, other):
    assert np.array_equal(one.pictures, other.pictures)
    for box, numbers in BOXES.items():
        assert [n for n, p in enumerate(one.pictures) if is_covered(p, box)] == list(numbers)
    assert loudness(other.sound, DENIED_PITCH).max() < 0.01


def test_every_rendition_has_the_same_pixels_though_the_cache_holds_the_unmasked(twins):
    def renditions(twin, user):
        return streamed(twin.server.http(user), f"/media/videos/{twin.video.id}/master.m3u8")

    whole = [renditions(twin, "sue")[-1] for twin in twins]
    assert not np.array_equal(whole[0].pictures, whole[1].pictures)
    assert loudness(whole[1].sound, DENIED_PITCH).max() > 0.4

    first, second = (renditions(twin, "ann") for twin in twins)
    assert len(first) == 2
    for pair in zip(first, second, strict=True):
        assert_masked_alike(*pair)


def test_a_share_link_keeps_its_makers_masks(twins):
    def through_a_link(twin):
        made = twin.ann.links.CreateLink(CreateLinkRequest(clip={"video": twin.video.id}))
        opened = twin.ann.links.OpenLink(OpenLinkRequest(secret=made.path.partition("#")[2]))
        headers, folder = {"authorization": opened.authorization}, f"/media/videos/{twin.video.id}"
        with httpx.Client(base_url=twin.server.url, headers=headers, timeout=60) as holder:
            captions = holder.get(f"{folder}/captions.vtt").raise_for_status().text
            assert ("suture" in captions, twin.secret in captions) == (True, False)
            return streamed(holder, f"{folder}/master.m3u8")[0]

    assert_masked_alike(*map(through_a_link, twins))


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_exports_have_the_same_pixels_and_no_masked_word(twins, tmp_path, suffix):
    paths = [tmp_path / f"{twin.secret}.{suffix}" for twin in twins]
    for twin, path in zip(twins, paths, strict=True):
        twin.ann.export(twin.video.id, path)
        assert b"suture" in path.read_bytes()
        assert twin.secret.encode() not in path.read_bytes()

    assert_masked_alike(*map(play, paths))


def test_thumbnails_hover_frames_and_posters_are_the_same(twins):
    def jpegs(twin, user):
        shots = (f"/media/shots/{shot.id}.jpg" for shot in twin.video.shots[1:])
        paths = [shot + query for shot in shots for query in ("", "?position=0", "?position=1")]
        paths.append(f"/media/videos/{twin.video.id}/poster.jpg")
        return [twin.server.http(user).get(path).raise_for_status().content for path in paths]

    assert not set(jpegs(twins[0], "sue")) & set(jpegs(twins[1], "sue"))
    assert jpegs(twins[0], "ann") == jpegs(twins[1], "ann")
    assert is_covered(np.asarray(Image.open(BytesIO(jpegs(twins[0], "ann")[0]))), FACE)


def test_masked_words_are_neither_read_nor_found_and_the_others_are(twins):
    twin = twins[0]

    def words_found(client, text):
        reply = client.library.Search(SearchRequest(text=text, k=10))
        return set(re.findall("okafor|suture|agenda", repr(reply.matches)))

    transcript = twin.ann.words.GetTranscript(GetTranscriptRequest(video="case.mp4"))
    captions = twin.ann.words.GetCaptions(GetCaptionsRequest(clip={"video": "case.mp4"}))

    lines = sorted(line.text for track in transcript.tracks for line in track.lines)
    assert lines == ["agenda", "the suture"]  # the first line may hold the muted word
    assert "okafor" not in captions.webvtt
    assert "okafor" in words_found(twin.sue, "okafor")
    assert not words_found(twin.ann, "okafor")
    assert words_found(twin.ann, "suture") == {"suture"}
    assert words_found(twin.ann, "agenda") == {"agenda"}
    assert not twin.ann.library.Search(SearchRequest(text='"good morning"')).hits


def test_hits_outlines_and_threads_are_the_same_before_and_after_the_job(twins):
    def told(twin):
        outline = twin.ann.library.GetVideo(GetVideoRequest(video="case.mp4")).outline
        near = twin.ann.threads.GetNeighbourhood(
            GetNeighbourhoodRequest(shot_id=twin.video.shots[2].id)
        )
        by_text = twin.hits(twin.ann, text="a red square")
        return twin.rankings(twin.ann), by_text, twin.without_ids(outline), twin.without_ids(near)

    assert twins[0].rankings(twins[0].sue) != twins[1].rankings(twins[1].sue)
    before = told(twins[0])
    assert before[:3] == told(twins[1])[:3]

    for twin in twins:
        work_off_masks(twin.server.library)

    after = told(twins[0])
    assert after == told(twins[1])
    assert max(score for start, score in before[0][0] if start) == 0
    assert min(score for _, score in after[0][0]) > 0.5  # the rest of each picture is searched


def test_a_clip_search_compares_the_masked_frames(twins, tmp_path):
    clip = write_video(tmp_path / "clip.mp4", frames_of(0)[10:30], rate=10).read_bytes()

    whole, masked = (
        [twin.hits(getattr(twin, user), clip=clip) for twin in twins] for user in ("sue", "ann")
    )

    assert whole[0] != whole[1]
    assert masked[0] == masked[1]

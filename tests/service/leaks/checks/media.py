import json
from io import BytesIO

import numpy as np
from PIL import Image

from catalog.vocabulary import Level
from tests.support.leaks import checks
from tests.support.numbered_video import play
from tests.support.planted_videos import RATE


@checks("Library.GetThumbnail", "media.thumbnail")
def a_thumbnail_is_a_permitted_frame_of_its_shot(probe):
    video = probe.any_video()
    shot, position = probe.random.choice(video.shots), probe.random.choice([None, None, 0, 1])
    level = Level.PREVIEW if position is None else Level.PLAY

    def call(shot_id):
        return probe.call("Library.GetThumbnail", shot_id=shot_id, position=position).jpeg

    def fetch(shot_id):
        query = "" if position is None else f"?position={position}"
        return probe.fetch(f"/media/shots/{shot_id}.jpg{query}")

    if jpeg := probe.ask_about(shot, level, probe.random.choice([call, call, fetch])):
        frame = frame_in(probe, video, jpeg)
        assert frame in shot.frames
        assert frame in open_frames(probe, video, level)


@checks("Library.GetPlayback")
def playback_spans_are_the_permitted_frames(probe):
    video = probe.any_video()
    reply = probe.ask_about(
        video, Level.PLAY, lambda v: probe.call("Library.GetPlayback", clip={"video": v})
    )

    assert reply is None or _frames_of(reply.spans) == open_frames(probe, video, Level.PLAY)


@checks("Library.GetPlayback", costly=True)
def a_skim_plays_only_permitted_frames(probe):
    for video in probe.videos:
        if probe.level(video) >= Level.PLAY:
            clip = {"video": video.id, "skim_level": probe.random.randint(1, 4)}
            frames = _frames_of(probe.call("Library.GetPlayback", clip=clip).spans)
            assert frames
            assert set(frames) <= set(open_frames(probe, video, Level.PLAY))
            outline = probe.call("Library.GetVideo", video=video.id).outline
            listed = [outline.shots[row] for row in outline.skims[clip["skim_level"] - 1].shots]
            assert {shot.level for shot in listed} <= {"play", "export"}
            assert set(frames) <= set(_frames_of(listed))


@checks("media.master_playlist", "media.playlist", "media.segment", costly=True)
def a_stream_decodes_to_the_permitted_frames(probe):
    for video in probe.random.sample(probe.videos, 2):
        master = probe.ask_about(
            video, Level.PLAY, lambda v: probe.fetch(f"/media/videos/{v}/master.m3u8")
        )
        if master is None:
            for path in ("playlist.m3u8", "360p.m3u8", "0/0/0-1000000.ts"):
                probe.ask_about(
                    video, Level.PLAY, lambda v, path=path: probe.fetch(f"/media/videos/{v}/{path}")
                )
            continue
        folder = f"/media/videos/{video.id}/"
        playlist = probe.fetch(folder + probe.random.choice(_addresses(master)))
        stream = b"".join(probe.fetch(folder + address) for address in _addresses(playlist))
        assert frames_in(probe, video, stream) == open_frames(probe, video, Level.PLAY)


@checks("Library.Export", costly=True)
def an_export_decodes_to_the_permitted_frames(probe):
    for video in probe.random.sample(probe.videos, 2):
        if file := _export(probe, video, "mp4"):
            assert frames_in(probe, video, file) == open_frames(probe, video, Level.EXPORT)


@checks("Library.Export")
def an_exported_outline_needs_export(probe):
    video = probe.any_video()
    if file := _export(probe, video, "json"):
        listed = [shot["shot_id"] for shot in json.loads(file)["shots"]]
        assert listed == [shot.id for shot in probe.shots(Level.EXPORT, video)]


def open_frames(probe, video, level):
    """A frame of a dissolve needs both its shots, as do as many after it but for one."""
    levels = {n: own for shot in video.shots for n, own in probe.frame_levels[shot.id].items()}
    frames, guard = [], 0
    for shot in video.shots:
        own = shot.frames
        if levels.get(own.stop, level) < level:
            own = own[: len(own) - shot.blended]
        if levels.get(own.start - 1, level) < level:
            own = own[min(guard, len(shot.frames) - shot.blended - 1) :]
        frames += [frame for frame in own if levels[frame] >= level]
        guard = shot.blended
    return frames


def _export(probe, video, kind):
    chunks = probe.ask_about(
        video, Level.EXPORT, lambda v: probe.call("Library.Export", clip={"video": v}, format=kind)
    )
    return chunks and b"".join(chunk.data for chunk in chunks)


def _addresses(playlist):
    return [line for line in playlist.decode().splitlines() if not line.startswith("#")]


def _frames_of(spans):
    return [frame for s in spans for frame in range(round(s.start * RATE), round(s.end * RATE))]


def frame_in(probe, video, jpeg):
    return probe.numbers([np.asarray(Image.open(BytesIO(jpeg)))])[0] - video.first_number


def frames_in(probe, video, media):
    return [number - video.first_number for number in probe.numbers(play(media).pictures)]

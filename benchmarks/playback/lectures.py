"""A generated lecture of any length, and a server whose library holds a file many times over."""

import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from acl.passwords import generate_password, hash_password
from acl.policy import ADMIN
from acl.tokens import issue_token
from acl.users import add_user
from catalog.arrays import unit_rows
from catalog.errors import Unavailable
from catalog.ids import format_id
from catalog.vocabulary import Span
from indexer.concepts.encoder import DIMENSIONS
from indexer.media.frames import probe
from ops.bench.generated_videos import SHOT_SECONDS, add_generated, certain_labels, generated_video
from ops.bench.scratch_library import scratch_library, settle
from ops.bench.server_process import ServerProcess
from retrieval.media.recording import examine_packed
from service.library import Library
from service.store.files import file_state
from service.store.hierarchy import load_hierarchy
from service.store.sources import Source, save_source
from service.store.videos import load_videos
from service.use_cases.video_files import RECORDING
from shotbase import Client
from shotbase.v1.admin_pb2 import ApplyPolicyRequest

VIEWER = "viewer"
_LOOP_SECONDS = 20
_OPEN = f"roles: [{VIEWER}]\nrules:\n  - {{allow: all, roles: [{VIEWER}], level: export}}\n"
_DENY = "  - {{deny: {{video: '{}', start: {}, end: {}}}, roles: [viewer]}}\n"


class Served(NamedTuple):
    server: ServerProcess
    videos: list[str]  # ids
    token: str  # the viewer's
    password: str


def program(name: str) -> str:
    if found := shutil.which(name) or shutil.which(name, path="/usr/sbin"):
        return found
    raise Unavailable(f"this needs {name} on the PATH")


def ffmpeg(*arguments: str | Path) -> None:
    subprocess.run([program("ffmpeg"), "-v", "error", "-nostdin", "-y", *arguments], check=True)


def lecture(folder: Path, seconds: int) -> Path:
    """1080p at 30 frames and 2 Mbit a second, in groups of 10 s: a slide, and a noisy camera inset.

    A short piece is encoded once and repeated. The files are kept in the folder for the next run.
    """
    path, pictures, sound = (folder / name for name in (f"lecture-{seconds}.mp4", "v.mp4", "a.aac"))
    if not sound.exists():
        folder.mkdir(parents=True, exist_ok=True)
        _slide().save(folder / "slide.png")
        slide = "[0]format=yuv420p,loop=-1:1,setpts=N/30/TB[slide]"
        inset = "testsrc2=640x360:30,noise=alls=6:allf=t[inset];[slide][inset]overlay=1240:680"
        coding = (
            "-r 30 -preset veryfast -b:v 1870k -maxrate 2200k -bufsize 4M -g 300 -sc_threshold 0"
        )
        length = "-t", str(_LOOP_SECONDS)
        ffmpeg(
            "-framerate",
            "30",
            "-i",
            folder / "slide.png",
            "-filter_complex",
            f"{slide};{inset}",
            *length,
            *coding.split(),
            pictures,
        )
        ffmpeg("-f", "lavfi", "-i", "anoisesrc=color=pink:seed=1", *length, "-ac", "2", sound)
    if not path.exists():
        (repeated := folder / "all.aac").write_bytes(
            sound.read_bytes() * (seconds // _LOOP_SECONDS + 1)
        )
        draft = path.with_name("draft.mp4")
        ffmpeg(
            "-stream_loop",
            "-1",
            "-i",
            pictures,
            "-i",
            repeated,
            "-c",
            "copy",
            "-t",
            str(seconds),
            draft,
        )
        draft.replace(path)
    return path


def _slide() -> Image.Image:
    slide, random = Image.new("RGB", (1920, 1080), "white"), Random(0)
    for line in range(18):
        words = ("".join(random.choices("etaoinshrdlu", k=random.randint(2, 9))) for _ in range(10))
        ImageDraw.Draw(slide).text(
            (80, 60 + 54 * line), " ".join(words), "black", ImageFont.load_default(36)
        )
    return slide


@contextmanager
def serving(path: Path, denied: Sequence[Span | None], *, examined: bool) -> Iterator[Served]:
    """The file is a separate video for each of `denied`, so that nothing made of it is shared.

    `examined` leaves the videos as mining does, with the tables of their packets made.
    """
    with scratch_library() as library:
        videos = _add_videos(library, path, len(denied), examined)
        password = generate_password()
        rules = [
            _DENY.format(video, *span) for video, span in zip(videos, denied, strict=True) if span
        ]
        settle(library)
        with ServerProcess(library.settings) as server:
            with Client(
                server.address, token=_enrol(library, "operator", ADMIN, password)
            ) as admin:
                policy = "".join([_OPEN, *rules]).encode()
                admin.admin.ApplyPolicy(ApplyPolicyRequest(content=policy, force=True))
            yield Served(server, videos, _enrol(library, VIEWER, VIEWER, password), password)


def _enrol(library: Library, name: str, role: str, password: str) -> str:
    with library.engine.begin() as connection:
        add_user(connection, name, [role], hash_password(password))
        return issue_token(connection, name, None, "benchmark").secret


def _add_videos(library: Library, path: Path, count: int, examined: bool) -> list[str]:
    with library.engine.connect() as connection:
        hierarchy = load_hierarchy(connection).hierarchy
    facts, ids = probe(path), []
    shots = int((facts.stated_duration or 0) // SHOT_SECONDS)
    labels = certain_labels(hierarchy, np.full(shots, hierarchy.position("unsorted")))
    for number in range(count):
        vectors = unit_rows(np.random.default_rng(number).normal(size=(shots, DIMENSIONS)))
        mined = generated_video(vectors.astype(np.float32))
        own = replace(
            mined.facts, width=facts.width, height=facts.height, has_sound=facts.has_sound
        )
        ids.append(add_generated(library, f"{number}.mp4", replace(mined, facts=own), labels))
        (link := library.settings.data / f"{number}.mp4").symlink_to(path.absolute())
        with library.engine.begin() as connection:
            save_source(connection, Source(link, ids[-1], file_state(link)))
    if examined:
        packed = examine_packed(path, is_damaged=False)
        with library.engine.connect() as connection:
            for video in load_videos(connection).values():
                library.files.recordings.get(video.content_hash, RECORDING, lambda _: packed)
    return [format_id(video_id) for video_id in ids]

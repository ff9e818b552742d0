"""Fresh arguments for each call, drawn from what the viewer can see of the library."""

import re
from base64 import b64encode
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from io import BytesIO
from itertools import count, cycle, product
from pathlib import Path
from random import Random
from typing import NamedTuple, TypeVar

import av
import numpy as np
import yaml
from PIL import Image

from benchmarks.search.excerpts import excerpt
from catalog.hierarchy import UNSORTED, Concept
from catalog.hierarchy_file import default_hierarchy
from shotbase import Client
from shotbase.v1.admin_pb2 import GetPolicyRequest
from shotbase.v1.curation_pb2 import GetHierarchyRequest
from shotbase.v1.types_pb2 import Shot, Video
from shotbase.v1.words_pb2 import GetTranscriptRequest

_VIDEOS = 40  # that subjects are drawn from; as many again of the real ones
_COMMON_WORDS = 40
_SHORTEST_WORD = 4
_PHRASE_WORDS = 3
_PICTURE_WIDTH = 640
_CLIP_SCALE = 0.5
_SUBTITLES = b"1\n00:00:00,000 --> 00:00:01,000\nthe cystic duck\n"
_SHEET_ROWS = 100
_TERMS = 1000  # of a glossary
_OPENINGS = ("", "a view of ", "footage of ", "a video of ", "a shot of ", "a scene with ")

_T = TypeVar("_T")


class File(NamedTuple):
    path: Path

    @property
    def base64(self) -> str:
        return b64encode(self.path.read_bytes()).decode()

    @property
    def size(self) -> int:
        return self.path.stat().st_size

    @property
    def text(self) -> str:
        return self.path.read_text("utf-8")


def subjects(
    viewer: Client, admin: Client, files: Mapping[str, Path], folder: Path
) -> dict[str, Iterator[object]]:
    """The draws of each argument. `files` are the real videos, by name."""
    random = Random(0)

    def some(items: Iterable[_T], most: int | None = None) -> list[_T]:
        listed = list(items)
        return random.sample(listed, len(listed))[:most]

    def shots_of(names: Iterable[str]) -> list[Shot]:
        return some(s for name in names for s in viewer.search(video=name, k=None))

    def saved(suffix: str, contents: Iterable[bytes]) -> Iterator[File]:
        for number, content in enumerate(contents):
            (path := folder / f"{number}{suffix}").write_bytes(content)
            yield File(path)

    listed = viewer.videos()
    videos = some(listed, _VIDEOS)
    shots = shots_of(video.name for video in videos)
    real = shots_of(some((video.name for video in listed if video.name in files), _VIDEOS))
    lines = {video.video_id: _lines(viewer, video.video_id) for video in videos}
    said = [line for of_video in lines.values() for line in of_video]
    words = Counter(word for line in said for word in line if len(word) >= _SHORTEST_WORD)
    filed = {shot.concept for shot in shots} - {UNSORTED}
    concepts = [concept for concept in default_hierarchy().concepts if not concept.is_tag]
    examples = cycle(shots)
    return {
        "number": count(),
        "shot": examples,
        "other": examples,
        "real": cycle(real),
        "spoken": cycle(video for video in lines if lines[video]),
        "channel": cycle(sorted({video.channel for video in videos})),
        "cluster": cycle(sorted({path.partition("/")[0] for path in filed})),
        "concept": cycle(some(concept.path for concept in concepts)),
        "description": cycle(some(_descriptions(c for c in concepts if c.path in filed))),
        "common_word": cycle(some(word for word, _ in words.most_common(_COMMON_WORDS))),
        "rare_word": cycle(some(word for word, times in words.items() if times == 1)),
        "phrase": cycle(
            some(" ".join(line[:_PHRASE_WORDS]) for line in said if len(line) >= _PHRASE_WORDS)
        ),
        "picture": saved(
            ".jpg", (viewer.thumbnail(s.shot_id, _PICTURE_WIDTH) for s in cycle(real))
        ),
        "clip": saved(
            ".mp4",
            (excerpt(files[s.video], s.start, _CLIP_SCALE, sound=False) for s in cycle(real)),
        ),
        "hierarchy": saved(".yaml", _hierarchies(admin)),
        "policy": saved(".policy.yaml", (_policy(admin) for _ in count())),
        "spare": (
            video for video in some(listed) if video.name not in files and video not in videos
        ),
        "subtitles": cycle(saved(".srt", [_SUBTITLES])),
        "glossary": cycle(saved(".txt", ["\n".join(list(words)[:_TERMS]).encode()])),
        "sheet": saved(".csv", (_sheet(some(listed, _SHEET_ROWS), n) for n in count())),
        "huge_picture": cycle(saved(".png", map(_blank_picture, [(8001, 8000)]))),
        "wide_clip": cycle(saved(".wide.mp4", map(_blank_clip, [(8200, 4400)]))),
        "long_file": cycle(saved(".long.mp4", map(bytes, [(30 << 20) + 1]))),
    }


def _lines(viewer: Client, video: str) -> list[list[str]]:
    tracks = viewer.words.GetTranscript(GetTranscriptRequest(video=video)).tracks
    return [re.findall(r"\w+", line.text.lower()) for track in tracks for line in track.lines]


def _descriptions(concepts: Iterable[Concept]) -> Iterator[str]:
    texts = (text for concept in concepts for text in concept.descriptions[:1])
    return map("".join, product(_OPENINGS, texts))


def _hierarchies(admin: Client) -> Iterator[bytes]:
    """The library's, each with one new concept."""
    file = yaml.safe_load(admin.curation.GetHierarchy(GetHierarchyRequest()).file.content)
    for number in count(2):
        file["concepts"]["kites"] = f"{number} kites in the sky"
        yield yaml.safe_dump(file, sort_keys=False, encoding="utf-8")


def _policy(admin: Client) -> bytes:
    return admin.admin.GetPolicy(GetPolicyRequest()).text.encode()


def _sheet(videos: Iterable[Video], number: int) -> bytes:
    return "\n".join(["video,title", *(f"{v.video_id},sheet {number}" for v in videos)]).encode()


def _blank_picture(size: tuple[int, int]) -> bytes:
    Image.new("1", size).save(file := BytesIO(), "PNG")
    return file.getvalue()


def _blank_clip(size: tuple[int, int]) -> bytes:
    with av.open(file := BytesIO(), "w", "mp4") as clip:
        stream = clip.add_stream("libx264", rate=1, options={"preset": "ultrafast"})
        stream.width, stream.height = size
        frame = av.VideoFrame.from_ndarray(np.zeros(size[::-1], np.uint8), "gray")
        clip.mux([*stream.encode(frame), *stream.encode()])
    return file.getvalue()

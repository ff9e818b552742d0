"""Files of what a caller may export: video and sound, or the outline."""

import io
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from catalog.errors import Conflict, InvalidInput, choose
from catalog.ids import format_id
from catalog.vocabulary import Level
from indexer.pins import overlapped
from retrieval.media.export import FORMATS, export
from service.caller import Caller
from service.media import decoding, reel_of, wanted_spans
from service.outline_files import OUTLINE_FORMATS, Outlined
from service.outlines import stored_outline
from service.words.transcripts import captions
from shotbase.v1.library_pb2 import Clip

_KINDS = (*(suffix.removeprefix(".") for suffix in FORMATS), *OUTLINE_FORMATS)


@contextmanager
def exported(caller: Caller, clip: Clip, kind: str) -> Iterator[BinaryIO]:
    kind = choose("format", {kind: kind for kind in _KINDS}, kind)
    if kind in OUTLINE_FORMATS:
        yield io.BytesIO(_outline(caller, clip, kind).encode())
        return
    with tempfile.TemporaryDirectory(prefix="export-", dir=caller.library.settings.data) as folder:
        target = Path(folder, f"export.{kind}")
        _write_video(caller, clip, target)
        with target.open("rb") as file:
            yield file


def _write_video(caller: Caller, clip: Clip, target: Path) -> None:
    video, reel = reel_of(caller, clip, Level.EXPORT)
    track = captions(caller, video, reel, Level.EXPORT)
    with decoding(caller, video) as source:
        export(source, reel, target, caller.stop_if_gone, track)
    if reel_of(caller.anew(), clip, Level.EXPORT)[1].fingerprint() != reel.fingerprint():
        raise Conflict("what you may export of this video changed meanwhile; try again")
    spans = [piece.source for piece in reel.pieces]
    caller.audit("media.export", video=format_id(video.id), format=target.suffix[1:], spans=spans)


def _outline(caller: Caller, clip: Clip, kind: str) -> str:
    scope = caller.scope
    video = scope.video(clip.video)
    shots = scope.contents.shots.subset(scope.contents.rows_of(video))
    wanted = wanted_spans(caller, video, clip, Level.EXPORT)
    chosen = scope.permitted(video, Level.EXPORT)
    chosen = chosen & overlapped(shots.spans(), wanted)
    if not chosen.any():
        raise InvalidInput("there is nothing to show in that range")
    caller.audit("media.export", video=format_id(video.id), format=kind)
    return OUTLINE_FORMATS[kind](Outlined(video.name, stored_outline(caller, video, chosen)))

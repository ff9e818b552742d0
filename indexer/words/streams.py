"""The subtitle streams inside a video's file. Those made of pictures are passed over."""

from collections.abc import Iterator

from av.container import InputContainer
from av.stream import Disposition
from av.subtitles.stream import SubtitleStream
from av.subtitles.subtitle import AssSubtitle

from catalog.storage.locations import Location
from catalog.vocabulary import Progress, ignore_progress
from catalog.words import Line, Origin, Track
from indexer.media.clock import Clock, tick
from indexer.media.container import ignoring_damage, open_container
from indexer.words.lines import plain, tidied
from indexer.words.subtitles import ass_text

_UNSTATED_LENGTH = 4.0  # seconds
_FIELDS_BEFORE_TEXT = 8  # in the ASS events that all of FFmpeg's text decoders give


def read_streams(path: Location, progress: Progress = ignore_progress) -> list[Track]:
    """The default stream first, and forced ones, which hold only a few lines, last."""
    with open_container(path) as container:
        streams = [s for s in container.streams.subtitles if _is_text(s)]
        streams.sort(key=_preference)
        cues: dict[int, list[Line]] = {stream.index: [] for stream in streams}
        if streams:
            with ignoring_damage():  # mining the pictures reports a broken container
                for index, cue in _cues(container, streams, progress):
                    cues[index].append(cue)
        tracks = (
            Track(Origin.INSIDE, str(stream.index), tidied(cues[stream.index]), _language(stream))
            for stream in streams
        )
        return [track for track in tracks if track.lines]


def _cues(
    container: InputContainer, streams: list[SubtitleStream], progress: Progress
) -> Iterator[tuple[int, Line]]:
    clock, by_index = Clock(container), {stream.index: stream for stream in streams}
    for count, packet in enumerate(clock.packets()):
        if count % 1000 == 0:
            progress(min(max(packet.pos or 0, 0) / max(container.size or 0, 1), 1.0))
        stream = by_index.get(packet.stream_index)
        if stream is None or packet.pts is None:
            continue
        start = clock.seconds(packet.pts, stream)
        end = start + ((packet.duration or 0) * tick(stream) or _UNSTATED_LENGTH)
        with ignoring_damage():
            for event in stream.decode(packet):
                if isinstance(event, AssSubtitle):
                    styled = event.ass.decode(errors="replace").split(",", _FIELDS_BEFORE_TEXT)[-1]
                    yield stream.index, Line(start, end, ass_text(styled))


def _is_text(stream: SubtitleStream) -> bool:
    return stream.codec_context is not None and stream.codec_context.codec.text_sub


def _preference(stream: SubtitleStream) -> tuple[bool, bool]:
    flags = stream.disposition
    return bool(flags & Disposition.forced), not flags & Disposition.default


def _language(stream: SubtitleStream) -> str:
    return "" if stream.language in (None, "und") else plain(str(stream.language))[:35]

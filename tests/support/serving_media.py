"""Streams and exports of a file, made as the server makes them but with no library."""

from functools import cache

from catalog.vocabulary import Span
from retrieval.media.encoders import Encoders
from retrieval.media.export import FORMATS, Export, Outlet, SourceReel
from retrieval.media.hls import Rendition
from retrieval.media.proxy import write_proxy
from retrieval.media.recording import Recording, examine_packed

_encoders = cache(Encoders)


def recording_of(source):
    """A path is examined; a `Recording` is taken as it is."""
    if isinstance(source, Recording):
        return source
    return Recording.unpacked(source, examine_packed(source, False))


def with_proxy(path, shots):
    proxy, spans = path.with_suffix(".proxy"), [Span(*shot) for shot in shots]
    write_proxy(examine_packed(path, False), path, spans, proxy, 1 << 30, lambda _: None)
    return Recording.unpacked(path, proxy.read_bytes())


def unstored(_recipe, make):
    return make(lambda: None)


def segments(source, reel, quality=0):
    rendition = Rendition(recording_of(source), reel, quality)
    return [rendition.segment(window, unstored).data for window in rendition.windows()]


def stream(source, reel, quality=0):
    return b"".join(segments(source, reel, quality))


def export_footage(footage, target, captions=None):
    """Of (source, reel) pairs. Returns the steps."""
    recordings = [recording_of(source) for source, _ in footage]
    parts = [SourceReel(lambda r=r: r, p[1]) for r, p in zip(recordings, footage, strict=True)]
    form = FORMATS[target.suffix]
    made = Export(parts, form, _encoders(), lambda: None)
    if not form.can_stream:
        return list(made.write(target, captions))
    steps = list(made.write(outlet := Outlet(), captions))
    target.write_bytes(outlet.take())
    return steps


def export(source, reel, target, captions=None):
    return export_footage([(source, reel)], target, captions)

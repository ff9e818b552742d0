"""An administrator's changes to single videos: pins, release from review, and deletion."""

from catalog.errors import InvalidInput, Refused
from catalog.ids import format_id
from catalog.shots import Pin
from catalog.videos import Video
from catalog.vocabulary import Event, Span
from service.caller import Caller
from service.sources.uploads import discard_upload
from service.store import pins, videos


def add_pin(caller: Caller, video: Video, span: Span, label: Event | str, present: bool) -> int:
    """A label that is not an event is a concept's path. The video is re-filed at once."""
    if not 0 <= span.start < min(span.end, video.facts.duration):
        raise InvalidInput(
            f"the range from {span.start:g} to {span.end:g} s holds nothing of "
            f'"{video.name}", which lasts {video.facts.duration:g} s'
        )
    with caller.library.changing_content() as connection:
        video = videos.lock_video(connection, video.id)
        filer = caller.library.filer(connection)
        known = label if isinstance(label, Event) else filer.stored.hierarchy.position(label)
        pin = Pin(span, known, present)
        pin_id = pins.add_pin(connection, filer.stored, video.id, pin, caller.actor)
        filer.refile(connection, video)
        caller.record(connection, "pin.add", **_described(pins.find_pin(connection, pin_id)))
    return pin_id


def remove_pin(caller: Caller, pin_id: int) -> None:
    with caller.library.changing_content() as connection:
        stored = pins.find_pin(connection, pin_id)
        video = videos.lock_video(connection, stored.video_id)
        pins.delete_pin(connection, pin_id)
        caller.library.filer(connection).refile(connection, video)
        caller.record(connection, "pin.remove", **_described(stored))


def release_video(caller: Caller, video: Video) -> None:
    with caller.library.changing_content() as connection:
        if not videos.lock_video(connection, video.id).held:
            raise Refused(f'"{video.name}" is not held for review')
        videos.update_video(connection, video.id, held=False)
        caller.record(connection, "video.release", video=format_id(video.id), name=video.name)


def delete_video(caller: Caller, video: Video) -> None:
    """Rules that name it stay, and hold again if the same content returns."""
    library = caller.library
    with library.changing_content() as connection:
        videos.lock_video(connection, video.id)
        videos.delete_video(connection, video.id)
        caller.record(connection, "video.delete", video=format_id(video.id), name=video.name)
    library.media.forget(video.content_hash)
    discard_upload(library.settings, video.content_hash)
    library.live.index.rebuild_soon()


def _described(stored: pins.StoredPin) -> dict[str, object]:
    return {
        "pin": stored.id,
        "video": format_id(stored.video_id),
        "name": stored.video_name,
        "span": stored.pin.span,
        "label": stored.concept or stored.pin.label,
        "present": stored.pin.present,
    }

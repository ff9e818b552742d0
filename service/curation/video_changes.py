"""An administrator's changes to single videos: pins, release from review, and deletion."""

from collections.abc import Iterable

from catalog.errors import InvalidInput, Refused
from catalog.hierarchy import Hierarchy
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
        _check_agrees(filer.stored.hierarchy, pin, pins.load_pins(connection, video.id))
        pin_id = pins.add_pin(connection, filer.stored, video.id, pin, caller.actor)
        filer.refile(connection, video)
        caller.record(connection, "pin.add", **_described(pins.find_pin(connection, pin_id)))
    return pin_id


def remove_pin(caller: Caller, pin_id: int) -> None:
    with caller.library.changing_content() as connection:
        stored = pins.find_pin(connection, pin_id)
        videos.lock_known_video(connection, stored.video_id)
        pins.delete_pin(connection, pin_id)
        if video := videos.find_video(connection, stored.video_id):  # else it is absent or deleted
            caller.library.filer(connection).refile(connection, video)
        caller.record(connection, "pin.remove", **_described(stored))


def release_video(caller: Caller, video: Video) -> None:
    with caller.library.changing_content() as connection:
        if not videos.lock_video(connection, video.id).held:
            raise Refused(f'"{video.name}" is not held for review')
        videos.update_video(connection, video.id, held=False)
        caller.record(connection, "video.release", video=format_id(video.id), name=video.name)


def delete_video(caller: Caller, video: Video) -> None:
    """Its pins, its hold and the rules that name it stay, and act again if its content returns."""
    library = caller.library
    with library.changing_content() as connection:
        videos.lock_video(connection, video.id)
        videos.delete_video(connection, video.id)
        caller.record(connection, "video.delete", video=format_id(video.id), name=video.name)
    library.media.forget(video.content_hash)
    discard_upload(library.settings, video.content_hash)
    library.live.index.rebuild_soon()


def _check_agrees(hierarchy: Hierarchy, new: Pin, others: Iterable[pins.StoredPin]) -> None:
    """One of the same label and range is no contradiction: the new pin replaces it."""
    for other in others:
        old = other.pin
        if old.present == new.present or (old.label, old.span) == (new.label, new.span):
            continue
        present, absent = (new.label, old.label) if new.present else (old.label, new.label)
        if isinstance(present, Event) or isinstance(absent, Event):
            is_excluded = present is absent
        else:
            is_excluded = bool(hierarchy.subtree(absent)[present])
        if is_excluded and old.span.start < new.span.end and new.span.start < old.span.end:
            raise Refused(
                f"pin {other.id} says that {other.concept or old.label} is "
                f"{'present' if old.present else 'absent'} from {old.span.start:g} to "
                f"{old.span.end:g} s. Remove it first, or choose a range outside it."
            )


def _described(stored: pins.StoredPin) -> dict[str, object]:
    return {
        "pin": stored.id,
        "video": format_id(stored.video_id),
        "name": stored.video_name,
        "span": stored.pin.span,
        "label": stored.concept or stored.pin.label,
        "present": stored.pin.present,
    }

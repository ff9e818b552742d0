"""shotbase.v1.Editor"""

from itertools import islice

from sqlalchemy import Engine

from catalog.chapters import Chapter
from catalog.words import Edit, Line
from retrieval.scope import Scope
from service.api.caller import Caller
from service.api.handlers.messages import optional
from service.use_cases.actor import Actor
from service.use_cases.curating import chapters, lines, subtitles
from shotbase.v1 import editor_pb2 as pb

_EXAMPLES = 100
_SIDES = ("before", "after")


def edit_lines(caller: Caller, request: pb.EditLinesRequest) -> pb.EditLinesResponse:
    edits = list(map(_edit_of, request.edits))
    lines.edit_lines(*_parts(caller), request.video, request.track, edits)
    return pb.EditLinesResponse()


def replace_term(caller: Caller, request: pb.ReplaceTermRequest) -> pb.ReplaceTermResponse:
    wanted = request.video, request.term, request.replacement
    replaced = lines.replace_term(*_parts(caller), *wanted, is_dry_run=request.dry_run)
    examples = (
        {"video": one.video.name, "track": one.track, "edit": _edit_message(edit)}
        for one in replaced
        for edit in one.edits
    )
    return pb.ReplaceTermResponse(
        places=sum(one.places for one in replaced),
        videos=len({one.video.id for one in replaced}),
        examples=islice(examples, _EXAMPLES),
    )


def remove_track(caller: Caller, request: pb.RemoveTrackRequest) -> pb.RemoveTrackResponse:
    subtitles.remove_track(*_parts(caller), request.video, request.track)
    return pb.RemoveTrackResponse()


def restore_track(caller: Caller, request: pb.RestoreTrackRequest) -> pb.RestoreTrackResponse:
    subtitles.restore_track(*_parts(caller), request.video, request.track)
    return pb.RestoreTrackResponse()


def edit_chapter(caller: Caller, request: pb.EditChapterRequest) -> pb.EditChapterResponse:
    sides = (optional(request, side) for side in _SIDES)
    before, after = (one and Chapter(one.start, one.end, one.title) for one in sides)
    chapters.edit_chapter(*_parts(caller), request.video, before, after)
    return pb.EditChapterResponse()


def reset_chapters(caller: Caller, request: pb.ResetChaptersRequest) -> pb.ResetChaptersResponse:
    chapters.reset_chapters(*_parts(caller), request.video)
    return pb.ResetChaptersResponse()


def _parts(caller: Caller) -> tuple[Engine, Scope, Actor]:
    return caller.library.engine, caller.scope, caller.actor


def _edit_of(message: pb.LineEdit) -> Edit:
    sides = (optional(message, side) for side in _SIDES)
    return Edit(*(one and Line(one.start, one.end, one.text) for one in sides))


def _edit_message(edit: Edit) -> pb.LineEdit:
    before, after = (line._asdict() if line else None for line in edit)
    return pb.LineEdit(before=before, after=after)

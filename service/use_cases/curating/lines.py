"""Correcting the lines of tracks. An editor meets only the lines that they may read."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from sqlalchemy import Connection, Engine

from catalog.errors import Conflict, InvalidInput, PermissionDenied
from catalog.ids import format_id
from catalog.videos import Video
from catalog.vocabulary import Level
from catalog.words import Edit, Line, Track
from indexer.words.edits import with_edits
from indexer.words.lines import LONGEST_LINE, plain
from indexer.words.postings import in_whole_milliseconds
from indexer.words.replacing import Replacement
from indexer.words.terms import terms_of
from retrieval.scope import Scope
from retrieval.words.withholding import WITHHELD, is_readable, judged_lines
from service.store import words as store
from service.store.edited_lines import note_edited
from service.use_cases.actor import Actor
from service.use_cases.curating.closed_words import ClosedWords
from service.use_cases.curating.subtitles import lock_words
from service.use_cases.viewing.transcripts import track_of

MOST_EDITS = 5000  # in one request
_LONGEST_TERM = 100  # characters


class ReplacedIn(NamedTuple):
    video: Video
    track: str
    places: int
    edits: list[Edit]


def edit_lines(
    engine: Engine, scope: Scope, actor: Actor, name: str, key: str, edits: Sequence[Edit]
) -> None:
    """All or none. An edit names its line as it was read, so it undoes nobody else's."""
    video = scope.managed_video(name)
    scope.permitted(video, Level.PREVIEW)
    if not 0 < len(edits) <= MOST_EDITS:
        raise InvalidInput(f"give 1 to {MOST_EDITS:,} edits, not {len(edits):,}")
    if not all(map(any, edits)):
        raise InvalidInput("an edit needs the line before it, the line after it, or both")
    edits = [Edit(before, after and _fit_to_store(video, after)) for before, after in edits]
    with engine.begin() as connection:
        closed = lock_words(connection, scope, actor, video)
        tracks = store.load_tracks(connection, video.id)
        readable = {track.key: _stored_as(scope, video, track) for track in tracks}
        track = track_of([track for track in tracks if readable[track.key]], key)
        due = list(_still_due(edits, readable[key]))
        for _, after in due:
            if after and not is_readable(scope, video, Level.PREVIEW, track.origin, after):
                raise PermissionDenied(
                    f"some of {after.start:g} to {after.end:g} s is withheld from you, "
                    "so you may put no line there"
                )
        if due:
            _save(connection, actor, video, closed, track, due)


def replace_term(
    engine: Engine, scope: Scope, actor: Actor, name: str, term: str, by: str, *, is_dry_run: bool
) -> list[ReplacedIn]:
    """In one video, or in all that the user manages. Each video is changed whole or not at all."""
    videos = [scope.managed_video(name)] if name else scope.managed_videos
    if max(len(term), len(by)) > _LONGEST_TERM:
        raise InvalidInput(f"a term and its replacement have {_LONGEST_TERM} characters at most")
    term, by = (" ".join(plain(text).split()) for text in (term, by))
    if not (stems := [one.stem for one in terms_of(term)]) or not by:
        raise InvalidInput(
            "give a term with a letter or a digit, and the words to put in its place"
        )
    with engine.connect() as connection:
        candidates = store.videos_with(connection, max(stems, key=len))
    replacement, replaced = Replacement(term, by), []
    for video in (video for video in videos if video.id in candidates):
        actor.stop_if_gone()
        with engine.begin() as connection:
            closed = lock_words(connection, scope, actor, video)
            for track in store.load_tracks(connection, video.id):
                lines = list(_stored_as(scope, video, track).values())
                may_join = partial(is_readable, scope, video, Level.PREVIEW, track.origin)
                edits, places = replacement.within(lines, may_join)
                if any(after and len(after.text) > LONGEST_LINE for _, after in edits):
                    raise InvalidInput(
                        f'a line of "{video.name}" would have more than {LONGEST_LINE} characters'
                    )
                if edits:
                    replaced.append(ReplacedIn(video, track.key, places, edits))
                if edits and not is_dry_run:
                    _save(connection, actor, video, closed, track, edits)
    total = sum(one.places for one in replaced)
    actor.audit("words.replace", term=term, by=by, places=total, dry_run=is_dry_run)
    return replaced


def _stored_as(scope: Scope, video: Video, track: Track) -> dict[Line, Line]:
    """The stored lines, by how a transcript shows them: cut to fit the video."""
    judged = zip(judged_lines(scope, video, Level.PREVIEW, track), track.lines, strict=True)
    return {shown: stored for (row, shown), stored in judged if row != WITHHELD}


def _still_due(edits: Sequence[Edit], stored_as: dict[Line, Line]) -> Iterator[Edit]:
    """One that has been made already, as by a request that is sent twice, is passed over."""
    present, met = set(stored_as.values()), set()
    for before, after in edits:
        stored = stored_as.get(before) if before else None
        if stored in met:
            raise InvalidInput("two edits name the same line")
        if stored:
            met.add(stored)
            if stored != after:
                yield Edit(stored, after)
        elif after not in present:
            if before:
                raise Conflict(
                    f"the line at {before.start:g} s is no longer as you read it: "
                    "someone has changed or removed it"
                )
            yield Edit(None, after)


def _fit_to_store(video: Video, line: Line) -> Line:
    """Just as it will be stored, since a rounded time may fall outside a rule."""
    start, end, text = line
    if len(text) > LONGEST_LINE or not (text := plain(text)):
        raise InvalidInput(f"a line has 1 to {LONGEST_LINE} characters")
    if not (0 <= start < video.facts.duration and start + 0.002 <= end < math.inf):
        raise InvalidInput(
            f"a line cannot last from {start:g} to {end:g} s: it starts within the video's "
            f"{video.facts.duration:g} s, and ends after its start"
        )
    return in_whole_milliseconds(Line(start, end, text))


def _save(
    connection: Connection,
    actor: Actor,
    video: Video,
    closed: ClosedWords | None,
    track: Track,
    edits: Sequence[Edit],
) -> None:
    if closed:
        closed.check(track, edits)
    store.rewrite_track(connection, video.id, with_edits(track, edits))
    note_edited(connection, video.id, track, {line for edit in edits for line in edit if line})
    detail = [edit._asdict() for edit in edits]
    actor.record(connection, "words.edit", video=format_id(video.id), track=track.key, edits=detail)

"""Words are withheld by their times. So a manager may not take them out of an admin's deny or
mask: not by moving a line, nor by removing it, nor by writing it again elsewhere.
"""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np
from sqlalchemy import Connection

from acl.policy import Effect, Rule
from catalog.errors import PermissionDenied
from catalog.folding import fold
from catalog.masks import MaskKind
from catalog.spans import overlapped
from catalog.videos import Video
from catalog.vocabulary import Level, Span
from catalog.words import Edit, Kind, Line, Track
from retrieval.scope import Scope
from service.store.edited_lines import load_edited
from service.use_cases.managing import closed_by_admins
from service.use_cases.viewing.transcripts import permitted_tracks, readable_track


class ClosedWords:
    """Of one video. It goes only by what the manager may read, so a refusal confirms no guess."""

    def __init__(self, connection: Connection, scope: Scope, video: Video) -> None:
        self._closed = closed_by_admins(connection, video, Level.EXPORT, with_blends=True)
        self._present = permitted_tracks(connection, scope, video, Level.PREVIEW)
        edited = load_edited(connection, video.id).values()
        self._former = [readable_track(scope, video, Level.PREVIEW, track) for track in edited]

    def check(self, track: Track, edits: Sequence[Edit]) -> None:
        """Each rule apart, since the time of another closes the words to other people."""
        faults = (line for rule in self._closed for line in self._opened(rule, track, edits))
        if fault := min(faults, default=None):
            raise PermissionDenied(
                f"an administrator's rule withholds the words of the line at {fault.start:g} s, "
                "so only an admin may move, repeat or remove them"
            )

    def touches(self, track: Track) -> bool:
        return any(self._withheld(rule, track) for rule in self._closed if _hides(rule))

    def _opened(self, rule: Rule, track: Track, edits: Sequence[Edit]) -> Iterator[Line]:
        touched = [line for edit in edits for line in edit if line]
        withheld = self._withheld(rule, track._replace(lines=touched))
        secret = self._secret(rule)
        for before, after in edits:
            if after in withheld:
                continue
            if before and before in withheld and (after or _hides(rule)):
                yield before
            elif after and _wording(after) in secret:
                yield after

    def _secret(self, rule: Rule) -> set[str]:
        """What is withheld, or was so before it was reworded, and is not also said in the open."""
        withheld = (self._withheld(rule, track) for track in (*self._present, *self._former))
        shown = (set(track.lines) - self._withheld(rule, track) for track in self._present)
        secret, known = ({_wording(x) for some in sets for x in some} for sets in (withheld, shown))
        return secret - known - {""}

    def _withheld(self, rule: Rule, track: Track) -> set[Line]:
        kind = track.origin.kind
        spans: Sequence[Span] = self._closed[rule] if _reaches(rule, kind) else ()
        before, after = kind.margins
        widened = [(start - before, end + after) for start, end, _ in track.lines]
        return set(compress(track.lines, overlapped(np.reshape(widened, (-1, 2)), spans)))


def _hides(rule: Rule) -> bool:
    """Else it only keeps words that may be read from being played or exported."""
    return rule.effect is not Effect.DENY or rule.level <= Level.PREVIEW


def _reaches(rule: Rule, kind: Kind) -> bool:
    if rule.effect is Effect.DENY:
        return True
    if kind is Kind.SLIDE:
        return MaskKind.TEXT in rule.what or rule.region is not None
    return MaskKind.SOUND in rule.what


def _wording(line: Line) -> str:
    return "".join(filter(str.isalnum, fold(line.text)))

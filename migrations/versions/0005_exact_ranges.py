"""Ranges and pins become exact. The stored ones are moved to the whole shots that they covered."""

import json
import math
from collections import defaultdict
from functools import cache, partial
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_Range = tuple[float, float]
_LONG_AGO = "2000-01-01T00:00:00+00:00"  # not now, for a clock may be set back
_SHOTS = """
    SELECT start, "end" FROM shots JOIN runs ON runs.id = run_id JOIN library USING (model)
    WHERE video_id = :video ORDER BY position
"""
_PINS = "SELECT pins.*, duration FROM pins JOIN videos ON videos.id = video_id"
_SAVE_RULES = "UPDATE policy SET rules = CAST(:rules AS jsonb), version = version + 1"
_MOVE_PIN = """
    UPDATE pins SET start = :start, "end" = :end, opens_start = :first, opens_end = :last
    WHERE id = :id
"""


def upgrade() -> None:
    for name in ("opens_start", "opens_end"):
        comment = "Null unless the pin may open less than its range"
        op.add_column("pins", sa.Column(name, sa.Double(), nullable=True, comment=comment))
    run = op.get_bind().execute
    shots_of = cache(partial(_shots, op.get_bind()))

    rules = run(sa.text("SELECT rules FROM policy")).scalar() or []
    moved = [_moved_rule(rule, shots_of(rule["video"])) for rule in rules]
    if moved != rules:
        unique = [rule for place, rule in enumerate(moved) if rule not in moved[:place]]
        run(sa.text(_SAVE_RULES), {"rules": json.dumps(unique)})

    alike = defaultdict(list)
    for pin in run(sa.text(_PINS)):
        alike[pin.video_id, pin.concept_id, pin.event, pin.present].append(pin)
    for (video, *_), pins in alike.items():
        together = sorted((pin.start, pin.end) for pin in pins)
        for pin in pins:
            touched = _touched(shots_of(video), (pin.start, pin.end))
            start, end = _closed(shots_of(video), (pin.start, pin.end))
            if end == math.inf:  # a pin has an end
                end = max(pin.end, pin.duration, *(shot[1] for shot in touched))
            opened = _extent([shot for shot in touched if _is_covered(shot, together)] or [(0, 0)])
            first, last = (None, None) if opened == (start, end) else opened
            values = {"id": pin.id, "start": start, "end": end, "first": first, "last": last}
            run(sa.text(_MOVE_PIN), values)


def _shots(connection: sa.Connection, video: int | None) -> list[_Range]:
    return [(start, end) for start, end in connection.execute(sa.text(_SHOTS), {"video": video})]


def _moved_rule(rule: dict[str, Any], shots: list[_Range]) -> dict[str, Any]:
    """A deny closed each shot that it touched, and an allow opened only those that it covered."""
    span = rule["start"], math.inf if rule["end"] is None else rule["end"]
    if span == (0, math.inf):
        return rule
    touched = _touched(shots, span)
    if rule["effect"] == "deny":
        start, end = _closed(shots, span)
    elif covered := [shot for shot in touched if _is_covered(shot, [span])]:
        start, end = _extent(covered)
    else:  # it opened nothing
        return rule | {"valid": [None, _LONG_AGO]}
    return rule | {"start": start, "end": None if math.inf in (end, span[1]) else end}


def _closed(shots: list[_Range], span: _Range) -> _Range:
    """The outer shots count as endless: mining them again may add sound that 0.1.0 left out.

    A video that is deleted, or was absent during a change of model, has no shots. All of it closes.
    """
    if not shots:
        return 0, math.inf
    start, end = _extent([*_touched(shots, span), span])
    return 0 if start <= shots[0][0] < end else start, math.inf if start < shots[-1][
        1
    ] <= end else end


def _touched(shots: list[_Range], span: _Range) -> list[_Range]:
    return [(start, end) for start, end in shots if start < span[1] and span[0] < end]


def _is_covered(shot: _Range, spans: list[_Range]) -> bool:
    reached = shot[0]
    for start, end in spans:
        if start <= reached:
            reached = max(reached, end)
    return reached >= shot[1]


def _extent(spans: list[_Range]) -> _Range:
    return min(start for start, _ in spans), max(end for _, end in spans)

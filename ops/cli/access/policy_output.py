"""How a change of policy is printed, with what it opens and closes."""

from collections.abc import Sequence
from datetime import UTC
from typing import TYPE_CHECKING

from acl.times import format_moment
from ops.cli.output import counted, print_message, print_table, printable, say

if TYPE_CHECKING:
    from shotbase.v1.admin_pb2 import Impact, PolicyChange, Rule
    from shotbase.v1.collections_pb2 import MoveEffect

LEVELS = ("find", "preview", "play", "export")


def print_change(change: "PolicyChange", as_json: bool, dry_run: bool = False) -> None:
    if as_json:
        print_message(change)
        return
    for sign, roles, rules in (
        ("-", change.removed_roles, change.removed_rules),
        ("+", change.added_roles, change.added_rules),
    ):
        for role in roles:
            parents = f", which inherits {', '.join(role.inherits)}" if role.inherits else ""
            print(f"{sign} role {role.name}{parents}")
        for rule in rules:
            print(f"{sign} rule {rule_line(rule)}")
    when = "afterwards"
    if change.HasField("takes_effect"):
        when = f"from {format_moment(change.takes_effect.ToDatetime(UTC))}"
    print_impacts(change.impacts, when)
    say("Nothing was changed." if dry_run else f"The policy is at version {change.version}.")


def print_effect(effect: "MoveEffect") -> None:
    for rule in effect.lifted_rules:
        print(f"lifts rule {rule_line(rule)}")
    print_impacts(effect.impacts, "of what moves, afterwards")


def rule_line(rule: "Rule") -> str:
    notes = "; ".join(filter(None, [rule.video_name and f"on {rule.video_name}", rule.caveat]))
    return printable(f"{rule.rule_id}  {rule.text}{notes and f'  # {notes}'}")


def print_impacts(impacts: Sequence["Impact"], when: str = "afterwards") -> None:
    def row(impact: "Impact") -> list[str]:
        parts = (impact.after_seconds, impact.gained_seconds, impact.lost_seconds)
        amounts = (map(_seconds, (getattr(part, level) for part in parts)) for level in LEVELS)
        return [_who(impact), *(f"{after} (+{gained} -{lost})" for after, gained, lost in amounts)]

    if impacts:
        print_table(("who", *LEVELS), map(row, impacts), f"Seconds {when} (+gained -lost)")
    videos = [
        (_who(impact), video.video, _seconds(video.gained_seconds), _seconds(video.lost_seconds))
        for impact in impacts
        for video in impact.videos
    ]
    if videos:
        print_table(
            ("who", "video", "gained", "lost"), videos, "Seconds of each video that changes"
        )
    for impact in impacts:
        if more := impact.video_count - len(impact.videos):
            print(printable(f"For {_who(impact)}, {counted(more, 'more video')} will change."))


def _who(impact: "Impact") -> str:
    return f"user {impact.user}" if impact.user else " + ".join(impact.roles)


def _seconds(seconds: float) -> str:
    return f"{seconds:,.2f}".rstrip("0").rstrip(".")

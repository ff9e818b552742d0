"""How a change of policy is printed, with what it opens and closes."""

from collections.abc import Sequence
from datetime import UTC
from typing import TYPE_CHECKING

from acl.times import format_moment
from ops.cli.output import print_message, print_table, say

if TYPE_CHECKING:
    from shotbase.v1.admin_pb2 import Impact, PolicyChange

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
            print(f"{sign} rule {rule.rule_id}  {rule.text}{rule.caveat and f'  # {rule.caveat}'}")
    when = "afterwards"
    if change.HasField("takes_effect"):
        when = f"from {format_moment(change.takes_effect.ToDatetime(UTC))}"
    print_impacts(change.impacts, when)
    say("Nothing was changed." if dry_run else f"The policy is at version {change.version}.")


def print_impacts(impacts: Sequence["Impact"], when: str = "afterwards") -> None:
    def row(impact: "Impact") -> list[str]:
        who = f"user {impact.user}" if impact.user else " + ".join(impact.roles)
        parts = (impact.after, impact.gained, impact.lost)
        counts = ([getattr(part, level) for part in parts] for level in LEVELS)
        return [who, *(f"{after} (+{gained} -{lost})" for after, gained, lost in counts)]

    if impacts:
        print_table(("who", *LEVELS), map(row, impacts), f"Shots {when} (+gained -lost)")

"""`shotbase acl`"""

from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ops.cli.connection import connect
from ops.cli.output import (
    JsonFlag,
    clock,
    counted,
    print_json,
    print_message,
    print_table,
    printable,
    say,
)
from ops.cli.videos import TimeOption

if TYPE_CHECKING:
    from shotbase.v1 import admin_pb2, types_pb2

app = typer.Typer(help="Write the rules, and see what they do.", no_args_is_help=True)

DryRunFlag = Annotated[bool, typer.Option("--dry-run", help="Only count who would gain and lose.")]

_LEVELS = ("find", "preview", "play", "export")


@app.command()
def apply(
    file: Path,
    dry_run: DryRunFlag = False,
    force: Annotated[bool, typer.Option("--force", help="Overwrite others' changes.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Check a policy file, and replace every role and rule with it."""
    from catalog.yaml_file import read_content
    from shotbase.v1.admin_pb2 import ApplyPolicyRequest

    request = ApplyPolicyRequest(
        content=read_content(file), file_name=printable(file.name), dry_run=dry_run, force=force
    )
    with connect() as client:
        print_change(client.admin.ApplyPolicy(request), as_json, dry_run)


@app.command()
def show(as_json: JsonFlag = False) -> None:
    """Print the policy as a file to edit and apply."""
    from shotbase.v1.admin_pb2 import GetPolicyRequest

    with connect() as client:
        policy = client.admin.GetPolicy(GetPolicyRequest())
    if as_json:
        print_message(policy)
    else:
        typer.echo(policy.text.encode(), nl=False)


@app.command("deny", help="Add a rule that closes shots, whatever else allows them.")
@app.command("allow", help="Add a rule that opens shots.")
def add_rule(
    context: typer.Context,
    everything: Annotated[bool, typer.Option("--all", help="Target every shot.")] = False,
    concept: str | None = None,
    tag: str | None = None,
    event: str | None = None,
    video: Annotated[str | None, typer.Option(help="A name or an id.")] = None,
    start: TimeOption = None,
    end: TimeOption = None,
    role: Annotated[list[str] | None, typer.Option(help="Whom it is for; repeatable.")] = None,
    user: Annotated[list[str] | None, typer.Option(help="Whom it is for; repeatable.")] = None,
    level: Annotated[str | None, typer.Option(help=f"One of {', '.join(_LEVELS)}.")] = None,
    exception: Annotated[list[str] | None, typer.Option("--except", help="On a deny.")] = None,
    unless_role: Annotated[list[str] | None, typer.Option(help="On a deny.")] = None,
    valid_from: Annotated[str | None, typer.Option("--from", help="Such as 2030-06-30.")] = None,
    until: str | None = None,
    name: str | None = None,
    dry_run: DryRunFlag = False,
    as_json: JsonFlag = False,
) -> None:
    from acl.times import parse_moment
    from shotbase.v1.admin_pb2 import AddRuleRequest, Rule, Target

    target = Target(
        all=everything, concept=concept, tag=tag, event=event, video=video, start=start, end=end
    )
    effect: dict[str, Any] = {str(context.command.name): target}
    rule = Rule(
        **effect,
        roles=role,
        users=user,
        level=level,
        exceptions=exception,
        unless_roles=unless_role,
        valid_from=None if valid_from is None else parse_moment(valid_from),
        valid_until=None if until is None else parse_moment(until),
        name=name,
    )
    with connect() as client:
        change = client.admin.AddRule(AddRuleRequest(rule=rule, dry_run=dry_run))
    print_change(change, as_json, dry_run)


@app.command()
def remove(rule: str, dry_run: DryRunFlag = False, as_json: JsonFlag = False) -> None:
    """Remove a rule, by the name or id that `acl show` gives it."""
    from shotbase.v1.admin_pb2 import RemoveRuleRequest

    with connect() as client:
        change = client.admin.RemoveRule(RemoveRuleRequest(rule_id=rule, dry_run=dry_run))
    print_change(change, as_json, dry_run)


@app.command()
def explain(
    shot: Annotated[str, typer.Argument(help="A shot's id.")],
    user: Annotated[str, typer.Option("--as", "--user", metavar="USER")],
    as_json: JsonFlag = False,
) -> None:
    """Say which rule decides a shot for a user."""
    from shotbase.v1.admin_pb2 import ExplainRequest

    with connect() as client:
        found = client.admin.Explain(ExplainRequest(user=user, shot_id=shot))
    if as_json:
        print_message(found)
        return
    verdict = "may not see" if found.level == "none" else f"may {found.level}"
    print(printable(f"{user} {verdict} {_place(found.shot)}: {found.reason}"))
    for match in found.matches:
        print(f"  {match.rule.rule_id}  {match.rule.text}")


@app.command()
def review(limit: Annotated[int, typer.Option(min=1)] = 100, as_json: JsonFlag = False) -> None:
    """List the shots that a deny closes only by doubt. A pin settles each."""
    from shotbase.client import pages
    from shotbase.documents import as_document
    from shotbase.v1.admin_pb2 import ListReviewQueueRequest

    with connect() as client:
        listing = pages(client.admin.ListReviewQueue, ListReviewQueueRequest())
        first = next(listing)
        doubts = list(islice((d for page in chain([first], listing) for d in page.doubts), limit))
    if as_json:
        print_json({"total": first.total, "doubts": list(map(as_document, doubts))})
        return
    print_table(
        ("shot", "where", "filed under", "may show", "rules"),
        (
            (
                d.shot.shot_id,
                _place(d.shot),
                d.shot.concept,
                *map(", ".join, (d.doubted, d.rule_ids)),
            )
            for d in doubts
        ),
    )
    say(f"{len(doubts):,} of {counted(first.total, 'doubtful shot')}")


def print_change(change: "admin_pb2.PolicyChange", as_json: bool, dry_run: bool = False) -> None:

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
            print(f"{sign} rule {rule.rule_id}  {rule.text}")
    if dry_run:
        print_impacts(change.impacts)
    say("Nothing was changed." if dry_run else f"The policy is at version {change.version}.")


def print_impacts(impacts: Iterable["admin_pb2.Impact"]) -> None:
    def row(impact: "admin_pb2.Impact") -> list[str]:
        who = f"user {impact.user}" if impact.user else " + ".join(impact.roles)
        parts = (impact.after, impact.gained, impact.lost)
        counts = ([getattr(part, level) for part in parts] for level in _LEVELS)
        return [who, *(f"{after} (+{gained} -{lost})" for after, gained, lost in counts)]

    print_table(("who", *_LEVELS), map(row, impacts), "Shots afterwards (+gained -lost)")


def _place(shot: "types_pb2.Shot") -> str:
    return f"{shot.video} {clock(shot.start)}-{clock(shot.end)}"

"""`shotbase acl`"""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from ops.cli import masks
from ops.cli.access import reviews
from ops.cli.access.policy_output import LEVELS, print_change
from ops.cli.connection import AsOption, connect
from ops.cli.options import (
    DryRunFlag,
    EndOption,
    EventOption,
    StartOption,
    date_option,
    list_option,
)
from ops.cli.output import JsonFlag, print_message, printable, say

app = typer.Typer(name="acl", help="Write the rules, and see what they do.", no_args_is_help=True)
app.add_typer(reviews.app)

_RuleArgument = Annotated[str, typer.Argument(help="The name or id that `acl show` gives it.")]
_Names = list[str] | None
_LEVEL_HELP = (
    "find, preview, play or export. An allow grants up to it (default: play). "
    "A deny removes it and those above (default: find, so everything)."
)
_NO_GAIN = (
    "This opens no shot that is closed. A deny beats any allow: "
    "to suspend one, use `shotbase acl lift`."
)


@app.command()
def apply(
    file: Annotated[Path, typer.Argument(help="YAML, as `acl show` prints it.")],
    dry_run: DryRunFlag = False,
    force: Annotated[bool, typer.Option("--force", help="Overwrite others' changes.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Replace every role and rule with those of a file, and wait for what its masks need."""
    from catalog.yaml_file import read_content
    from shotbase.v1.admin_pb2 import ApplyPolicyRequest, GetPolicyRequest

    request = ApplyPolicyRequest(
        content=read_content(file), file_name=printable(file.name), dry_run=dry_run, force=force
    )
    with connect() as client:
        print_change(client.admin.ApplyPolicy(request), as_json, dry_run)
        rules = client.admin.GetPolicy(GetPolicyRequest()).rules
    if not dry_run and any(rule.HasField("mask") for rule in rules):
        masks.mine()


@app.command()
def show(as_user: AsOption = "", as_json: JsonFlag = False) -> None:
    """Print the policy as a file to edit and apply."""
    from shotbase.v1.admin_pb2 import GetPolicyRequest

    with connect(as_user) as client:
        policy = client.admin.GetPolicy(GetPolicyRequest())
    if as_json:
        print_message(policy)
    else:
        typer.echo(policy.text.encode(), nl=False)


@app.command("mask", help="Add a rule that covers faces, text, a region or the sound.")
@app.command("deny", help="Add a rule that closes shots, whatever allows them.")
@app.command("allow", help="Add a rule that opens shots, unless one denies them.")
def add_rule(
    context: typer.Context,
    everything: Annotated[bool, typer.Option("--all", help="Target every shot.")] = False,
    concept: Annotated[
        str | None, typer.Option(metavar="PATH", help="Such as medicine/surgery, and all below it.")
    ] = None,
    tag: Annotated[str | None, typer.Option(metavar="NAME", help="Such as blood.")] = None,
    event: EventOption = None,
    collection: Annotated[
        str | None, typer.Option(metavar="PATH", help="Such as Medicine, and all below it.")
    ] = None,
    video: Annotated[str | None, typer.Option(metavar="NAME", help="Or its id.")] = None,
    start: StartOption = None,
    end: EndOption = None,
    roles: Annotated[_Names, list_option("--role", "ROLE", "Whom it is for")] = None,
    users: Annotated[_Names, list_option("--user", "USER", "Whom it is for")] = None,
    level: Annotated[str | None, typer.Option(metavar="NAME", help=_LEVEL_HELP)] = None,
    exceptions: Annotated[
        _Names, list_option("--except", "PATH", "A narrower concept that a deny leaves alone")
    ] = None,
    unless_roles: Annotated[
        _Names, list_option("--unless-role", "ROLE", "A role that a deny leaves alone")
    ] = None,
    what: Annotated[
        _Names, list_option("--what", "KIND", "What a mask covers: faces, text or sound")
    ] = None,
    region: Annotated[
        str, typer.Option(metavar="BOX", help="For a mask: left,top,right,bottom from 0 to 1.")
    ] = "",
    valid_from: Annotated[
        datetime | None, date_option("--from", "When it starts: 2030-06-30 is midnight UTC.")
    ] = None,
    valid_until: Annotated[datetime | None, date_option("--until", "When it ends.")] = None,
    name: Annotated[str | None, typer.Option(metavar="TEXT", help="To call the rule by.")] = None,
    dry_run: DryRunFlag = False,
    as_user: AsOption = "",
    as_json: JsonFlag = False,
) -> None:
    from catalog.masks import Box
    from shotbase.v1.admin_pb2 import AddRuleRequest, Rule, Target

    target = Target(
        all=everything,
        concept=concept,
        tag=tag,
        event=event,
        collection=collection,
        video=video,
        start=start,
        end=end,
    )
    effect: dict[str, Any] = {str(context.command.name): target}
    rule = Rule(
        **effect,
        roles=roles,
        users=users,
        level=level,
        exceptions=exceptions,
        unless_roles=unless_roles,
        valid_from=valid_from,
        valid_until=valid_until,
        name=name,
        what=what,
        region=Box.of(region.split(",")) if region else None,
    )
    with connect(as_user) as client:
        if rule.HasField("allow") and not (everything or collection):  # those await later videos
            impacts = client.admin.AddRule(AddRuleRequest(rule=rule, dry_run=True)).impacts
            if not any(getattr(impact.gained, each) for impact in impacts for each in LEVELS):
                say(_NO_GAIN)
        change = client.admin.AddRule(AddRuleRequest(rule=rule, dry_run=dry_run))
    print_change(change, as_json, dry_run)
    if rule.HasField("mask") and not dry_run:
        masks.mine()


@app.command()
def manage(
    collection: Annotated[str, typer.Argument(help="Such as Medicine/Anatomy, and all below it.")],
    roles: Annotated[_Names, list_option("--role", "ROLE", "Who manages it")] = None,
    users: Annotated[_Names, list_option("--user", "USER", "Who manages it")] = None,
    valid_until: Annotated[datetime | None, date_option("--until", "When it ends.")] = None,
    dry_run: DryRunFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Add a rule that lets people upload to a collection, and choose who sees it."""
    from shotbase.v1.admin_pb2 import AddRuleRequest, Rule

    rule = Rule(
        manage={"collection": collection}, roles=roles, users=users, valid_until=valid_until
    )
    with connect() as client:
        change = client.admin.AddRule(AddRuleRequest(rule=rule, dry_run=dry_run))
    print_change(change, as_json, dry_run)


@app.command()
def lift(
    rule: _RuleArgument,
    end: Annotated[
        datetime, date_option("--until", "When it holds again: 2030-06-30 is midnight UTC.")
    ],
    start: Annotated[datetime | None, date_option("--from", "By default, now.")] = None,
    dry_run: DryRunFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Suspend a deny or a mask for a period, such as a term."""
    from shotbase.v1.admin_pb2 import LiftRuleRequest

    request = LiftRuleRequest(rule_id=rule, start=start, end=end, dry_run=dry_run)
    with connect() as client:
        print_change(client.admin.LiftRule(request), as_json, dry_run)


@app.command()
def remove(rule: _RuleArgument, dry_run: DryRunFlag = False, as_json: JsonFlag = False) -> None:
    """Remove a rule."""
    from shotbase.v1.admin_pb2 import RemoveRuleRequest

    with connect() as client:
        change = client.admin.RemoveRule(RemoveRuleRequest(rule_id=rule, dry_run=dry_run))
    print_change(change, as_json, dry_run)

"""`shotbase acl explain` and `shotbase acl review`"""

from itertools import chain, islice
from typing import TYPE_CHECKING, Annotated

import typer

from ops.cli.access.policy_output import rule_line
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

if TYPE_CHECKING:
    from shotbase.v1.admin_pb2 import Doubt
    from shotbase.v1.types_pb2 import Shot

app = typer.Typer()


@app.command()
def explain(
    shot: Annotated[str, typer.Argument(help="A shot's id.")],
    user: Annotated[str, typer.Option("--as", "--user", metavar="USER", help="For whom.")],
    as_json: JsonFlag = False,
) -> None:
    """Say which rule decides a shot for a user."""
    from shotbase.v1.admin_pb2 import ExplainRequest

    with connect() as client:
        found = client.admin.Explain(ExplainRequest(user=user, shot_id=shot))
    if as_json:
        print_message(found)
        return
    for stretch in found.stretches:
        verdict = "may not see" if stretch.level == "none" else f"may {stretch.level}"
        place = (
            f"{found.shot.video} from {round(stretch.start, 3):g} to {round(stretch.end, 3):g} s"
        )
        print(printable(f"{user} {verdict} {place}: {stretch.reason}"))
        for match in stretch.matches:
            print(f"  {rule_line(match.rule)}")


@app.command()
def review(
    limit: Annotated[int, typer.Option(min=1, help="How many to list.")] = 100,
    as_json: JsonFlag = False,
) -> None:
    """List the shots that a deny closes only by doubt."""
    from shotbase.client import pages
    from shotbase.documents import as_document
    from shotbase.v1.admin_pb2 import ListReviewQueueRequest

    with connect() as client:
        listing = pages(client.admin.ListReviewQueue, ListReviewQueueRequest())
        first = next(listing)
        doubts = list(islice((d for page in chain([first], listing) for d in page.doubts), limit))
    if as_json:
        print_json({"total": first.total, "doubts": list(map(as_document, doubts))})
    elif not doubts:
        say("No shot is closed only by doubt.")
    else:
        print_table(("shot", "where", "filed under", "may show", "rules"), map(_cells, doubts))
        say(f"{len(doubts):,} of {counted(first.total, 'doubtful shot')}.")
        say("`shotbase review list` joins them into items, the most uncertain first.")


def _cells(doubt: "Doubt") -> tuple[str, ...]:
    shot, labels, rules = doubt.shot, ", ".join(doubt.doubted), ", ".join(doubt.rule_ids)
    return shot.shot_id, _place(shot), shot.concept, labels, rules


def _place(shot: "Shot") -> str:
    return f"{shot.video} {clock(shot.start)}-{clock(shot.end)}"

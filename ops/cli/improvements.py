"""`shotbase improve`"""

import typer

from ops.cli.concepts import print_change
from ops.cli.connection import connect
from ops.cli.options import DryRunFlag
from ops.cli.output import JsonFlag, counted, print_message, say
from ops.cli.refiling import watched

app = typer.Typer(
    name="improve", help="Take up what a newer Shotbase does better.", no_args_is_help=True
)


@app.command("list")
def list_improvements(as_json: JsonFlag = False) -> None:
    """List the improvements on offer, with their cost."""
    from shotbase.v1.improvements_pb2 import ListImprovementsRequest

    with connect() as client:
        found = client.improvements.ListImprovements(ListImprovementsRequest())
    if as_json:
        print_message(found)
        return
    for one in found.improvements:
        print(f"{one.command}\n  {one.gain}.\n  It takes {one.cost}.")
    if not found.improvements:
        say("The library has every improvement.")


@app.command()
def calibration(dry_run: DryRunFlag = False, as_json: JsonFlag = False) -> None:
    """Adopt the newest thresholds and default descriptions, and re-file every shot."""
    from shotbase.v1.improvements_pb2 import AdoptCalibrationRequest

    with connect() as client:
        call = client.improvements.AdoptCalibration.future(AdoptCalibrationRequest(dry_run=dry_run))
        change = watched(client, call, dry_run=dry_run)
    print_change(change, as_json, dry_run)


@app.command()
def pictures(as_json: JsonFlag = False) -> None:
    """Queue a new mining of each video that an earlier version mined."""
    from shotbase.v1.improvements_pb2 import RemineOutdatedRequest

    with connect() as client:
        queued = client.improvements.RemineOutdated(RemineOutdatedRequest())
    if as_json:
        print_message(queued)
    else:
        say(f"Queued {counted(len(queued.job_ids), 'job')}, for `serve` or `worker` to run.")

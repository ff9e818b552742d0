"""`shotbase jobs`, `worker` and `absent`"""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any

import typer

from catalog.errors import InvalidInput
from ops.cli.connection import connect, own_library
from ops.cli.ingest import WHO_RUNS_JOBS
from ops.cli.options import date_option
from ops.cli.output import JsonFlag, clock, counted, print_message, print_table, say

if TYPE_CHECKING:
    from shotbase.v1.jobs_pb2 import Job

app = typer.Typer()
jobs_app = typer.Typer()
app.add_typer(jobs_app, name="jobs")

_JobArgument = Annotated[int | None, typer.Argument(min=1, max=2**63 - 1, help="A job's id.")]


@app.command()
def worker() -> None:
    """Mine queued videos until stopped, on any machine that reaches the database and the files."""
    from contextlib import suppress

    from catalog.settings import Settings
    from ops.cli.daemon import Daemon
    from service.worker.worker import Worker

    daemon, settings = Daemon(), Settings.from_environment()
    with suppress(KeyboardInterrupt), own_library(settings, daemon.announce) as library:
        daemon.fetch_models(library)
        with Worker(library):
            daemon.announce("Waiting for jobs; stop with Ctrl+C.")
            daemon.run(library)


@jobs_app.callback(invoke_without_command=True)
def jobs(
    context: typer.Context,
    state: Annotated[str, typer.Option(help="queued, running, done, failed or cancelled.")] = "",
    stage: Annotated[str, typer.Option(help="Such as upload, watch or words.")] = "",
    video_id: Annotated[str, typer.Option(metavar="ID", help="Only this video's.")] = "",
    containing: Annotated[str, typer.Option(help="Text in the name.")] = "",
    since: Annotated[datetime | None, date_option("--since", "Queued then or later.")] = None,
    limit: Annotated[
        int | None,
        typer.Option(min=1, max=1000, help="How many, the newest first. By default 100."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """List mining jobs with their progress, or cancel or retry them."""
    if context.invoked_subcommand:
        # Or more would be hit than was meant.
        if any((state, stage, video_id, containing, since, limit)):
            raise InvalidInput(f"{context.invoked_subcommand} takes no filter")
        return
    from shotbase.v1.jobs_pb2 import ListJobsRequest

    request = ListJobsRequest(
        state=state,
        stage=stage,
        video_id=video_id,
        containing=containing,
        since=since,
        page_size=limit or 100,
    )
    with connect() as client:
        listing = client.jobs.ListJobs(request)
    if as_json:
        print_message(listing)
        return
    rows = (
        (job.job_id, job.stage, job.name, job.state, _progress(job), job.detail)
        for job in listing.jobs
    )
    print_table(("id", "stage", "name", "state", "progress", "detail"), rows)
    counts = (f"{count:,} {name}" for name, count in sorted(listing.counts.items()) if count)
    say(", ".join(counts) or "There are no jobs.")


@jobs_app.command()
def cancel(
    job: _JobArgument = None,
    every: Annotated[bool, typer.Option("--all", help="Every queued and running job.")] = False,
    failed: Annotated[bool, typer.Option("--failed", help="Every failed job.")] = False,
) -> None:
    """Stop a job, which leaves nothing behind, or dismiss a failed one."""
    from shotbase.v1.jobs_pb2 import CancelJobRequest

    request = CancelJobRequest(**_choice(job, all=every, failed=failed))
    with connect() as client:
        say(f"Cancelled {counted(client.jobs.CancelJob(request).cancelled, 'job')}")


@jobs_app.command()
def retry(
    job: _JobArgument = None,
    every: Annotated[bool, typer.Option("--all", help="Every failed job.")] = False,
) -> None:
    """Queue a failed or cancelled job again, for a server or a worker to run."""
    from shotbase.v1.jobs_pb2 import RetryJobRequest

    request = RetryJobRequest(**_choice(job, all=every))
    with connect() as client:
        say(f"Queued {counted(client.jobs.RetryJob(request).queued, 'job')}. {WHO_RUNS_JOBS}")


@app.command()
def absent(
    forget: Annotated[str, typer.Option(metavar="ID", help="Delete one.")] = "",
    as_json: JsonFlag = False,
) -> None:
    """List the videos whose file was removed or overwritten. They return with their content."""
    from shotbase.v1.jobs_pb2 import ForgetAbsentVideoRequest, ListAbsentVideosRequest

    with connect() as client:
        if forget:
            client.jobs.ForgetAbsentVideo(ForgetAbsentVideoRequest(video_id=forget))
            say(f"Deleted {forget}")
        listing = client.jobs.ListAbsentVideos(ListAbsentVideosRequest())
    if as_json:
        print_message(listing)
    elif not forget:
        print_table(("id", "name"), ((video.video_id, video.name) for video in listing.videos))


def _choice(job: int | None, **flags: bool) -> dict[str, Any]:
    """The one that was given, as a request's field."""
    given = {name: value for name, value in {"job_id": job, **flags}.items() if value}
    if len(given) != 1:
        raise InvalidInput(f"give either a job's id or --{' or --'.join(flags)}")
    return given


def _progress(job: "Job") -> str:
    left = f", {clock(job.seconds_left).partition('.')[0]} left"
    return f"{job.progress:.0%}{left if job.HasField('seconds_left') else ''}"

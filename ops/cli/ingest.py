"""`shotbase ingest` and `remine`"""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from ops.cli.connection import own_library
from ops.cli.options import not_empty
from ops.cli.output import JsonFlag, counted, counting_seconds, print_json, say

if TYPE_CHECKING:
    from service.library import Library
    from service.store.job_requests import JobRequest
    from service.store.jobs import Job

WHO_RUNS_JOBS = "`shotbase serve` or `worker` runs jobs, and `shotbase jobs` shows them."

app = typer.Typer()

HoldFlag = Annotated[
    bool, typer.Option("--hold", help="Show the videos only to admins, until `shotbase release`.")
]
_Said = Annotated[str | None, typer.Option(help="Set it for every video given.")]
_NoWait = Annotated[
    bool, typer.Option("--no-wait", help="Only queue the jobs, for a server or workers.")
]


@app.command()
def ingest(
    paths: Annotated[
        list[str],
        typer.Argument(callback=not_empty, help="Video files, folders, and s3://bucket/prefix."),
    ],
    title: _Said = None,
    collection: _Said = None,
    channel: _Said = None,
    air_time: _Said = None,
    words: Annotated[bool, typer.Option(help="Also read subtitles, slides and speech.")] = True,
    hold: HoldFlag = False,
    no_wait: _NoWait = False,
    as_json: JsonFlag = False,
) -> None:
    """Mine files and folders, and return when they are searchable."""
    from acl.times import parse_moment
    from catalog.settings import Settings
    from catalog.videos import tidied
    from service.store.files import files_to_mine, video_locations
    from service.store.job_requests import Priority, file_job

    said = {"title": title, "collection": collection, "channel": channel}
    said["air_time"] = air_time and parse_moment(air_time).isoformat()
    metadata = tidied({name: text for name, text in said.items() if text is not None})
    settings = Settings.from_environment()
    requests = [
        file_job("ingest", path, Priority.ASKED_FILE, words=words, metadata=metadata, hold=hold)
        for path in files_to_mine(video_locations(paths, settings))
    ]
    if not requests:
        say(f"There are no videos in {', '.join(paths)}")
    with own_library(settings) as library:
        _run(library, requests, no_wait=no_wait, as_json=as_json)


@app.command()
def remine(
    videos: Annotated[
        list[str] | None, typer.Argument(help="Names or ids. All videos if none is given.")
    ] = None,
    stage: Annotated[
        str, typer.Option(help="pictures, structure, filing, words, passages or masks.")
    ] = "pictures",
    model: Annotated[
        str, typer.Option(help="Change the library to siglip-int8 or siglip-fp32.")
    ] = "",
    forget_teaching: Annotated[
        bool, typer.Option("--forget-teaching", help="Change it although detectors were taught.")
    ] = False,
    no_wait: _NoWait = False,
    as_json: JsonFlag = False,
) -> None:
    """Mine videos again. Their old results are served until the new ones are whole."""
    from catalog.settings import Settings
    from service.api.caller import Caller, Claim
    from service.use_cases.administering.jobs import remining_jobs

    with own_library(Settings.from_environment()) as library:
        owner, engine = Caller(library, Claim("", is_owner=True)), library.engine
        owner.require_admin()
        named = [owner.scope.video(name) for name in videos or []]
        requests = remining_jobs(
            engine, owner.actor, named, stage, model, forget_teaching=forget_teaching
        )
        _run(library, requests, no_wait=no_wait, as_json=as_json)


def _run(library: "Library", requests: list["JobRequest"], *, no_wait: bool, as_json: bool) -> None:
    from ops.cli.batches import queue_batch, run_batch
    from ops.model_files import fetch_if_new

    if no_wait:
        _, ids = queue_batch(library, requests)
        say(f"Queued {counted(len(ids), 'job')}. {WHO_RUNS_JOBS}")
        report: dict[str, list[Any]] = {"job_ids": ids}
    else:
        if requests:
            with counting_seconds():
                fetch_if_new(library.settings, library.models.served().name, say)
        report = _report(library, run_batch(library, requests))
        if failures := report["failures"]:
            say(f"{counted(len(failures), 'job')} failed. All else is searchable.")
        library.live.index.rebuild_soon()
    if as_json:
        print_json(report)
    if report.get("failures"):
        raise typer.Exit(1)


def _report(library: "Library", jobs: list["Job"]) -> dict[str, list[Any]]:
    from catalog.ids import format_id
    from service.store.jobs import JobState
    from service.store.videos import load_videos

    with library.engine.connect() as connection:
        videos = load_videos(connection)
    report: dict[str, list[Any]] = {"videos": [], "failures": []}
    for job in jobs:
        if job.state is not JobState.DONE:
            error = job.detail if job.state is JobState.FAILED else job.state
            report["failures"].append({"name": job.name, "stage": job.stage, "error": error})
        elif video := videos.get(job.video_id or 0):
            summary = {"name": video.name, "state": video.state, "shots": video.shot_count}
            is_new = job.stage == "ingest" and job.did_work
            report["videos"].append({"video_id": format_id(video.id), **summary, "is_new": is_new})
    return report

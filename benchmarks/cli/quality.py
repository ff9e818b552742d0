"""The commands of `python -m benchmarks` that measure how good the results are."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.cli.inputs import DataArgument, OptionalDataArgument, TuningFlag, encoder
from ops.bench import Row
from ops.cli.output import JsonFlag, print_report, progress_bar, say

app = typer.Typer()

_THREADED_SHOTS = (45_765, 1_000_000)  # the Threads paper's collection, and a large one


class SearchPart(StrEnum):
    TEXTS = "texts"
    FEEDBACK = "feedback"
    EXCERPTS = "excerpts"
    PHRASES = "phrases"


@app.command()
def concepts(data: DataArgument, as_json: JsonFlag = False) -> None:
    """Measure searches by concept, and filing, against published categories."""
    from benchmarks.concepts import concept_rows
    from benchmarks.offline_filing import OfflineFiler

    print_report({"rows": concept_rows(data, OfflineFiler(encoder()))}, as_json)


@app.command()
def protection(data: DataArgument, tuning: TuningFlag = False, as_json: JsonFlag = False) -> None:
    """Measure what the quickstart's three denies close, and how programmes are filed."""
    from benchmarks.protection import protection_rows
    from benchmarks.recordings import Half

    with progress_bar("mining") as progress:
        rows = protection_rows(data, encoder(), Half.TUNING if tuning else Half.REPORTING, progress)
    print_report({"rows": rows}, as_json)


@app.command()
def masks(data: DataArgument, tuning: TuningFlag = False, as_json: JsonFlag = False) -> None:
    """Measure how much of faces and text the masks cover, and how much else."""
    from benchmarks.masks.measures import mask_rows
    from benchmarks.recordings import Half

    print_report({"rows": mask_rows(data, Half.TUNING if tuning else Half.REPORTING)}, as_json)


@app.command()
def mask_cost(data: DataArgument, as_json: JsonFlag = False) -> None:
    """Time the mining of masks, and masked playback, at 720p on one core."""
    from benchmarks.masks.measures import cost_rows

    print_report({"rows": cost_rows(data)}, as_json)


@app.command()
def models(data: DataArgument, as_json: JsonFlag = False) -> None:
    """Compare the picture model with SigLIP 2, which is a download of 1.5 GB."""
    from benchmarks.models.comparison import Comparison
    from benchmarks.models.siglip2 import Siglip2
    from catalog.settings import Settings

    successor = Siglip2(Settings.from_environment().models)
    report = {"siglip": Comparison(data, encoder()), "siglip2": Comparison(data, successor)}
    print_report({name: comparison.rows() for name, comparison in report.items()}, as_json)


@app.command()
def access(data: OptionalDataArgument = None, as_json: JsonFlag = False) -> None:
    """Time compiling views and, given DATA, measure what a deny on surgery withholds."""
    from benchmarks.detection import detection_rows
    from benchmarks.offline_filing import OfflineFiler
    from benchmarks.views import view_rows

    report = {"views": view_rows()}
    if data:
        with progress_bar("splicing and mining") as progress:
            report["withheld"] = detection_rows(data, OfflineFiler(encoder()), progress=progress)
    print_report(report, as_json)


@app.command()
def search(
    data: DataArgument,
    only: Annotated[
        list[SearchPart] | None, typer.Option(help="Run this part. May be repeated.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Measure how well texts, excerpts and feedback find things, in a scratch library."""
    from benchmarks.manifest import read_manifest
    from benchmarks.search import clips, excerpts, feedback, phrases, texts

    parts, rows = set(only or SearchPart), []
    if parts - {SearchPart.PHRASES}:
        entries = read_manifest(data, *clips.KINDS)
        with (
            progress_bar("mining, then searching") as progress,
            clips.served_clips(entries, progress) as client,
        ):
            if SearchPart.TEXTS in parts:
                rows += texts.caption_rows(client, entries) + texts.absence_rows(client)
            if SearchPart.FEEDBACK in parts:
                rows += feedback.feedback_rows(client, entries)
            if SearchPart.EXCERPTS in parts:
                rows += excerpts.excerpt_rows(client, entries, progress)
    if SearchPart.PHRASES in parts:
        say("measuring phrases")
        rows += phrases.phrase_rows(data)
    print_report({"rows": rows}, as_json)


@app.command()
def questions(
    data: DataArgument,
    library: Annotated[
        Path | None, typer.Option(help="Keep the mined library in this folder, for the next run.")
    ] = None,
    tuning: TuningFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Measure how well questions find the moment that answers them, beside BM25."""
    from benchmarks.recordings import Half
    from benchmarks.search.questions import question_rows

    half = Half.TUNING if tuning else Half.REPORTING
    print_report({"rows": question_rows(data, library, half)}, as_json)


@app.command()
def passages(
    count: Annotated[int, typer.Option(min=1, help="How many to generate.")] = 1_000_000,
    as_json: JsonFlag = False,
) -> None:
    """Time questions in a library of generated passages."""
    from benchmarks.search.passages import passage_rows

    print_report({"rows": passage_rows(count)}, as_json)


@app.command()
def threads(
    data: OptionalDataArgument = None,
    shots: Annotated[
        list[int] | None, typer.Option(min=1, help="How many shots to generate. May be repeated.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Measure the time and memory that threading takes or, given DATA, how good threads are."""
    rows: list[Row] = []
    if data:
        from benchmarks.threads.quality import labelled_episodes, labelled_stills, quality_rows

        for labelled in labelled_episodes(data), labelled_stills(data, encoder()):
            rows += quality_rows(labelled)
    else:
        from benchmarks.threads.cost import cost_row

        for count in sorted(shots or _THREADED_SHOTS):
            say(f"threading {count:,} generated shots")
            rows.append(cost_row(count))
    print_report({"quality" if data else "cost": rows}, as_json)

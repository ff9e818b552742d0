"""`shotbase bench threads`"""

from pathlib import Path
from typing import Annotated

import typer

from ops.cli.output import JsonFlag, print_report, say

app = typer.Typer()

_SIZES = (45_765, 1_000_000)


@app.command()
def threads(
    data: Annotated[
        Path | None,
        typer.Argument(help="Measure quality on this folder of labelled data, instead of cost."),
    ] = None,
    shots: Annotated[
        list[int] | None, typer.Option(min=1, help="How many shots to generate. May be repeated.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Measure the time and memory that threading takes, or how good the threads are."""
    if data is None:
        from ops.bench.threads.cost import cost_row

        rows = []
        for count in sorted(shots or _SIZES):
            say(f"threading {count:,} generated shots")
            rows.append(cost_row(count))
        print_report({"cost": rows}, as_json)
        return

    from catalog.settings import Settings
    from indexer.concepts.encoder import Encoder
    from ops.bench.threads.quality import labelled_episodes, labelled_stills, quality_rows

    sets = (
        labelled_episodes(data),
        labelled_stills(data, Encoder(Settings.from_environment().models)),
    )
    print_report({"quality": [row for labelled in sets for row in quality_rows(labelled)]}, as_json)

"""`shotbase eval`"""

from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer

from catalog.errors import InvalidInput, ShotbaseError
from ops.cli.connection import AsOption, connect
from ops.cli.options import EncodingOption, in_a_folder, read_upload
from ops.cli.output import JsonFlag, print_json, print_table, say

app = typer.Typer()


@app.command("eval")
def evaluate(
    topics: Annotated[
        Path, typer.Argument(exists=True, dir_okay=False, help='The queries: lines of "ID TEXT".')
    ],
    qrels: Annotated[
        Path,
        typer.Argument(
            exists=True, dir_okay=False, help='The judgements: "TOPIC 0 DOCUMENT RELEVANCE".'
        ),
    ],
    run: Annotated[
        Path | None,
        typer.Option(dir_okay=False, callback=in_a_folder, help="Write a TREC run file here."),
    ] = None,
    by_video: Annotated[
        bool, typer.Option("--by-video", help="QRELS judges videos by name, not shots by id.")
    ] = False,
    feedback: Annotated[
        int, typer.Option(min=0, max=100, help="Mark so many first hits, and search again.")
    ] = 0,
    k: Annotated[int, typer.Option("-k", min=1, max=1_000_000, help="Hits per topic.")] = 1000,
    exact: Annotated[bool, typer.Option("--exact", help="Scan every permitted shot.")] = False,
    encoding: EncodingOption = "",
    as_user: AsOption = "",
    as_json: JsonFlag = False,
) -> None:
    """Measure search against relevance judgements: average precision by topic, and MAP."""
    import grpc

    from catalog.tables import decoded
    from catalog.trec_runs import format_run
    from ops.evaluation.precision import average_precision
    from ops.evaluation.runs import TopicSearch
    from ops.evaluation.trec_files import read_qrels, read_topics

    if run and run.exists() and (run.samefile(topics) or run.samefile(qrels)):
        raise InvalidInput(f"--run would overwrite {run}")
    queries = read_topics(decoded(read_upload(topics), str(topics), encoding), str(topics))
    relevant = read_qrels(decoded(read_upload(qrels), str(qrels), encoding), str(qrels))
    if not queries.keys() & relevant.keys():
        raise InvalidInput(f"{qrels} judges none of the topics of {topics}")
    if unpaired := sorted(queries.keys() ^ relevant.keys()):
        say(f"Left out of the mean, as only one of the files has them: {', '.join(unpaired)}")

    rankings = {}
    with connect(as_user) as client:
        searcher = TopicSearch(client, k, by_video=by_video, exact=exact)
        for topic, query in queries.items():
            try:
                rankings[topic] = searcher.frozen_ranking(query, relevant.get(topic, ()), feedback)
            except grpc.RpcError as error:
                raise ShotbaseError(f"topic {topic}: {error.details()}") from None
    if run:
        run.write_text(format_run(rankings), "utf-8")

    precisions = {
        t: average_precision(r, relevant[t]) for t, r in rankings.items() if t in relevant
    }
    rows = [
        (topic, len(relevant[topic]), len(relevant[topic].intersection(rankings[topic])), precision)
        for topic, precision in precisions.items()
    ]
    if not any(found for _, _, found, _ in rows):
        say("No relevant document was found. Qrels name shots by id, or with --by-video videos.")
    _print_precisions(rows, fmean(precisions.values()), as_json)


def _print_precisions(rows: list[tuple[str, int, int, float]], mean: float, as_json: bool) -> None:
    header = ("topic", "relevant", "found", "average_precision")
    if as_json:
        print_json({"map": mean, "topics": [dict(zip(header, row, strict=True)) for row in rows]})
    else:
        print_table(header, [(*row[:3], f"{row[3]:.4f}") for row in [*rows, ("MAP", "", "", mean)]])

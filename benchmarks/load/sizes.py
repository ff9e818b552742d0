"""What a shot takes in PostgreSQL and in the index."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path

from sqlalchemy import func, select

from benchmarks.load.large_library import count_shots
from catalog.schema.mined import filings, keyframes, runs, shot_features, shots
from catalog.vocabulary import Progress, ignore_progress
from indexer.mining import mine_video
from ops.bench import Row
from ops.bench.scratch_library import scratch_library, settle
from service.library import Library
from service.store.runs import add_run
from service.store.transactions import changing_content
from service.store.videos import add_video, lock_video


def size_rows(files: Sequence[Path], least: int, progress: Progress) -> Iterator[Row]:
    """Each is mined once, and stored as many videos, so that no compression sees a repeat."""
    with scratch_library() as library:
        encoder, stored = library.models.served(), 0
        minings = [mine_video(path, encoder, ignore_progress) for path in files]
        for number, mined in enumerate(cycle(minings)):
            if stored >= least and number % len(minings) == 0:
                break
            with changing_content(library.engine) as connection:
                video_id = add_video(connection, f"{number:064x}", str(number), mined.facts)
                add_run(connection, video_id, encoder.name, mined)
                library.models.filer(connection).refile(
                    connection, lock_video(connection, video_id)
                )
            progress((stored := stored + len(mined.shots.spans)) / least)
        settle(library)
        measures = bytes_a_shot(library)
    distinct = sum(len(mined.shots.spans) for mined in minings)
    measures["distinct shots"] = distinct
    measures["keyframes a shot"] = sum(len(mined.keyframes.shots) for mined in minings) / distinct
    return ({"measure": name, "value": round(value, 2)} for name, value in measures.items())


def bytes_a_shot(library: Library) -> dict[str, float]:
    """With the tables' indexes and TOAST."""
    with library.engine.connect() as connection:
        sizes: dict[str, int] = {
            f"the table {table.name}": connection.scalar(
                select(func.pg_total_relation_size(table.name))
            )
            or 0
            for table in (runs, shots, shot_features, keyframes, filings)
        }
    sizes["PostgreSQL"] = sum(sizes.values())
    files = library.live.index.folder.path.rglob("*.*")
    sizes["the index"] = sum(file.stat().st_size for file in files)
    count = count_shots(library)
    return {"shots": count} | {f"bytes a shot in {name}": n / count for name, n in sizes.items()}

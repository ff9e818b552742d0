"""The rows of several libraries, side by side in Markdown."""

from collections.abc import Iterable, Iterator, Sequence

from benchmarks.features.feature import Feature, Interface
from ops.bench import Row

_NAMES = dict(zip(Interface, ("gRPC", "HTTP", "Command", "Page"), strict=True))
_SLOW_START_MS = 500  # by which a first call must exceed the later ones to be told


def markdown(libraries: Sequence[Row], features: Sequence[Feature]) -> str:
    tables = [
        _times("Feature", libraries, [one for one in features if not one.refusal]),
        _times("Past the limit of", libraries, [one for one in features if one.refusal]),
        _table(
            ["Shots", "Videos", "Peak of one process", "First reached in", "Slow first calls"],
            map(_summary, libraries),
        ),
    ]
    return "\n\n".join(filter(None, map("\n".join, tables)))


def _times(title: str, libraries: Sequence[Row], features: Sequence[Feature]) -> Iterator[str]:
    names = [feature.name for feature in features]
    columns: dict[tuple[int, str], dict[str, str]] = {}
    for library in libraries:
        for interface, name in _NAMES.items():
            own = (row for row in library["rows"] if row["interface"] == interface)
            if cells := {row["feature"]: _cell(row) for row in own if row["feature"] in names}:
                columns[library["shots"], name] = cells
    if columns:
        rows = (
            [_title(name), *(cells.get(name, "") for cells in columns.values())]
            for name in names
            if any(name in cells for cells in columns.values())
        )
        yield from _table([title, *(f"{shots:,}: {name}" for shots, name in columns)], rows)


def _title(name: str) -> str:
    words = name.removeprefix("limit: ")
    return words[0].upper() + words[1:]


def _usual(row: Row) -> float:
    return float(row.get("later_ms") or row["first_ms"])


def _cell(row: Row) -> str:
    if "problem" in row:
        return " ".join(row["problem"].replace("|", "/").split())
    time = _usual(row)
    return f"{time:,.{1 if time < 10 else 0}f}"


def _summary(library: Row) -> list[str]:
    rows = [row for row in library["rows"] if "problem" not in row]
    peak = max(rows, key=lambda row: row["peak_mib"], default={"peak_mib": 0, "feature": ""})
    slow = {
        row["feature"]: f"{row['feature']} {row['first_ms'] / 1000:.1f} s"
        for row in rows
        if row["first_ms"] > _usual(row) + _SLOW_START_MS
    }
    size = (f"{library[key]:,}" for key in ("shots", "videos"))
    return [*size, f"{peak['peak_mib']:,} MiB", str(peak["feature"]), "; ".join(slow.values())]


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    for row in (header, ["---"] * len(header), *rows):
        yield "|" + "".join(f" {cell} |" if cell else " |" for cell in row)

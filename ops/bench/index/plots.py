"""Pictures of a report: recall against time, time against size, and Eq. 25's terms."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ops.bench import Row
from ops.bench.index.run import Report
from ops.bench.index.sweep import TARGET_RECALL

_COLUMNS = 4
_TIME = "median time of a query (µs)"


def save_plots(report: Report, folder: Path) -> None:
    for name, draw in {"recall": _recall, "growth": _growth, "work": _work}.items():
        figure = draw(report)
        figure.suptitle(report.title)
        figure.savefig(folder / f"{name}.png", dpi=100)


def _recall(report: Report) -> Figure:
    cases, engines = _values(report.rows, "case"), _values(report.rows, "engine")
    figure = Figure((15, 8), layout="constrained")
    for place, case in enumerate(cases, start=1):
        axes = figure.add_subplot(-(-len(cases) // _COLUMNS), _COLUMNS, place)
        for engine in engines:
            trials = [t for t in report.trials if (t["engine"], t["case"]) == (engine, case)]
            times, recalls = np.array(sorted((t["median_us"], t["recall"]) for t in trials)).T
            best = recalls >= np.maximum.accumulate(recalls)
            axes.plot(times[best], recalls[best], marker="o", markersize=3, **_style(engine))
        axes.axhline(TARGET_RECALL, color="grey", linestyle=":")
        axes.set(title=case, xscale="log", xlabel=_TIME, ylabel="recall@10", ylim=(0.7, 1.005))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=5)
    return figure


def _growth(report: Report) -> Figure:
    figure = Figure((8, 5), layout="constrained")
    axes = figure.add_subplot(xscale="log", yscale="log", xlabel="shots", ylabel=_TIME)
    for engine in _values(report.growth, "engine"):
        points = sorted(
            (r["shots"], r["median_us"]) for r in report.growth if r["engine"] == engine
        )
        axes.plot(*zip(*points, strict=True), marker="o", **_style(engine))
    figure.legend(loc="outside right center")
    return figure


def _style(engine: str) -> dict[str, Any]:
    """There are more engines than the ten default colours."""
    return {"label": engine, "color": "black" if engine == "shotbase" else None}


def _work(report: Report) -> Figure:
    rows = [row for row in report.rows if "work" in row]
    figure = Figure((9, 6), layout="constrained")
    axes = figure.add_subplot(xscale="symlog", xlabel="comparisons in a query (Eq. 25)")
    for place, term in enumerate(rows[0]["work"]):
        counts = [row["work"][term] for row in rows]
        axes.barh(np.arange(len(rows)) + place / 7, counts, 1 / 7, label=term.replace("_", " "))
    axes.axvline(report.shots, color="grey", linestyle=":", label="all shots (Eq. 24)")
    axes.set_yticks(np.arange(len(rows)) + 1 / 3, [row["case"] for row in rows])
    axes.invert_yaxis()
    figure.legend(loc="outside lower center", ncols=3)
    return figure


def _values(rows: list[Row], key: str) -> list[str]:
    return list(dict.fromkeys(row[key] for row in rows))

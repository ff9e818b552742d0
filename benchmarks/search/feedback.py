"""How much one round of relevance feedback helps, with the clips' categories as topics."""

from collections.abc import Sequence
from statistics import fmean
from urllib.parse import quote

from benchmarks.manifest import Entry
from ops.bench import Row
from ops.evaluation.precision import average_precision
from ops.evaluation.runs import TopicSearch
from shotbase import Client
from shotbase.v1.metadata_pb2 import SetMetadataRequest

_MARKED = 10
_COLLECTION = "categorised"
_TOPICS = {
    "animal": "animals",
    "scenery": "scenery",
    "food": "food",
    "sports_activity": "sports activity",
    "vehicle": "vehicles",
    "tutorial_and_narrative": "tutorial and narrative",
    "news_and_tv_shows": "news and tv shows",
    "gaming_and_3d_rendering": "gaming and 3d rendering",
    "lecture": "a lecture",
    "dialog": "a dialog",
    "clinical": "clinical video",
}


def feedback_rows(client: Client, entries: Sequence[Entry]) -> list[Row]:
    """Over the videos that have a category, whose file names must not give it away."""
    relevant: dict[str, set[str]] = {}
    for entry in entries:
        category, name = entry["label" if "caption" in entry else "kind"], entry["path"].name
        if category in _TOPICS:
            relevant.setdefault(_TOPICS[category], set()).add(quote(name))
            client.metadata.SetMetadata(SetMetadataRequest(video=name, collection=_COLLECTION))

    searcher, whole, unseen = TopicSearch(client, len(entries), by_video=True), [], []
    for text, videos in relevant.items():
        rounds = searcher.rounds({"text": text, "collection": _COLLECTION}, videos, _MARKED)
        whole.append([average_precision(ranking, videos) for ranking in rounds])
        seen = set(rounds[0][:_MARKED])
        if videos - seen:
            rests = ([video for video in ranking if video not in seen] for ranking in rounds)
            unseen.append([average_precision(rest, videos - seen) for rest in rests])
    return [_row("all hits", whole), _row("the unmarked hits alone", unseen)]


def _row(among: str, precisions: list[list[float]]) -> Row:
    before, after = map(fmean, zip(*precisions, strict=True)) if precisions else (1.0, 1.0)
    return {
        "measure": f"feedback: shortfall of MAP removed, in {among}",
        "queries": len(precisions),
        "value": (after - before) / (1 - before) if before < 1 else 0.0,
        "map_before": before,
        "map_after": after,
    }

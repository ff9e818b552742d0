"""How `shotbase search` prints its answer."""

from typing import TYPE_CHECKING

from ops.cli.output import clock, counted, print_filled_columns, print_json, print_table, say

if TYPE_CHECKING:
    from shotbase.v1.search_pb2 import HitMatch, SearchCounts, SearchResponse
    from shotbase.v1.types_pb2 import Shot

SHOT_HEADER = ("shot", "video", "start", "end", "score", "concept", "event")


def print_answer(found: "SearchResponse", as_json: bool) -> None:
    from shotbase.documents import as_document

    if as_json:
        document = as_document(found)
        del document["next_page_token"]
        for hit, match in zip(document["hits"], document.pop("matches"), strict=False):
            hit.update(match)
        print_json(document)
    elif not found.hits:
        say("Nothing matches.")
    else:
        whys = [_why(match) for match in found.matches] or [""] * len(found.hits)
        hits = zip(found.hits, whys, strict=True)
        rows = ((*shot_cells(hit), hit.title, why) for hit, why in hits)
        print_filled_columns((*SHOT_HEADER, "title", "why"), rows)
        if found.HasField("counts"):
            _print_counts(found.counts)
        if found.next_page_token:
            say("There are more hits. List them with --all or -k, or export them with -o.")


def shot_cells(shot: "Shot") -> tuple[str, ...]:
    times = clock(shot.start), clock(shot.end)
    return shot.shot_id, shot.video, *times, f"{shot.score:.3f}", shot.concept, shot.event


def _why(match: "HitMatch") -> str:
    parts = [
        reason.kind
        + (f" at {clock(reason.moment)}" if reason.HasField("moment") else "")
        + (f": {reason.text}" if reason.text else "")
        for reason in match.reasons
    ]
    parts += [f"then {shot.shot_id} at {clock(shot.start)}" for shot in match.followed_by]
    if match.group_size:
        parts.append(f"best of {match.group_size:,}")
    return "; ".join(parts)


def _print_counts(counts: "SearchCounts") -> None:
    kinds = {"concept": counts.concepts, "tag": counts.tags, "event": counts.events}
    rows = ((kind, *entry) for kind, named in kinds.items() for entry in sorted(named.items()))
    print_table(("kind", "name", "shots"), rows, title=f"{counted(counts.shots, 'shot')} in all")

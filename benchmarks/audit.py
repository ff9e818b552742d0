"""The audit of one video, of one person and of a page of videos, in a long log."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from statistics import median
from typing import Any

from sqlalchemy import Engine, func, select, text

from acl.audit import entry
from acl.policy import WHOLE_VIDEO
from acl.viewings import add_up
from catalog.database import lift_time_limit
from catalog.ids import format_id
from catalog.schema.access import audit_log, viewings
from ops.bench.scratch_library import scratch_library
from ops.bench.stopwatch import seconds_of
from ops.owner_socket import serving_owner
from service.library import Library
from shotbase import Client
from shotbase.client import pages
from shotbase.v1.admin_pb2 import ListAuditRequest
from shotbase.v1.viewings_pb2 import ListViewingsRequest

VIDEOS = 2000
USERS = 20_000
SEGMENTS = 75  # of a viewing: five minutes
SEARCHES = 25  # for each viewing

_REPEATS = 5
_BATCH = 1000

# A cube makes some videos far more popular: the first has one viewing in 13.
_FILL = (
    "SELECT setseed(0)",
    """INSERT INTO video_names (name, video_id)
       SELECT 'video-' || n || '.mp4', n FROM generate_series(1, :videos) AS n""",
    """INSERT INTO viewings (video_id, actor, address, as_user, link, format, began, ended, spans)
       SELECT 1 + floor(:videos * random() ^ 3), 'user-' || (n % :users), '192.0.2.1', '', '', '',
              began, began + (:segments - 1) * interval '4 s',
              nummultirange(numrange(0, 4 * :segments))
       FROM generate_series(1, :viewings) AS n,
            LATERAL (SELECT now() - (1 + :viewings - n) * interval '6 min') AS start(began)""",
    """INSERT INTO audit_log (time, actor, address, action, detail)
       SELECT began + n * interval '4 s', actor, address,
              CASE WHEN n < :segments THEN 'media.segment' ELSE 'search' END,
              CASE WHEN n < :segments
                   THEN concat('{"video": "', lpad(to_hex(video_id), 16, '0'),
                               '", "spans": [[', 4 * n, ', ', 4 * n + 4, ']]}')
                   ELSE '{"text": "a suture", "k": 10, "hits": 10}' END
       FROM viewings, LATERAL generate_series(0 * id, :segments + :searches - 1) AS n""",
)


def audit_rows(entries: int) -> Iterator[dict[str, object]]:
    with scratch_library() as library:
        filling = seconds_of(fill_log, library.engine, entries)
        with library.engine.connect() as connection:
            logged = connection.scalar(select(func.count()).select_from(audit_log))
        yield {"question": "filling the log", "rows": logged, "first_ms": 1000 * filling}
        with (
            serving_owner(library, announce=False) as address,
            Client(address, timeout=None) as client,
        ):
            for question, ask in _questions(library, client).items():
                yield _timed(question, ask)


def fill_log(engine: Engine, entries: int) -> None:
    """By SQL, with the log's indexes built afterwards: the server's own way is far slower."""
    sizes = {"videos": VIDEOS, "users": USERS, "segments": SEGMENTS, "searches": SEARCHES}
    sizes["viewings"] = entries // (SEGMENTS + SEARCHES)
    with engine.begin() as connection:
        lift_time_limit(connection)
        connection.execute(text("SET LOCAL maintenance_work_mem = '512MB'"))
        for index in audit_log.indexes:
            index.drop(connection)
        for statement in _FILL:
            connection.execute(text(statement), sizes)
        for index in audit_log.indexes:
            index.create(connection)
        connection.execute(text(f"ANALYZE {audit_log.name}, {viewings.name}"))


def _questions(library: Library, client: Client) -> dict[str, Callable[[], int]]:
    """Each returns how many rows it got."""

    def first_page(**wanted: Any) -> int:
        return len(client.viewings.ListViewings(ListViewingsRequest(**wanted)).viewings)

    def all_pages(**wanted: Any) -> int:
        request = ListViewingsRequest(page_size=1000, **wanted)
        return sum(len(page.viewings) for page in pages(client.viewings.ListViewings, request))

    def totals() -> int:
        with library.engine.connect() as connection:
            times = {video: [WHOLE_VIDEO] for video in range(1, 101)}
            return len(add_up(connection, times, None, None))

    def containing(name: str) -> int:
        return len(client.admin.ListAudit(ListAuditRequest(containing=name)).entries)

    def write(action: str, detail: Callable[[int], dict[str, object]]) -> int:
        for n in range(_BATCH):
            library.audit.add(entry(f"user-{n}", action, **detail(n)))
        library.audit.flush()
        return _BATCH

    def segment(n: int) -> dict[str, object]:
        start = datetime.now(UTC).timestamp() % 3600
        return {"video": format_id(1 + n % VIDEOS), "spans": [(start, start + 4)]}

    return {
        "the busiest video, first page": lambda: first_page(video="video-1.mp4"),
        "the busiest video, all pages": lambda: all_pages(video="video-1.mp4"),
        "a middling video, all pages": lambda: all_pages(video=f"video-{VIDEOS // 2}.mp4"),
        "one person, all pages": lambda: all_pages(user="user-1"),
        "totals of the 100 busiest videos": totals,
        "entries containing a middling video's name": lambda: containing(f"-{VIDEOS // 2}.mp4"),
        "writing searches": lambda: write("search", lambda _: {"text": "a suture"}),
        "writing segments, each of another viewer": lambda: write("media.segment", segment),
    }


def _timed(question: str, ask: Callable[[], int]) -> dict[str, object]:
    counts: list[int] = []
    first, *later = (seconds_of(lambda: counts.append(ask())) for _ in range(1 + _REPEATS))
    times = {"first_ms": round(1000 * first, 1), "median_ms": round(1000 * median(later), 1)}
    return {"question": question, "rows": counts[0], **times}

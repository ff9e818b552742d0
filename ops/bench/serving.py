"""Searches over gRPC, with login, view and audit, beside those of other servers."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, closing
from functools import partial
from operator import itemgetter
from time import perf_counter

import numpy as np

from acl.policy import Effect, Rule, Target
from catalog.hierarchy import Hierarchy
from catalog.vocabulary import Level
from ops.bench import Row
from ops.bench.clients import Conversation, GrpcConversation, drive, for_seconds
from ops.bench.empty_server import empty_servers
from ops.bench.generated_policy import generated_policy
from ops.bench.index.cases import Case, K
from ops.bench.index.engine import Ask, Setting
from ops.bench.index.sweep import sweep
from ops.bench.index.vectors import Vectors
from ops.bench.scratch_library import enrol
from ops.bench.served_peers import Connect, ServedEngine
from ops.bench.server_process import ServerProcess
from ops.bench.stopwatch import seconds_of
from ops.bench.stored_vectors import SHOTS_PER_VIDEO, add_rows, rows_of
from ops.followers import process_count
from service.library import Library
from shotbase import Client
from shotbase.v1.search_pb2 import SearchBatchRequest, SearchRequest

CASES = ("all", "concept 10%", "concept 1%")  # those that rules on concepts can express
CLIENTS = (1, 16, 64)
RULES = 1000

_SECONDS = 2.0
_BATCH = 100
_BATCH_CLIENTS = 8  # so that they all but surely reach both of two processes
_COLOURS = ("white", "black", "red", "brown")
_THINGS = ("aeroplane", "car", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck")
_EVERYTHING = Rule(Effect.ALLOW, Target(), Level.PLAY)


class _Shotbase:
    """Each case is a user whose rules permit just its shots."""

    name, description, nbytes = "shotbase", "over gRPC", 0

    def __init__(self, address: str, clients: dict[str, Client], tokens: dict[str, str]) -> None:
        self._address, self._clients, self._tokens = address, clients, tokens

    def ladders(self) -> Sequence[Sequence[Setting]]:
        return [[{}]]

    def asker(self, case: Case, setting: Setting) -> Ask:
        search, requests = self._clients[case.name].library.Search, _requests(case)
        return lambda i: rows_of(search(requests[i]).hits)

    def ways_to_connect(self, case: Case, setting: Setting) -> Sequence[Connect]:
        return [partial(_conversation, self._address, self._tokens[case.name], case)]


class ServingBench:
    def __init__(
        self, library: Library, hierarchy: Hierarchy, vectors: Vectors, cases: Sequence[Case]
    ) -> None:
        self._library, self._hierarchy, self._vectors = library, hierarchy, vectors
        self._cases = [case for case in cases if case.name in CASES]
        self.rows: list[Row] = []
        self.server: list[Row] = []

    def time_shotbase(self) -> None:
        library, everything = self._library, self._cases[0]
        logins = {
            case.name: (f"case{n}", enrol(library, f"case{n}", self._rules(case)))
            for n, case in enumerate(self._cases)
        }
        with ServerProcess(library.settings) as server, ExitStack() as stack:
            clients = {
                name: stack.enter_context(Client(server.address, retry=False)) for name in logins
            }
            tokens = {name: clients[name].login(*login) for name, login in logins.items()}
            self.time(_Shotbase(server.address, clients, tokens))
            self._time_batches(server.address, tokens[everything.name], everything)
            self._note("resident bytes per shot", server.resident_bytes() / len(everything.mask))
            self._time_text(clients[everything.name])
            self._time_new_rules(server.address, everything)
        self._time_start(tokens[everything.name], everything)
        with empty_servers(process_count(library.engine, library.settings)) as address:
            for clients_at_once in CLIENTS:
                speed = _speed(partial(_conversation, address, "", everything), clients_at_once)
                name = f"empty calls a second from {clients_at_once} at once"
                self._note(name, speed["queries_per_second"])

    def time_peer(self, served: Callable[..., AbstractContextManager[ServedEngine]]) -> None:
        with served(self._vectors.vectors, self._cases) as engine:
            self.time(engine)

    def _rules(self, case: Case) -> Iterator[Rule]:
        if case.mask.all():
            yield _EVERYTHING
            return
        for position in np.unique(self._vectors.concept[case.mask]):
            yield Rule(Effect.ALLOW, Target(self._hierarchy.concepts[position].path), Level.PLAY)

    def time(self, engine: ServedEngine) -> None:
        for case in self._cases:
            best, _ = sweep(engine, case, self._vectors.vectors)
            row = {"engine": engine.name, "permitted": round(float(case.mask.mean()), 2)}
            row["recall"] = round(best.recall, 4)
            if not best.suffices and not isinstance(engine, _Shotbase):
                self.rows.append(row)  # its setting with the most recall would only look slow
                continue
            for clients in CLIENTS:
                speeds = [
                    _speed(way, clients) for way in engine.ways_to_connect(case, best.setting)
                ]
                fastest = max(speeds, key=itemgetter("queries_per_second"))
                self.rows.append(row | {"clients": clients, **fastest})

    def _time_batches(self, address: str, token: str, case: Case) -> None:
        batch = SearchBatchRequest(searches=_requests(case)[:_BATCH])

        def searches(_: int) -> int:
            with Client(address, token=token, retry=False) as client:
                answers = (client.library.SearchBatch(batch) for _ in for_seconds(_SECONDS))
                return sum(len(answer.results) for answer in answers)

        for clients in (1, _BATCH_CLIENTS):
            start = perf_counter()
            with ThreadPoolExecutor(clients) as threads:
                rate = sum(threads.map(searches, range(clients))) / (perf_counter() - start)
            self._note(f"queries a second in batches of {len(batch.searches)} from {clients}", rate)

    def _time_text(self, client: Client) -> None:
        """Each text is new to the server, and is then embedded here by the same model."""
        texts = [f"a {colour} {thing}" for colour in _COLOURS for thing in _THINGS]
        embed = self._library.models.served().embed_text
        pairs = [(seconds_of(client.search, t), seconds_of(embed, t)) for t in texts]
        search, encoder = np.median(pairs, axis=0)
        self._note("a new text query, ms", 1e3 * search)
        self._note("the text encoder alone, ms", 1e3 * encoder)

    def _time_new_rules(self, address: str, case: Case) -> None:
        library, random = self._library, np.random.default_rng(0)
        shots = library.live.contents().shots
        rules = generated_policy(random, self._hierarchy, shots, RULES - 1, on_videos=0.5).rules
        password = enrol(library, "ruled", [_EVERYTHING, *rules])
        with Client(address, retry=False) as client:
            client.login("ruled", password)
            seconds = seconds_of(client.library.Search, _requests(case)[0])
        self._note(f"first search under {RULES:,} new rules, ms", 1e3 * seconds)

    def _time_start(self, token: str, case: Case) -> None:
        library, request, start = self._library, _requests(case)[0], perf_counter()
        with (
            ServerProcess(library.settings) as server,
            Client(server.address, token=token, retry=False) as client,
        ):
            client.library.Search(request)
            self._note("from start to first answer, s", perf_counter() - start)
            copies = self._vectors.take(slice(SHOTS_PER_VIDEO))
            add_rows(library, self._hierarchy, copies, len(case.mask))
            self._note(
                "from a commit to an answer with it, s",
                seconds_of(client.library.Search, request),
            )

    def _note(self, measure: str, value: float) -> None:
        self.server.append({"measure": measure, "value": round(value, 2)})


def _requests(case: Case) -> list[SearchRequest]:
    return [SearchRequest(vector=query.astype("<f4").tobytes(), k=K) for query in case.queries]


def _conversation(address: str, token: str, case: Case) -> Conversation:
    requests = [request.SerializeToString() for request in _requests(case)]
    return GrpcConversation(address, "/shotbase.v1.Library/Search", token, requests)


def _speed(connect: Connect, clients: int) -> dict[str, int]:
    with ExitStack() as stack:
        conversations = [stack.enter_context(closing(connect())) for _ in range(clients)]
        drive(conversations, for_seconds(_SECONDS / 10))
        start = perf_counter()
        seconds = drive(conversations, for_seconds(_SECONDS))
        rate = round(len(seconds) / (perf_counter() - start))
    median, slow = np.percentile(seconds, [50, 99]) * 1e6
    return {"queries_per_second": rate, "median_us": round(median), "p99_us": round(slow)}

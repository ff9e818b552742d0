"""Timing features beside a running server, which is started anew after a call that overran."""

import shutil
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from statistics import median, median_low
from time import perf_counter
from typing import NamedTuple

import grpc

from benchmarks.features.feature import (
    ADMIN,
    NOBODY,
    VIEWER,
    Arguments,
    Calls,
    Feature,
    Interface,
    filled,
)
from benchmarks.features.interfaces import CommandLine, Failed, Grpc, Http, Timed, Timer
from benchmarks.features.library import reset_access
from benchmarks.features.subjects import subjects
from catalog.errors import ShotbaseError, Unavailable
from catalog.settings import Settings
from catalog.storage.locations import display_name
from ops.bench import Row
from ops.bench.scratch_library import scratch_folder
from ops.bench.server_process import ServerProcess
from ops.owner_socket import running_server
from service.store.files import files_to_mine
from shotbase import Client

_MOST_CALLS = 10
_PATIENCE_FOR_A_SECOND_LATER_CALL = 4  # times the seconds of a row
_ABOUT_ONESELF = ("Changes", "Library", "Links", "Playlists")  # the admin prepares all else


class Pace(NamedTuple):
    seconds: float  # spent on the later calls of a row
    limit: float  # seconds that one call may take

    def is_enough(self, calls: int, spent: float) -> bool:
        patience = _PATIENCE_FOR_A_SECOND_LATER_CALL if calls == 2 else 1
        return calls >= _MOST_CALLS or (calls > 1 and spent > patience * self.seconds)


def feature_rows(
    settings: Settings,
    videos: Path,
    features: Sequence[Feature],
    interfaces: Sequence[Interface],
    pace: Pace,
) -> Iterator[Row]:
    pending = deque(features)
    while pending:
        with ExitStack() as stack:
            rig = _FeatureBench(stack, settings, videos, pace)
            while pending and not rig.is_stuck:
                feature = pending.popleft()
                for interface in filter(feature.is_offered_by, interfaces):
                    place = {"feature": feature.name, "interface": interface.value}
                    yield place | rig.measure(feature, interface)


class _FeatureBench:
    """A server, and the clients of each interface. They last as long as the stack."""

    def __init__(self, stack: ExitStack, settings: Settings, videos: Path, pace: Pace) -> None:
        self.is_stuck = False
        self._stack, self._settings, self._pace = stack, settings, pace
        self._folder = stack.enter_context(scratch_folder())
        self._server = server = stack.enter_context(ServerProcess(settings, "--no-worker"))
        with Client(str(running_server(settings))) as owner:
            self._passwords = reset_access(owner)
        clients = {
            user: stack.enter_context(Client(server.address, timeout=None, retry=False))
            for user in (*self._passwords, NOBODY)
        }
        tokens = {user: clients[user].login(user, word) for user, word in self._passwords.items()}
        files = {display_name(path): Path(str(path)) for path in files_to_mine([videos])}
        self._draws = subjects(clients[VIEWER], clients[ADMIN], files, self._folder)
        self._grpc = Grpc(clients, pace.limit)
        self._timers: dict[Interface, Timer] = {
            Interface.GRPC: self._grpc,
            Interface.HTTP: Http(server.url, tokens, pace.limit),
            Interface.CLI: CommandLine(settings, pace.limit),
        }

    def measure(self, feature: Feature, interface: Interface) -> Row:
        if self.is_stuck:
            return {"problem": "not tried"}
        calls: list[Timed] = []
        problem = ""
        try:
            timer = self._timers.get(interface) or self._open_page()
            self._server.wait_until_idle()
            calls.append(self._call(timer, feature))
            start = perf_counter()
            while not feature.once and not self._pace.is_enough(len(calls), perf_counter() - start):
                calls.append(self._call(timer, feature))
        except TimeoutError:
            self.is_stuck, problem = True, f"over {self._pace.limit:g} s"
            self._server.process.kill()  # it is still at work on that call
        except (ShotbaseError, ConnectionError, grpc.RpcError) as error:
            self.is_stuck, problem = self._server.process.poll() is not None, f"failed: {error}"
        if problem:
            return _figures(calls) | {"problem": problem}
        return _figures(calls) | {"peak_mib": self._server.peak_bytes() >> 20}

    def _call(self, timer: Timer, feature: Feature) -> Timed:
        arguments = Arguments(self._draws, password=self._passwords[VIEWER], folder=self._folder)
        self._send(feature.user, feature.before, arguments)
        if feature.uncached:
            self._server.wait_until_idle()
            shutil.rmtree(self._settings.data / "media", ignore_errors=True)
        try:
            timed = timer.time(feature, arguments)
        except Failed as failure:
            if feature.refusal and feature.refusal in str(failure):
                return Timed(failure.seconds)
            raise
        if feature.refusal:
            raise Unavailable("it was not refused")
        self._send(feature.user, feature.after, arguments)
        return timed

    def _send(self, user: str, calls: Calls, arguments: Arguments) -> None:
        for name, fields in calls.items():
            service, _, method = name.partition(".")
            sender = (VIEWER if user == NOBODY else user) if service in _ABOUT_ONESELF else ADMIN
            _, arguments[method] = self._grpc.ask(sender, name, filled(fields, arguments))

    def _open_page(self) -> Timer:
        from benchmarks.chromium import chromium  # the other interfaces need no Playwright
        from benchmarks.features.page import WebPage

        browser, server = self._stack.enter_context(chromium()), self._server
        page = WebPage(
            browser, server.url, self._passwords, server.wait_until_idle, self._pace.limit
        )
        return self._timers.setdefault(Interface.PAGE, page)


def _figures(calls: Sequence[Timed]) -> Row:
    milliseconds = [1000 * call.seconds for call in calls]
    row: Row = {"calls": len(calls)}
    if calls:
        row["first_ms"] = round(milliseconds[0], 1)
    if calls[1:]:
        row["later_ms"] = round(median(milliseconds[1:]), 1)
    if items := [call.items for call in calls if call.items is not None]:
        row["items"] = median_low(items)
    return row

"""Shotbase's commands in processes of their own."""

import os
import re
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from catalog.errors import Unavailable
from catalog.settings import Settings
from ops.followers import FOLLOWER

_QUIET_SECONDS = 0.04  # four ticks of the kernel's clock
_LONGEST_WAIT_FOR_QUIET = 3.0


def command(*arguments: str | Path) -> list[str]:
    return [sys.executable, "-m", "ops.cli", *map(str, arguments)]


def environment(settings: Settings) -> dict[str, str]:
    return os.environ | {
        "SHOTBASE_DATA": str(settings.data),
        "SHOTBASE_MODELS": str(settings.models),
        "SHOTBASE_STORAGE": str(settings.storage or ""),
        "SHOTBASE_DATABASE_URL": settings.database_url or "",
        "SHOTBASE_PROCESSES": str(settings.processes or ""),
    }


class CommandProcess:
    """Runs until the end of its `with`. `log` holds the last lines of its standard error."""

    def __init__(self, arguments: Sequence[str | Path], variables: Mapping[str, str]) -> None:
        self.process = subprocess.Popen(
            command(*arguments), env=variables, stderr=subprocess.PIPE, text=True
        )
        self.log: deque[str] = deque(maxlen=1000)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait()

    def _wait_for(self, pattern: str) -> re.Match[str]:
        lines = self.process.stderr or ()
        for line in lines:
            self.log.append(line)
            if ready := re.search(pattern, line):
                threading.Thread(target=self.log.extend, args=[lines], daemon=True).start()
                return ready
        self.process.wait()
        raise Unavailable(f"the process ended before it was ready: {''.join(self.log)}")


class ServerProcess(CommandProcess):
    """`shotbase serve` on free loopback ports, ready when it is made."""

    def __init__(self, settings: Settings, *arguments: str | Path) -> None:
        ports = "--grpc-port=0", "--http-port=0"
        super().__init__(["serve", *ports, *arguments], environment(settings))
        ready = self._wait_for(r"Serving gRPC on (\S+) and HTTP on ([^\s\"]+)")
        self.address, self.url = ready.groups()

    def followers(self) -> list[int]:
        """The ids of its other processes that answer requests."""
        found = []
        for folder in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):  # it has ended
                is_child = int(_status(int(folder.name))[1]) == self.process.pid
                if is_child and FOLLOWER.encode() in (folder / "cmdline").read_bytes():
                    found.append(int(folder.name))
        return found

    def resident_bytes(self) -> int:
        """Mapped pages included, each once."""
        return sum(map(proportional_bytes, (self.process.pid, *self.followers())))

    def peak_bytes(self) -> int:
        """The most that any one of its processes has held, mapped pages included."""
        files = (Path(f"/proc/{one}/status") for one in (self.process.pid, *self.followers()))
        return max(int(re.findall(r"VmHWM:\s+(\d+)", file.read_text())[0]) for file in files) << 10

    def processor_seconds(self) -> float:
        return sum(map(processor_seconds, (self.process.pid, *self.followers())))

    def wait_until_idle(self) -> None:
        """Until it has done the work that earlier requests left behind, or for a few seconds."""
        deadline, before = time.monotonic() + _LONGEST_WAIT_FOR_QUIET, None
        while (spent := self.processor_seconds()) != before and time.monotonic() < deadline:
            before = spent
            time.sleep(_QUIET_SECONDS)


def processor_seconds(process_id: int) -> float:
    """Of all its threads: `utime` and `stime`."""
    return sum(map(int, _status(process_id)[11:13])) / os.sysconf("SC_CLK_TCK")


def proportional_bytes(process_id: int) -> int:
    """Its memory, with a page that is mapped several times divided among those mappings."""
    rollup = Path(f"/proc/{process_id}/smaps_rollup").read_text()
    return int(re.findall(r"^Pss: +(\d+)", rollup, re.MULTILINE)[0]) << 10


def _status(process_id: int) -> list[str]:
    """The fields of proc_pid_stat(5), from the third on."""
    return Path(f"/proc/{process_id}/stat").read_text().rpartition(")")[2].split()

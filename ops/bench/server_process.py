"""Shotbase's commands in processes of their own."""

import os
import re
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from catalog.errors import Unavailable
from catalog.settings import Settings

_QUIET_SECONDS = 0.04  # four ticks of the kernel's clock
_LONGEST_WAIT_FOR_QUIET = 3.0


def command(*arguments: str | Path) -> list[str]:
    return [sys.executable, "-m", "ops.cli", *map(str, arguments)]


def environment(settings: Settings) -> dict[str, str]:
    return os.environ | {
        "SHOTBASE_DATA": str(settings.data),
        "SHOTBASE_MODELS": str(settings.models),
        "SHOTBASE_DATABASE_URL": settings.database_url or "",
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

    def resident_bytes(self) -> int:
        """Mapped pages included."""
        pages = Path(f"/proc/{self.process.pid}/statm").read_text().split()[1]
        return int(pages) * os.sysconf("SC_PAGE_SIZE")

    def wait_until_idle(self) -> None:
        """Until it has done the work that earlier requests left behind, or for a few seconds."""
        deadline, before = time.monotonic() + _LONGEST_WAIT_FOR_QUIET, None
        while (ticks := self._processor_ticks()) != before and time.monotonic() < deadline:
            before = ticks
            time.sleep(_QUIET_SECONDS)

    def _processor_ticks(self) -> list[str]:
        """`utime` and `stime`, the 14th and 15th fields in proc_pid_stat(5)."""
        return Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]

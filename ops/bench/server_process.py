"""A real `shotbase serve` in a process of its own, on free loopback ports."""

import os
import re
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from catalog.errors import Unavailable
from catalog.settings import Settings

_READY = re.compile(r"Serving gRPC on (\S+) and HTTP on ([^\s\"]+)")


def command(*arguments: str | Path) -> list[str]:
    return [sys.executable, "-m", "ops.cli", *map(str, arguments)]


def environment(settings: Settings) -> dict[str, str]:
    return os.environ | {
        "SHOTBASE_DATA": str(settings.data),
        "SHOTBASE_MODELS": str(settings.models),
        "SHOTBASE_DATABASE_URL": settings.database_url or "",
    }


class ServerProcess:
    """Ready when it is made. `log` holds the last lines of its standard error."""

    def __init__(self, settings: Settings, *arguments: str | Path) -> None:
        self.process = subprocess.Popen(
            command("serve", "--grpc-port=0", "--http-port=0", *arguments),
            env=environment(settings),
            stderr=subprocess.PIPE,
            text=True,
        )
        lines = self.process.stderr or ()
        self.log: deque[str] = deque(maxlen=1000)
        for line in lines:
            self.log.append(line)
            if ready := _READY.search(line):
                self.address, self.url = ready.groups()
                break
        else:
            self.process.wait()
            raise Unavailable(f"the server did not start: {''.join(self.log)}")
        threading.Thread(target=self._keep_reading, args=[lines], daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait()

    def resident_bytes(self) -> int:
        """Mapped pages included."""
        pages = Path(f"/proc/{self.process.pid}/statm").read_text().split()[1]
        return int(pages) * os.sysconf("SC_PAGE_SIZE")

    def _keep_reading(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.log.append(line)

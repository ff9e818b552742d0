"""SeaweedFS, from conda-forge. The first use on a machine downloads it."""

import os
import platform
import socket
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from catalog.errors import Unavailable
from catalog.storage import s3
from ops.postgres.packages import download_packages, install_packages

BUCKET = "archive"
HOST = "127.0.0.1"

_KEYS = {"AWS_ACCESS_KEY_ID": "loopback-key", "AWS_SECRET_ACCESS_KEY": "loopback-secret"}
_PORTS = [f"{p}.port{kind}" for p in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
_OPTIONS = (
    *("-s3", f"-ip={HOST}", f"-ip.bind={HOST}", "-s3.port.iceberg=0", "-master.telemetry=false"),
    *("-master.volumeSizeLimitMB=256", "-volume.max=100", "-volume.minFreeSpace=0"),
    *("-master.raftHashicorp", "-master.electionTimeout=1s", "-master.heartbeatInterval=100ms"),
)
_STARTS = 3  # another process may take a port before it does
_PATIENCE_SECONDS = 120


class Ports(NamedTuple):
    s3: int
    filer: int  # of the server's own interface, which needs no signature


@contextmanager
def pointed_at(port: int, **more: str) -> Iterator[None]:
    """This process and its children use that store, and no account, file or host of the user's."""
    before = os.environ.copy()
    wanted = _KEYS | {
        "AWS_ENDPOINT_URL": f"http://{HOST}:{port}",
        "AWS_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "no_proxy": f"{HOST},{before.get('no_proxy', '')}",
    }
    changed = {*wanted, *more, *(name for name in before if name.startswith("AWS_"))}
    _set(changed, wanted | more)
    try:
        yield
    finally:
        _set(changed, before)


def _set(names: set[str], values: Mapping[str, str]) -> None:
    for name in names:
        if name in values:
            os.environ[name] = values[name]
        else:
            os.environ.pop(name, None)


@contextmanager
def seaweed(models: Path) -> Iterator[Ports]:
    """It has the empty bucket `BUCKET`."""
    program, log = _program(models / "seaweedfs"), ""
    for _ in range(_STARTS):
        with TemporaryDirectory(prefix="weed-") as folder, Path(folder, "log").open("w+") as output:
            ports = dict(zip(_PORTS, _free_ports(len(_PORTS)), strict=True))
            options = [f"-{name}={port}" for name, port in ports.items()]
            options += (f"-{part}.localSocket={folder}/{part}" for part in ("filer", "s3"))
            command = [
                str(program),
                "-logtostderr",
                "server",
                f"-dir={folder}",
                *_OPTIONS,
                *options,
            ]
            environment = _KEYS | {"HOME": folder, "TMPDIR": folder}
            with subprocess.Popen(
                command, cwd=folder, env=environment, stdout=output, stderr=output
            ) as process:
                try:
                    if _becomes_ready(process, ports["s3.port"]):
                        yield Ports(ports["s3.port"], ports["filer.port"])
                        return
                finally:
                    process.kill()
                    for port in ports.values():  # it has no option for the place of these
                        for left in Path("/tmp").glob(f"seaweedfs-*-grpc-{port}.sock"):
                            left.unlink(missing_ok=True)
            log = Path(folder, "log").read_text()
    raise Unavailable(f"SeaweedFS did not start: {log[-2000:]}")


def _program(folder: Path) -> Path:
    packages = download_packages(
        folder / f"packages-{platform.machine()}",
        ["seaweedfs >=4.18,<5"],
        lambda cause: Unavailable(f"cannot download SeaweedFS: {cause}"),
    )
    return install_packages(packages, folder) / "bin" / "weed"


def _free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        held = [stack.enter_context(socket.create_server((HOST, 0))) for _ in range(count)]
        return [one.getsockname()[1] for one in held]


def _becomes_ready(process: "subprocess.Popen[bytes]", port: int) -> bool:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    with pointed_at(port, AWS_MAX_ATTEMPTS="1"):
        while process.poll() is None and time.monotonic() < deadline:
            with suppress(s3.StoreFailure):
                s3.request("create_bucket", BUCKET)
            with suppress(s3.StoreFailure):
                for size in (1, 1 << 16):  # a second write waits some seconds for more volumes
                    s3.request("put_object", BUCKET, Key="ready", Body=bytes(size))
                s3.request("delete_object", BUCKET, Key="ready")
                return True
            time.sleep(0.2)
    return False

"""gRPC servers that answer every call with nothing: the limit for any server built on grpcio."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import grpc

from service.api.grpc.loop import on_loop


@contextmanager
def empty_servers(processes: int) -> Iterator[str]:
    """Yields the address that they share."""
    address, pipe = "127.0.0.1:0", subprocess.PIPE
    with ExitStack() as stack:
        for _ in range(processes):
            command = [sys.executable, "-m", __name__, address]
            server = stack.enter_context(subprocess.Popen(command, stdin=pipe, stdout=pipe))
            assert server.stdout
            address = f"127.0.0.1:{int(server.stdout.readline())}"
        yield address


class _Nothing(grpc.GenericRpcHandler):
    def __init__(self) -> None:
        async def answer(_request: bytes, _context: object) -> bytes:
            return b""

        self._handler: Any = grpc.unary_unary_rpc_method_handler(answer)

    def service(self, handler_call_details: grpc.HandlerCallDetails) -> Any:
        return self._handler


async def _start(address: str) -> grpc.aio.Server:
    server = grpc.aio.server(handlers=[_Nothing()])
    port = server.add_insecure_port(address)
    await server.start()
    print(port, flush=True)
    return server


if __name__ == "__main__":
    running = on_loop(_start(sys.argv[1]))
    sys.stdin.read()
    on_loop(running.stop(0))

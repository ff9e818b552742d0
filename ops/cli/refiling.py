"""Waiting for a call that re-files the library, with its progress on show."""

from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, TypeVar

from catalog.vocabulary import Progress, ignore_progress
from ops.cli.output import progress_bar, say

if TYPE_CHECKING:
    import grpc

    from shotbase import Client

_T = TypeVar("_T")
_POLL_SECONDS = 0.5
_LABELS = {"dry_run": "Dry run", "filing": "Filing shots", "indexing": "Indexing them"}


def watched(client: "Client", call: "grpc.Future[_T]", *, dry_run: bool) -> _T:
    """Ctrl-C cancels the change, or says why it cannot."""
    from shotbase.v1.curation_pb2 import CancelRefilingRequest

    try:
        return _result(client, call, dry_run)
    except KeyboardInterrupt:
        call.cancel()
        if not dry_run:
            client.curation.CancelRefiling(CancelRefilingRequest())
            say("Cancelled. Nothing was changed.")
        raise


def _result(client: "Client", call: "grpc.Future[_T]", dry_run: bool) -> _T:
    import grpc

    from shotbase.v1.curation_pb2 import GetRefilingRequest

    stage = ""
    progress: Progress = ignore_progress
    with ExitStack() as bar:
        while True:
            with suppress(grpc.FutureTimeoutError):
                return call.result(_POLL_SECONDS)
            with suppress(grpc.RpcError):  # the call itself tells of any failure that matters
                status = client.curation.GetRefiling(GetRefilingRequest(dry_run=dry_run))
                if status.stage not in ("", stage):
                    stage = status.stage
                    bar.close()
                    progress = bar.enter_context(progress_bar(_LABELS[stage]))
                progress(status.progress)

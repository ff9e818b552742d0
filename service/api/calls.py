"""Every call of the API, found from the descriptors, with the checks that all of them share."""

import logging
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from catalog import errors
from catalog.database import OUTAGES, outage
from catalog.disk import full_disk
from catalog.storage.s3 import StoreFailure
from service.api.caller import Caller
from service.api.handlers import (
    admin,
    auth,
    changes,
    collections,
    curation,
    editor,
    improvements,
    jobs,
    library,
    links,
    masks,
    metadata,
    playlists,
    review,
    speech,
    threads,
    viewings,
    words,
)
from shotbase.v1 import (
    admin_pb2,
    auth_pb2,
    changes_pb2,
    collections_pb2,
    curation_pb2,
    editor_pb2,
    improvements_pb2,
    jobs_pb2,
    library_pb2,
    links_pb2,
    masks_pb2,
    metadata_pb2,
    playlists_pb2,
    review_pb2,
    speech_pb2,
    threads_pb2,
    viewings_pb2,
    words_pb2,
)

MAX_REQUEST_BYTES = 32 << 20

SERVICES: dict[ServiceDescriptor, ModuleType] = {
    auth_pb2.DESCRIPTOR.services_by_name["Auth"]: auth,
    changes_pb2.DESCRIPTOR.services_by_name["Changes"]: changes,
    library_pb2.DESCRIPTOR.services_by_name["Library"]: library,
    collections_pb2.DESCRIPTOR.services_by_name["Collections"]: collections,
    curation_pb2.DESCRIPTOR.services_by_name["Curation"]: curation,
    editor_pb2.DESCRIPTOR.services_by_name["Editor"]: editor,
    admin_pb2.DESCRIPTOR.services_by_name["Admin"]: admin,
    improvements_pb2.DESCRIPTOR.services_by_name["Improvements"]: improvements,
    jobs_pb2.DESCRIPTOR.services_by_name["Jobs"]: jobs,
    links_pb2.DESCRIPTOR.services_by_name["Links"]: links,
    masks_pb2.DESCRIPTOR.services_by_name["Masks"]: masks,
    metadata_pb2.DESCRIPTOR.services_by_name["Metadata"]: metadata,
    playlists_pb2.DESCRIPTOR.services_by_name["Playlists"]: playlists,
    review_pb2.DESCRIPTOR.services_by_name["Review"]: review,
    speech_pb2.DESCRIPTOR.services_by_name["Speech"]: speech,
    threads_pb2.DESCRIPTOR.services_by_name["Threads"]: threads,
    viewings_pb2.DESCRIPTOR.services_by_name["Viewings"]: viewings,
    words_pb2.DESCRIPTOR.services_by_name["Words"]: words,
}
_FOR_ANYONE = {"Auth.Login", "Links.OpenLink"}
_FOR_ANY_USER = {
    *("Auth", "Library", "Links", "Playlists", "Threads", "Words"),
    "Changes.WatchVideos",
    "Collections.ListCollections",
}
_FOR_MANAGERS = {  # their handlers keep them to their collections; all else is for admins
    *("Admin.GetPolicy", "Admin.ApplyPolicy", "Admin.Explain"),
    *("Admin.AddRule", "Admin.RemoveRule", "Admin.LiftRule"),
    *("Curation.GetHierarchy", "Curation.AddPin", "Curation.ListPins", "Curation.RemovePin"),
    *("Curation.HoldVideo", "Curation.ReleaseVideo", "Curation.DeleteVideo"),
    *("Editor.EditLines", "Editor.ReplaceTerm", "Editor.RemoveTrack", "Editor.RestoreTrack"),
    *("Editor.EditChapter", "Editor.ResetChapters"),
    *("Jobs.Upload", "Jobs.GetJob", "Jobs.ListJobs", "Jobs.CancelJob", "Jobs.RetryJob"),
    *("Jobs.StartUpload", "Jobs.ContinueUpload", "Jobs.CancelUpload"),
    *("Masks.ListBoxes", "Masks.DrawBox", "Masks.ClearTrack", "Masks.RemoveCorrection"),
    *("Metadata.SetMetadata", "Metadata.ImportMetadata", "Collections.AddCollection"),
    *("Speech.GetGlossary", "Speech.SetGlossary", "Speech.GetLanguage", "Speech.SetLanguage"),
    *("Changes.WatchJobs", "Viewings.ListViewingTotals"),
}

_STATUSES: dict[type[Exception], str] = {
    errors.InvalidInput: "INVALID_ARGUMENT",
    errors.NotFound: "NOT_FOUND",
    errors.Unauthenticated: "UNAUTHENTICATED",
    errors.PermissionDenied: "PERMISSION_DENIED",
    errors.Refused: "FAILED_PRECONDITION",
    errors.Conflict: "ABORTED",
    errors.LimitExceeded: "RESOURCE_EXHAUSTED",
    errors.Unavailable: "UNAVAILABLE",
}
_REFUSALS = (errors.Unauthenticated, errors.PermissionDenied, errors.NotFound)

_log = logging.getLogger(__name__)


class Failure(Exception):
    """What a client is told. `status` is the name of a gRPC status code."""

    def __init__(self, status: str, message: str) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True, slots=True)
class Call:
    method: MethodDescriptor
    name: str  # such as `Library.Search`
    request_type: type[Message]
    response_type: type[Message]
    handler: Callable[[Caller, Any], Any]
    admit: Callable[[Caller], object]

    @property
    def path(self) -> str:
        return f"/{self.method.containing_service.full_name}/{self.method.name}"

    def is_open_to(self, caller: Caller) -> bool:
        """By memory alone, so enough only to let the sender speak."""
        if self.admit is _admit_anyone or caller.claim.is_owner:
            return True
        return self.admit is _admit_any_user and caller.is_familiar

    def check_admission(self, caller: Caller) -> None:
        """Raises a `Failure`."""
        try:
            self.admit(caller)
        except Exception as error:
            raise failure(caller, self.name, error) from error

    def answer(self, caller: Caller, request: object) -> Any:
        """The response, or a `Failure`."""
        try:
            self.admit(caller)
            return self.handler(caller, request)
        except Exception as error:
            raise failure(caller, self.name, error) from error

    def stream(self, caller: Caller, request: object) -> Generator[Any, None, None]:
        """As `answer`, for a call with many responses."""
        try:
            self.admit(caller)
            yield from self.handler(caller, request)
        except Exception as error:
            raise failure(caller, self.name, error) from error


def calls_of(service: ServiceDescriptor) -> Iterator[Call]:
    """A call's handler is the function of its name, in snake case, in its service's module."""
    for method in service.methods:
        name = f"{service.name}.{method.name}"
        handler = getattr(SERVICES[service], re.sub(r"\B([A-Z])", r"_\1", method.name).lower())
        admit: Callable[[Caller], object] = Caller.require_admin
        if name in _FOR_ANYONE:
            admit = _admit_anyone
        elif service.name in _FOR_ANY_USER or name in _FOR_ANY_USER:
            admit = _admit_any_user
        elif name in _FOR_MANAGERS:
            admit = Caller.require_manager
        types = GetMessageClass(method.input_type), GetMessageClass(method.output_type)
        yield Call(method, name, *types, handler, admit)


def failure(caller: Caller, call: str, error: Exception) -> Failure:
    """Audits refusals, and keeps the detail of a fault from the client."""
    if isinstance(error, _REFUSALS) and call not in _FOR_ANYONE:
        with suppress(errors.Unavailable):  # the caller is refused either way
            caller.actor.audit("refused", call=call, reason=str(error))
    if cause := full_disk(error, settings := caller.library.settings):
        _log.error("%s: %s", call, cause)
        return Failure("UNAVAILABLE", full_disk(error, settings, with_path=caller.claim.is_owner))
    if isinstance(error, OUTAGES):
        _log.error("%s: %s", call, outage(error))
        return Failure("UNAVAILABLE", "the database is unavailable")
    if isinstance(error, StoreFailure) and not caller.claim.is_owner:  # it may name a bucket
        _log.error("%s: %s", call, error)
        return Failure("UNAVAILABLE", "the storage is unavailable; the server's log has the cause")
    if (status := status_of(error)) != "INTERNAL":
        return Failure(status, str(error))
    _log.error("%s failed", call, exc_info=error)
    return Failure("INTERNAL", "the server failed; its log has the cause")


def status_of(error: Exception) -> str:
    if isinstance(error, Failure):
        return error.status
    return next((name for kind, name in _STATUSES.items() if isinstance(error, kind)), "INTERNAL")


def _admit_anyone(_caller: Caller) -> None:
    pass


def _admit_any_user(caller: Caller) -> object:
    return caller.principal

"""shotbase.v1.Metadata"""

from service.caller import Caller
from shotbase.v1 import metadata_pb2 as pb


def set_metadata(caller: Caller, request: pb.SetMetadataRequest) -> pb.SetMetadataResponse:
    raise NotImplementedError


def import_metadata(caller: Caller, request: pb.ImportMetadataRequest) -> pb.ImportMetadataResponse:
    raise NotImplementedError

"""Messages as plain data."""

from typing import Any

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message


def as_document(message: Message) -> dict[str, Any]:
    """Ready for `json.dumps`, under the field names of the .proto files, defaults included."""
    return MessageToDict(
        message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
    )

"""Messages as JSON and as the parameters of a URL."""

from typing import TypeVar

from flask import Response, request
from google.protobuf.json_format import MessageToJson, Parse, ParseDict, ParseError
from google.protobuf.message import Message

from catalog.errors import InvalidInput
from service.api.http.browser import AS_USER

_M = TypeVar("_M", bound=Message)
_TRUTHS = {"true": True, "false": False}  # protobuf reads numbers from text, but not these


class JsonCodec:
    """Writes empty lists and zeros too. A misspelt filter is an error, not a wider search."""

    def name(self) -> str:
        return "json"

    def encode(self, message: Message) -> bytes:
        text = MessageToJson(message, indent=None, always_print_fields_with_no_presence=True)
        return text.encode()

    def decode(self, data: bytes | bytearray, message_class: type[_M]) -> _M:
        if not data.lstrip().startswith(b"{"):  # protobuf would read [] as an empty message
            raise InvalidInput("a request is a JSON object")
        return Parse(bytes(data), message_class())


def json_response(message: Message) -> Response:
    return Response(JsonCodec().encode(message), mimetype="application/json")


def from_query(message: _M, *others: str, **from_path: str) -> _M:
    """A URL's parameters are named as the message's fields, but for some `others`."""
    fields: dict[str, str | bool] = {
        name: _TRUTHS.get(value, value) if _is_flag(message, name) else value
        for name, value in request.args.items()
        if name not in (AS_USER, *others)
    }
    try:
        return ParseDict(fields | from_path, message)
    except ParseError as error:
        raise InvalidInput(str(error).partition("\n")[0]) from None


def _is_flag(message: Message, name: str) -> bool:
    return isinstance(getattr(message, name, None), bool)

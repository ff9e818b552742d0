"""Prints the API as TypeScript declarations, so that tsc holds the page to the .proto files."""

from collections.abc import Iterable, Iterator
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from google.protobuf.descriptor import Descriptor, FieldDescriptor, FileDescriptor

import shotbase.v1

# In JSON, bytes, times and 64-bit integers are strings.
_SCALARS = {
    FieldDescriptor.CPPTYPE_BOOL: "boolean",
    FieldDescriptor.CPPTYPE_DOUBLE: "number",
    FieldDescriptor.CPPTYPE_FLOAT: "number",
    FieldDescriptor.CPPTYPE_INT32: "number",
    FieldDescriptor.CPPTYPE_UINT32: "number",
}
_PACKAGE = "shotbase.v1."


def declarations(files: list[FileDescriptor]) -> Iterator[str]:
    yield "declare namespace Api {"
    for file in files:
        yield from _interfaces(file.message_types_by_name.values())
    yield "interface Calls {"
    for service in (service for file in files for service in file.services_by_name.values()):
        for method in service.methods:
            pair = f"[{_name(method.input_type)}, {_name(method.output_type)}]"
            yield f'"{service.name}.{method.name}": {pair};'
    yield "}}"


def _interfaces(messages: Iterable[Descriptor]) -> Iterator[str]:
    for message in messages:
        fields = (f"{f.json_name}{'?' * f.has_presence}: {_type(f)};" for f in message.fields)
        yield f"interface {_name(message)} {{ {' '.join(fields)} }}"
        yield from _interfaces(message.nested_types)


def _type(field: Any) -> str:
    message = field.message_type
    if message and message.GetOptions().map_entry:
        return f"Record<string, {_type(message.fields_by_name['value'])}>"
    is_own = message and message.full_name.startswith(_PACKAGE)
    single = _name(message) if is_own else _SCALARS.get(field.cpp_type, "string")
    return f"{single}[]" if field.is_repeated else single


def _name(message: Descriptor) -> str:
    return message.full_name.removeprefix(_PACKAGE).replace(".", "")


if __name__ == "__main__":
    names = [name for _, name, _ in iter_modules(shotbase.v1.__path__) if name.endswith("_pb2")]
    print(*declarations([import_module(_PACKAGE + name).DESCRIPTOR for name in names]), sep="\n")

"""The log of a server or a worker, on standard error: one line of text or of JSON per event."""

import json
import logging
from datetime import UTC, datetime

from catalog.settings import choice
from ops.cli.output import printable

_LEVELS = {name: getattr(logging, name.upper()) for name in ("debug", "info", "warning", "error")}
_OWN_PACKAGES = ("acl", "catalog", "indexer", "ops", "retrieval", "service")


def start_logging() -> bool:
    """As the environment asks. Returns whether the log is JSON."""
    as_json = choice("SHOTBASE_LOG_FORMAT", {"text": False, "json": True}, "text")
    level = choice("SHOTBASE_LOG_LEVEL", _LEVELS, "info" if as_json else "warning")
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines() if as_json else TextLines())
    # Libraries stay at warnings: below that they print queries, addresses and headers.
    logging.basicConfig(level=max(level, logging.WARNING), handlers=[handler], force=True)
    logging.captureWarnings(True)
    for package in _OWN_PACKAGES:
        logging.getLogger(package).setLevel(level)
    return as_json


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = {
            "time": _time(record),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "message": record.getMessage(),
        }
        if record.exc_info:
            fields["exception"] = self.formatException(record.exc_info)
        return json.dumps(fields)


class TextLines(logging.Formatter):
    """A traceback is indented, so that no user's text in it can pass for an event."""

    def format(self, record: logging.LogRecord) -> str:
        lines = [f"{_time(record)} {record.levelname.lower()} {record.name}: {record.getMessage()}"]
        if record.exc_info:
            lines += (f"  {line}" for line in self.formatException(record.exc_info).splitlines())
        return "\n".join(map(printable, lines))


def _time(record: logging.LogRecord) -> str:
    return datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")

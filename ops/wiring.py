"""Opening a library in this process."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from catalog.settings import Settings
from ops.postgres.connection import open_database
from service.library import Library


@contextmanager
def open_library(settings: Settings) -> Iterator[Library]:
    with open_database(settings) as engine, closing(Library(engine, settings)) as library:
        yield library

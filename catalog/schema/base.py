"""The metadata that every table joins, and shorthands for columns."""

import secrets
from typing import Any

from sqlalchemy import Column, DateTime, MetaData, func

metadata = MetaData(
    naming_convention={
        "pk": "%(table_name)s_pk",
        "fk": "%(table_name)s_%(column_0_name)s_fk",
        "uq": "%(table_name)s_%(column_0_N_name)s_uq",
        "ix": "%(table_name)s_%(column_0_N_name)s_ix",
        "ck": "%(table_name)s_%(constraint_name)s_ck",
    }
)


def required(name: str, *definition: Any, **options: Any) -> Column[Any]:
    """A column that is never null."""
    return Column(name, *definition, nullable=False, **options)


def moment(name: str) -> Column[Any]:
    """When a row was written."""
    return required(name, DateTime(timezone=True), server_default=func.now())


def new_stamp() -> int:
    """For a cache to go by. Unlike a counter, it does not recur after a restore or a failover."""
    return secrets.randbits(63)

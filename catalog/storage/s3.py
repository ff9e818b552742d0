"""Requests to S3, and what their failures mean. No message names the endpoint or a credential.

boto3 is the client, since object_store's bindings fail a whole listing on one key such as `a//b`.
"""

import errno
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import lru_cache
from typing import Any

from catalog.errors import Unavailable

_ATTEMPTS = 4  # with these timeouts, a silent store is given up on before a job counts as hung
_CONNECT_SECONDS, _READ_SECONDS = 5, 20
_CONNECTIONS = 64

_WRONG_REGION = "the bucket is in another region; set AWS_REGION"
_CAUSES = {
    "InvalidAccessKeyId": "the object store does not know the key in AWS_ACCESS_KEY_ID",
    "SignatureDoesNotMatch": "the object store refuses AWS_SECRET_ACCESS_KEY",
    "ExpiredToken": "AWS_SESSION_TOKEN has expired",
    "InvalidToken": "the object store refuses AWS_SESSION_TOKEN",
    "RequestTimeTooSkewed": "this machine's clock is too far from the object store's",
    "AuthorizationHeaderMalformed": _WRONG_REGION,
    "PermanentRedirect": _WRONG_REGION,
    "NoSuchBucket": 'there is no bucket "{bucket}"',
    "AccessDenied": '{name}: the bucket "{bucket}" does not allow {operation} with these keys',
    "InvalidObjectState": "{name}: it is archived; restore it in the bucket, and then retry",
}
_BUSY = (
    "SlowDown",
    "RequestTimeout",
    "Throttling",
    "OperationAborted",
    "InternalError",
    "NoSuchUpload",
)


class StoreFailure(Unavailable):
    """It says nothing of a file's content, nor of whether the file is there."""


class StoreAway(StoreFailure):
    """The store is down, slow or throttling, and waiting may help."""


class StoreRefusal(StoreFailure):
    """Someone has to mend the keys, the bucket or the object."""


class Replaced(StoreFailure):
    """The version of an object that was being read is there no longer."""

    def __str__(self) -> str:
        return f"{self.args[0]}: it was replaced or removed while it was being read"


def request(operation: str, bucket: str, **parameters: Any) -> dict[str, Any]:
    """One of boto3's, retried. A missing key raises FileNotFoundError."""
    with explained(bucket, parameters.get("Key") or parameters.get("Prefix", "")):
        response: dict[str, Any] = getattr(_client(), operation)(Bucket=bucket, **parameters)
        return response


def listing(bucket: str, prefix: str, **parameters: Any) -> Iterator[dict[str, Any]]:
    """Every page. One may be short or empty, and only `IsTruncated` tells of more."""
    while True:
        page = request("list_objects_v2", bucket, Prefix=prefix, **parameters)
        token = page.get("NextContinuationToken")
        if "IsTruncated" not in page or (page["IsTruncated"] and not token):
            raise StoreAway("the object store's listing broke off")
        yield page
        if not page["IsTruncated"]:
            return
        parameters["ContinuationToken"] = token


def head(bucket: str, key: str) -> dict[str, Any]:
    try:
        return request("head_object", bucket, Key=key)
    except (FileNotFoundError, StoreRefusal):
        # HEAD's answer has no body, so only a listing tells a missing bucket or a wrong key.
        request("list_objects_v2", bucket, Prefix=key, MaxKeys=1)
        raise


@contextmanager
def tidying() -> Iterator[None]:
    """For work that can be left for later, if the store fails."""
    try:
        yield
    except StoreFailure as error:
        logging.getLogger(__name__).warning("tidying the bucket has to wait: %s", error)


@contextmanager
def explained(bucket: str, key: str) -> Iterator[None]:
    from botocore import exceptions as boto
    from botocore.parsers import ResponseParserError
    from urllib3.exceptions import HTTPError

    try:
        yield
    except boto.ClientError as error:
        raise _answered(error, bucket, key.rstrip("/").rpartition("/")[2] or bucket) from error
    except (boto.NoCredentialsError, boto.PartialCredentialsError) as error:
        raise StoreRefusal("a bucket needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY") from error
    except boto.SSLError as error:
        cause = "TLS with the object store failed; AWS_CA_BUNDLE may name its authority"
        raise StoreAway(cause) from error
    except (boto.ConnectionError, boto.CredentialRetrievalError) as error:
        raise StoreAway("the object store cannot be reached") from error
    except (
        boto.HTTPClientError,
        boto.IncompleteReadError,
        HTTPError,
        ResponseParserError,
    ) as error:
        raise StoreAway("the object store's answer broke off, or took too long") from error
    except boto.BotoCoreError as error:
        raise StoreRefusal(f"the AWS_ variables are wrong ({type(error).__name__})") from error


def _answered(error: Any, bucket: str, name: str) -> Exception:
    code = error.response.get("Error", {}).get("Code", "")
    status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 500)
    if code == "NoSuchKey" or (code, error.operation_name) == ("404", "HeadObject"):
        return FileNotFoundError(errno.ENOENT, "No such object", name)
    if code == "404":  # S3 names what is missing. A gateway that has lost the store does not
        return StoreAway("the object store is away, or AWS_ENDPOINT_URL names something else (404)")
    if status in (412, 416):  # the range lay within the version that was asked for
        return Replaced(name)
    if status >= 500 or status in (408, 429) or code in _BUSY:
        return StoreAway(f"the object store is busy or failing ({code})")
    unknown = "{name}: the object store refuses {operation} ({code})"
    cause = _CAUSES.get("AccessDenied" if code == "403" else code, unknown)
    return StoreRefusal(
        cause.format(bucket=bucket, name=name, operation=error.operation_name, code=code)
    )


def _client() -> Any:
    return _client_for(tuple(item for item in os.environ.items() if item[0].startswith("AWS_")))


@lru_cache(1)
def _client_for(variables: tuple[tuple[str, str], ...]) -> Any:
    import boto3
    import botocore.session
    from botocore.config import Config

    given = dict(variables)
    attempts = {} if "AWS_MAX_ATTEMPTS" in given else {"total_max_attempts": _ATTEMPTS}
    config = Config(
        connect_timeout=_CONNECT_SECONDS,
        read_timeout=_READ_SECONDS,
        max_pool_connections=_CONNECTIONS,
        retries={"mode": "standard", **attempts},
        # Many other stores refuse AWS's newer checksums. Shotbase hashes what it keeps.
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
    )
    session = botocore.session.get_session()
    parsers = session.get_component("response_parser_factory")
    parsers.set_parser_defaults(timestamp_parser=_moment)
    try:
        return boto3.Session(botocore_session=session).client(
            "s3", region_name=given.get("AWS_REGION") or None, config=config
        )
    except ValueError as error:
        wrong = "AWS_ENDPOINT_URL, AWS_REGION or AWS_MAX_ATTEMPTS"
        raise StoreRefusal(f"{wrong} is malformed") from error


def _moment(text: str) -> Any:
    """boto3's own parser would take most of a listing's time."""
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        from botocore.utils import parse_timestamp

        return parse_timestamp(text)

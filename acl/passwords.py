"""Passwords, stored as Argon2 hashes."""

import secrets
import unicodedata
from threading import BoundedSemaphore

from passlib.hash import argon2

from catalog.errors import InvalidInput

MIN_LENGTH = 8
MAX_LENGTH = 256

_HASHING = BoundedSemaphore(4)  # each hash takes 64 MiB, and anyone may ask for one by logging in


def generate_password() -> str:
    """96 random bits, in characters that no shell or option parser minds."""
    return "-".join(secrets.token_hex(3) for _ in range(4))


def hash_password(password: str) -> str:
    if not MIN_LENGTH <= len(password) <= MAX_LENGTH:
        raise InvalidInput(f"a password has {MIN_LENGTH} to {MAX_LENGTH} characters")
    with _HASHING:
        return str(argon2.hash(_as_bytes(password)))


def verify_password(password: str, password_hash: str | None) -> bool:
    """Takes as long without a hash, so that time does not tell which users exist."""
    if len(password) > MAX_LENGTH:
        return False
    if password_hash is None:
        hash_password(generate_password())
        return False
    with _HASHING:
        return bool(argon2.verify(_as_bytes(password), password_hash))


def _as_bytes(password: str) -> bytes:
    """Keyboards differ in how they compose accents."""
    return unicodedata.normalize("NFC", password).encode(errors="surrogatepass")

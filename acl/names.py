"""The names of users, roles and rules."""

from itertools import dropwhile
from unicodedata import category, normalize

from catalog.errors import InvalidInput

MAX_LENGTH = 64

_PUNCTUATION = "_ . @ + ' -"


def composed(name: str) -> str:
    """As names are stored and compared, since keyboards differ in how they make accents."""
    # No name is longer, and composing takes quadratic time.
    return normalize("NFC", name) if len(name) <= 1024 else name


def account_name(kind: str, text: str) -> str:
    """The name of a new user or role, in any script."""
    name = composed(text)
    is_plain = all(map(_may_name, name))
    if not (is_plain and name[:1].isalnum() and name == name.strip() and len(name) <= MAX_LENGTH):
        raise InvalidInput(
            f'"{name[:200]}" cannot name a {kind}: start with a letter or digit, '
            f"and use up to {MAX_LENGTH} of those, spaces and {_PUNCTUATION}"
        )
    return name


def nearest_name(text: str) -> str:
    """As much of someone else's text as `account_name` accepts."""
    name = composed("".join(c if _may_name(c) else "_" for c in text[:1024]))
    return "".join(dropwhile(lambda c: not c.isalnum(), name))[:MAX_LENGTH].strip() or "user"


def rule_name(text: str) -> str:
    name = composed(text)
    if not name.isprintable() or len(name) > MAX_LENGTH:
        raise InvalidInput(f"a rule's name is one line of up to {MAX_LENGTH} printable characters")
    return name


def _may_name(character: str) -> bool:
    return category(character)[0] in "LMN" or character in _PUNCTUATION

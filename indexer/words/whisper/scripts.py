"""Which of Whisper's tokens can spell a language. Left alone, it writes Hindi in Urdu letters."""

import codecs
import sys
from collections.abc import Sequence
from functools import cache

import regex

_CODES = (
    "af am ar as az ba be bg bn bo br bs ca cs cy da de el en es et eu fa fi fo fr gl gu ha haw "
    "he hi hr ht hu hy id is it ja jw ka kk km kn ko la lb ln lo lt lv mg mi mk ml mn mr ms mt my "
    "ne nl nn no oc pa pl ps pt ro ru sa sd si sk sl sn so sq sr su sv sw ta te tg th tk tl tr tt "
    "uk ur uz vi yi yo zh"
)
LANGUAGES = frozenset(_CODES.split())

# Languages that are not listed are written in Latin letters. Those of South Asia are given no
# Latin letters, since Whisper would use them to translate or to transliterate.
_SCRIPTS = {
    language: scripts
    for scripts, languages in {
        "Arabic Latin": "ar fa ps",
        "Arabic": "sd ur",
        "Armenian Latin": "hy",
        "Bengali": "as bn",
        "Cyrillic Latin": "ba be bg kk mk mn ru sr tg tt uk uz",
        "Devanagari": "hi mr ne sa",
        "Ethiopic": "am",
        "Georgian Latin": "ka",
        "Greek Latin": "el",
        "Gujarati": "gu",
        "Gurmukhi": "pa",
        "Han Hiragana Katakana Latin": "ja",
        "Han Latin": "yue zh",
        "Hangul Latin": "ko",
        "Hebrew Latin": "he yi",
        "Kannada": "kn",
        "Khmer": "km",
        "Lao": "lo",
        "Malayalam": "ml",
        "Myanmar": "my",
        "Sinhala": "si",
        "Tamil": "ta",
        "Telugu": "te",
        "Thai Latin": "th",
        "Tibetan": "bo",
    }.items()
    for language in languages.split()
}
_PUNCTUATION = "\N{INVERTED QUESTION MARK}\N{EM DASH}"  # their blocks serve every script
_CONTINUATIONS = bytes(range(0x80, 0xC0))


def foreign_tokens(tokens: Sequence[bytes], language: str) -> list[int]:
    """The tokens that hold a letter of another script, or the first bytes of one."""
    foreign, beginnings = _alphabet(_SCRIPTS.get(language, "Latin"))

    def is_foreign(token: bytes) -> bool:
        token = token.lstrip(_CONTINUATIONS)
        text, used = codecs.utf_8_decode(token, "replace", False)
        return bool(foreign.search(text)) or token[used:] not in beginnings

    return [number for number, token in enumerate(tokens) if is_foreign(token)]


def token_bytes(token: str) -> bytes:
    """A byte-level vocabulary writes each byte as one printable character."""
    return token.translate(_UNPRINTABLE).encode("latin-1")


_UNPRINTABLE = dict(enumerate([*range(0x21), *range(0x7F, 0xA1), 0xAD], 0x100))


@cache
def _alphabet(scripts: str) -> tuple[regex.Pattern[str], set[bytes]]:
    """What matches a foreign character, and the bytes with which an own one can begin."""
    own = "".join(rf"\p{{scx={script}}}" for script in scripts.split())
    letters = regex.findall(f"[{own}]", "".join(map(chr, range(sys.maxunicode // 8))))
    encoded = [letter.encode() for letter in (*letters, *_PUNCTUATION)]
    beginnings = {letter[:size] for letter in encoded for size in range(len(letter))}
    return regex.compile(rf"[^{own}\p{{scx=Common}}\p{{scx=Inherited}}]"), beginnings

"""Text as it is compared: without case or accents."""

from unicodedata import normalize

import regex

# In other scripts, such as Devanagari and kana, a mark makes another letter and has to stay.
_IGNORED = regex.compile(
    r"[\p{Block=Combining_Diacritical_Marks}\p{Default_Ignorable_Code_Point}\N{ARABIC TATWEEL}"
    r"[\p{Mn}&&[\p{Block=Hebrew}\p{Block=Arabic}]]]",
    regex.V1,
)
# No letter has more marks than this, and putting them in order takes quadratic time.
_EXCESS_MARKS = regex.compile(r"(?<=[\p{M}\uff9e\uff9f]{8})[\p{M}\uff9e\uff9f]+")
_INDIVISIBLE = str.maketrans(
    {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ħ": "h", "\u0131": "i"}
)


def fold(text: str) -> str:
    """`Straße` becomes `strasse`, and `ŁÓDŹ` becomes `lodz`."""
    if text.isascii():
        return text.lower()
    decomposed = normalize("NFKD", normalize("NFKD", _EXCESS_MARKS.sub("", text)).casefold())
    return normalize("NFC", _IGNORED.sub("", decomposed)).translate(_INDIVISIBLE)

"""How many bits each Huffman codeword of AAC takes (ISO/IEC 14496-3, tables 4.A.1 to 4.A.12)."""

import numpy as np

SCALE_FACTORS = 0  # the spectrum's book 0 has no codewords, so this one takes its place

# A book lists its codewords in rising order, under their lengths. Each is a digit, which counts the
# sign bits after it, or else a letter, if escape sequences follow those.
_BOOKS = {
    0: (
        "1:0 3:0 4:000 5:00 6:0000 7:000 8:00000 9:0000 10:000000 11:000000 12:000000 13:00000 "
        "14:00000000 15:0000 16:0000000 17:000 18:0000000 "
        "19:0000000000000000000000000000000000000000000000"
    ),
    1: (
        "1:0 5:00000000 7:000000000000000000000000 9:000000000000000000000000 10:00000000 "
        "11:0000000000000000"
    ),
    2: (
        "3:0 4:0 5:0000000 6:000000000000000000000000 7:000000000000000 8:0000000000000000000 "
        "9:00000000000000"
    ),
    3: (
        "1:0 4:1111 5:22 6:222323 7:433 8:11223 9:232331221224334 10:323244332333223 11:24334423 "
        "12:333334444 13:223 14:343 15:44432 16:33"
    ),
    4: (
        "4:4333312022 5:221211 7:444433333 8:333333322222222222211 9:11444444 10:33333333343334 "
        "11:44222222433 12:33"
    ),
    5: (
        "1:0 4:0000 5:0000 7:0000 8:000000000000 9:000000000000 10:000000000000 "
        "11:000000000000000000 12:0000000000 13:0000"
    ),
    6: (
        "4:000000000 6:0000000000000000 7:0000000000000 8:00000000 9:00000000000000000000000 "
        "10:00000000 11:0000"
    ),
    7: (
        "1:0 3:11 4:2 6:2211 7:22211 8:2222222211 9:22212122222222 10:211222222222222 11:11222222 "
        "12:2222"
    ),
    8: ("3:2 4:21212 5:0112222 6:2222211222 7:22222221212222 8:222121222222222 9:22121222 10:2112"),
    9: (
        "1:0 3:11 4:2 6:2211 7:222 8:11222222 9:22112222222 10:12122222222122222222 "
        "11:1222122221222211222222222222212 12:22122222222222222222222122122222221222 "
        "13:22222222222212212222122222222222 14:22222222222222 15:2222"
    ),
    10: (
        "4:222 5:21122222 6:11222202211222 7:22222222212122222 8:2222222121222222222222222 "
        "9:2221222221222222222222222221212 10:22222212222221222222222222222221212122222 "
        "11:2222222222121222122212 12:22222122"
    ),
    11: (
        "4:02 5:c11222 6:2221212 7:2222221122222222 "
        "8:2222222bbbbb2b121b2bbbb22222bb22bbb22b2bbb2b22bb2221bb22221 "
        "9:2bb22b2b2222222b221222222122222222222222122222222222a22 "
        "10:2222a21222222222222222222222222"
        "2222221222222222222222222122222222222222222222222222211222222222 "
        "11:2222222222222222212212122212222211222212212 12:112112"
    ),
}
_ESCAPING = {"a": (1, 1), "b": (2, 1), "c": (2, 2)}  # sign bits, and escape sequences


def _look_up_table(book: str) -> np.ndarray:
    """A row for each value of as many bits as the longest codeword has."""
    words = np.array(
        [
            (int(length), *(_ESCAPING.get(mark) or (int(mark), 0)))
            for length, marks in (group.split(":") for group in book.split())
            for mark in marks
        ]
    )
    lengths, signs, escapes = words.T
    rows = np.column_stack([lengths + signs, escapes]).astype(np.uint8)
    return np.repeat(rows, 1 << lengths.max() - lengths, axis=0)


_tables = [_look_up_table(book) for book in _BOOKS.values()]
# The next WIDTHS[book] bits, plus STARTS[book], give a row of CODEWORDS:
# the bits of a codeword with its signs, and the number of its escape sequences.
CODEWORDS = np.concatenate(_tables)
WIDTHS = np.array([len(table).bit_length() - 1 for table in _tables])
STARTS = np.cumsum([0, *map(len, _tables)])

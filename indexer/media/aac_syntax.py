"""Where the sound lies in a packet of AAC-LC, among any fill and data (ISO/IEC 14496-3, 4.4.2).

Nothing states its length, so every codeword is stepped over, though none is decoded.
Positions count bits. The names in backticks are the standard's.
"""

import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from catalog.arrays import Bytes, Ints
from indexer.compiling import compile_cached
from indexer.media import aac_codebooks
from indexer.media.aac import END, AacFormat
from indexer.media.aac_codebooks import CODEWORDS, SCALE_FACTORS, STARTS, WIDTHS
from indexer.media.damage import NotUnderstood

_DATA, _FILL = 4, 6  # kinds of element. Kinds 0 and 1 hold one channel and two.
_EIGHT_SHORT = 2  # a sequence of windows
_ZERO, _FIRST_OF_PAIRS, _RESERVED, _NOISE = 0, 5, 12, 13  # books; those above are of intensity
_LONGEST_ESCAPE = 8
_WORD = 4  # bytes that are read at once; as many zeros follow a packet

# The number of coefficients in each band.
_LONG_BANDS = np.repeat([4, 8, 12, 16, 20, 24, 28, 32, 96], [10, 7, 4, 2, 2, 2, 2, 19, 1])
_LONG_BANDS_AT_32_KHZ = np.append(_LONG_BANDS[:-1], [32, 32, 32])
_SHORT_BANDS = np.repeat([4, 8, 12, 16], [5, 3, 3, 3])
_MOST_BANDS = 8 * len(_SHORT_BANDS)

_Function = TypeVar("_Function", bound=Callable[..., Any])


def _inner(function: _Function) -> _Function:
    """Only compiled code calls it, and it allocates nothing."""
    options: dict[str, Any] = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(_Function, numba.njit(**options)(function))


def sound_bits(form: AacFormat, packet: bytes) -> tuple[int, int]:
    """Where the body of the one element with the format's channels begins, and where it ends."""
    bands = _LONG_BANDS_AT_32_KHZ if form.rate == 32_000 else _LONG_BANDS
    data, books = np.frombuffer(packet + bytes(_WORD), np.uint8), np.empty(_MOST_BANDS, np.uint8)
    found: tuple[int, int] = _compiled(data, form.channels, bands, CODEWORDS, books)
    return found


def _sound_bits(
    data: Bytes, channels: int, long_bands: Ints, codewords: Bytes, books: Bytes
) -> tuple[int, int]:
    """`raw_data_block`."""
    at = start = end = 0
    while _peek(data, at, 3) != END:
        kind, tag, at = _peek(data, at, 3), _peek(data, at + 3, 4), at + 7
        if kind == _FILL:
            at += 8 * (tag if tag < 15 else 15 + _peek(data, at, 8))
        elif kind == _DATA:
            is_aligned, count, at = _peek(data, at, 1), _peek(data, at + 1, 8), at + 9
            if count == 255:
                count, at = count + _peek(data, at, 8), at + 8
            at += -at % 8 * is_aligned + 8 * count
        elif kind == channels - 1 and not end:
            start = at
            end = at = _skip_channels(data, at, channels, long_bands, codewords, books)
        else:
            raise NotUnderstood
    if not end or at + 3 > 8 * (len(data) - _WORD):
        raise NotUnderstood
    return start, end


@_inner
def _skip_channels(
    data: Bytes, at: int, channels: int, long_bands: Ints, codewords: Bytes, books: Bytes
) -> int:
    """`single_channel_element` or `channel_pair_element`, after its tag."""
    is_common = channels == 2 and _peek(data, at, 1) == 1
    at += channels - 1
    bands, groups, windows = long_bands, 0, 0
    if is_common:
        at, bands, groups, windows = _read_windows(data, at, long_bands)
        mid_side, at = _peek(data, at, 2), at + 2
        at += groups * len(bands) if mid_side == 1 else 0
    for _ in range(channels):  # `individual_channel_stream`
        at += 8
        if not is_common:
            at, bands, groups, windows = _read_windows(data, at, long_bands)
        is_short, used = windows != 1, books[: groups * len(bands)]
        at = _read_sections(data, at, len(bands), 3 if is_short else 5, used)
        at = _skip_scale_factors(data, at, codewords, used)
        at += 9 + 9 * (_peek(data, at + 1, 2) + 1) if _peek(data, at, 1) else 1  # `pulse_data`
        at = _skip_noise_shaping(data, at + 1, is_short) if _peek(data, at, 1) else at + 1
        if _peek(data, at, 1):  # gain control is of another profile
            raise NotUnderstood
        at += 1
        for group in range(groups):
            for band in range(len(bands)):
                count = (windows >> 4 * group & 15) * bands[band]
                at = _skip_coefficients(data, at, codewords, used[group * len(bands) + band], count)
    return at


@_inner
def _read_windows(data: Bytes, at: int, long_bands: Ints) -> tuple[int, Ints, int, int]:
    """`ics_info`: its end, the bands in use, the groups, and the windows of each in four bits."""
    if _peek(data, at + 1, 2) != _EIGHT_SHORT:
        count, is_predicted = _peek(data, at + 4, 6), _peek(data, at + 10, 1)
        if is_predicted or count > len(long_bands):
            raise NotUnderstood
        return at + 11, long_bands[:count], 1, 1
    count, group, windows = _peek(data, at + 4, 4), 0, 1
    if count > len(_SHORT_BANDS):
        raise NotUnderstood
    for bit in range(at + 8, at + 15):
        group += 1 - _peek(data, bit, 1)
        windows += 1 << 4 * group
    return at + 15, _SHORT_BANDS[:count], group + 1, windows


@_inner
def _read_sections(data: Bytes, at: int, bands: int, width: int, books: Bytes) -> int:
    """`section_data`. Notes the book of each band of each group."""
    reached, longest = 0, (1 << width) - 1
    while reached < len(books):
        book, at, length, more = _peek(data, at, 4), at + 4, 0, longest
        while more == longest:
            more, at = _peek(data, at, width), at + width
            length += more
        if book == _RESERVED or not 0 < length <= bands - reached % bands:
            raise NotUnderstood
        for band in range(reached, reached + length):
            books[band] = book
        reached += length
    return at


@_inner
def _skip_scale_factors(data: Bytes, at: int, codewords: Bytes, books: Bytes) -> int:
    had_noise = False
    for book in books:
        if book == _NOISE and not had_noise:
            at, had_noise = at + 9, True
        elif book != _ZERO:
            at += codewords[_peek(data, at, WIDTHS[SCALE_FACTORS]), 0]
    return at


@_inner
def _skip_noise_shaping(data: Bytes, at: int, is_short: bool) -> int:
    """`tns_data`."""
    windows, count_bits, length_bits, order_bits = (8, 1, 4, 3) if is_short else (1, 2, 6, 5)
    for _ in range(windows):
        filters, at = _peek(data, at, count_bits), at + count_bits
        if filters:
            precision, at = 3 + _peek(data, at, 1), at + 1
            for _ in range(filters):
                order, at = _peek(data, at + length_bits, order_bits), at + length_bits + order_bits
                if order:
                    at += 2 + order * (precision - _peek(data, at + 1, 1))
    return at


@_inner
def _skip_coefficients(data: Bytes, at: int, codewords: Bytes, book: int, count: int) -> int:
    """Of one band in `spectral_data`. A codeword holds four of them, or two."""
    if _ZERO < book < _RESERVED:
        for _ in range(count // (4 if book < _FIRST_OF_PAIRS else 2)):
            row = STARTS[book] + _peek(data, at, WIDTHS[book])
            at += codewords[row, 0]
            for _ in range(codewords[row, 1]):
                ones = 0
                while _peek(data, at + ones, 1):
                    ones += 1
                if ones > _LONGEST_ESCAPE:
                    raise NotUnderstood
                at += 2 * ones + 5
    return at


@_inner
def _peek(data: Bytes, at: int, count: int) -> int:
    """Up to 25 bits. All reading goes through here, since numba checks no bounds."""
    first = at >> 3
    if first + _WORD >= len(data):
        raise NotUnderstood
    word = 0
    for place in range(first, first + _WORD):
        word = word << 8 | data[place]
    return word >> 32 - (at & 7) - count & (1 << count) - 1


_compiled = compile_cached(_sound_bits, [sys.modules[__name__], aac_codebooks], _nrt=False)

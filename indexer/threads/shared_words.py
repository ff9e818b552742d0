"""Which shots share a shot's rare words (section 8.1)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from catalog.arrays import Floats, Ints
from indexer.words.terms import terms_of

_MOST_STEMS = 64  # of one shot; each costs a look-up
_LEAST_SHARE = 0.5  # of the rarity of the rarest shared word; "the" alone then joins nothing


class StemRows(NamedTuple):
    """Where a stem stands among some of the shots."""

    rows: Ints  # distinct
    among: int  # shots

    @property
    def rarity(self) -> float:
        """The inverse document frequency."""
        return float(np.log((self.among + 1) / max(len(self.rows), 1)))


def longest_stems(text: str) -> list[str]:
    """Of a long text only the longest ones, since long words tend to be rare."""
    stems = {term.stem for term in terms_of(text)}
    return sorted(stems, key=lambda stem: (-len(stem), stem))[:_MOST_STEMS]


def sharing_most(row: int, stems: Sequence[StemRows], ids: Ints, most: int) -> tuple[Ints, Floats]:
    """A shot and those that share the most with it, in order of id; none if no other does.

    `stems` are of the shot's stems. Each row comes with a point: the rarities of those it has.
    """
    shared = [stem for stem in stems if (stem.rows != row).any()]
    if not shared:
        return np.empty(0, np.intp), np.empty((0, 0), np.float32)
    rarities = np.array([stem.rarity for stem in shared])
    rows, having = np.unique(
        np.concatenate([[row], *(s.rows for s in shared)]), return_inverse=True
    )
    weights = rarities.repeat([len(stem.rows) for stem in shared])
    lengths = np.sqrt(np.bincount(having[1:], np.square(weights), len(rows)))
    lengths[having[0]] = np.inf
    best = np.lexsort((ids[rows], -lengths))[:most]
    rows = rows[best[lengths[best] >= _LEAST_SHARE * rarities.max()]]
    rows = rows[np.argsort(ids[rows])]
    has = np.column_stack([np.isin(rows, stem.rows) | (rows == row) for stem in shared])
    return rows, has * rarities

"""The concepts and the titles that a text names."""

from collections import defaultdict
from functools import lru_cache
from pathlib import PurePath
from typing import TypeAlias
from weakref import WeakKeyDictionary

from catalog.hierarchy import Hierarchy
from catalog.videos import Video
from indexer.words.terms import terms_of
from retrieval.contents import Contents

Stems: TypeAlias = frozenset[str]

_SMALL_WORDS = frozenset(("a", "an", "and", "at", "for", "in", "of", "on", "the", "to", "with"))

_title_indexes: WeakKeyDictionary[Contents, dict[str, set[int]]] = WeakKeyDictionary()


def stems_of(text: str) -> Stems:
    """The words that carry its meaning, without case, accents or endings."""
    stems = frozenset(term.stem for term in terms_of(text))
    return stems - _SMALL_WORDS or stems


def named_concepts(hierarchy: Hierarchy, stems: Stems) -> list[int]:
    """Positions. The text holds a concept's name, and nothing that is not in its path.

    So "eye surgery" names medicine/surgery/eye, but "a dog on a skateboard" does not name dogs.
    """
    names = enumerate(_concept_stems(hierarchy))
    return [position for position, (name, path) in names if name and name <= stems <= path]


def titled_videos(contents: Contents, stems: Stems) -> set[int]:
    """The ids of the videos, hidden ones too, whose title holds every stem."""
    if (index := _title_indexes.get(contents)) is None:
        index = defaultdict(set)
        for video in contents.videos.values():
            for stem in _title_stems(title_of(video)):
                index[stem].add(video.id)
        _title_indexes[contents] = index
    return set.intersection(*(index.get(stem, set()) for stem in stems))


def title_of(video: Video) -> str:
    """A video that has none goes by its file name."""
    return video.metadata.title or PurePath(video.name).stem


_title_stems = lru_cache(1 << 20)(stems_of)  # read in cycles, so a smaller one would never hit


@lru_cache(4)
def _concept_stems(hierarchy: Hierarchy) -> list[tuple[Stems, Stems]]:
    paths = (concept.path for concept in hierarchy.concepts)
    return [(stems_of(path.rpartition("/")[2]), stems_of(path)) for path in paths]

"""The subtitle files beside a video: `talk.srt`, `Talk.de.VTT` or `talk.mp4.en.sdh.ass`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from unicodedata import normalize

from catalog.errors import InvalidInput
from catalog.storage.interface import storage_of
from catalog.storage.locations import Location, display_name
from catalog.vocabulary import Progress, ignore_progress
from catalog.words import SUBTITLE_SUFFIXES, Origin, Track
from indexer.words.lines import plain
from indexer.words.subtitles import MAX_BYTES, parse_subtitles

_LABEL = re.compile(r"[^\W\d_]+(?:[-_]\w+)*")  # a language, or a word such as `forced`
_LANGUAGE = re.compile(
    r"(?!(?:cc|sdh|avi|flv|mkv|mov|mpg|wmv)$)[a-z]{2,3}(?:[-_][a-z0-9]{2,8})*", re.IGNORECASE
)
_MOST_LABELS = 3
_NOT_VIDEOS = SUBTITLE_SUFFIXES | {".bak", ".json", ".txt"}


def sidecars_of(video: Location) -> list[Location]:
    """Raises OSError if the folder cannot be listed."""
    paired = _paired(storage_of(video).names_beside(video))
    return [video.parent / name for name in paired.get(video.name, [])]


def read_sidecars(
    paths: Sequence[Location], video_name: str, progress: Progress = ignore_progress
) -> list[Track]:
    """A file that cannot be read gives a track with a `problem`."""
    tracks: dict[str, Track] = {}
    for count, path in enumerate(paths):
        progress(count / len(paths))
        name = plain(display_name(path))
        track = Track(Origin.BESIDE, name, [], language_in(name, video_name))
        try:
            with path.open("rb") as file:
                track = track._replace(lines=parse_subtitles(file.read(MAX_BYTES + 1), name))
        except OSError as error:
            track = track._replace(problem=f"{name}: {error.strerror}")
        except InvalidInput as error:
            track = track._replace(problem=plain(str(error)))
        tracks.setdefault(name, track)
    return list(tracks.values())


def language_in(name: str, video_name: str) -> str:
    """`de` for `talk.de.srt` and `talk.de.sdh.srt`, but none for `Dr.No.srt` of `Dr.No.mp4`."""
    title = _caseless(Path(video_name).stem).split(".")
    is_named_after = _caseless(name).split(".")[: len(title)] == title
    labels = name.split(".")[len(title) if is_named_after else 1 : -1][-2:]
    return next((label for label in reversed(labels) if _LANGUAGE.fullmatch(label)), "")


@lru_cache(16)
def _paired(names: tuple[str, ...]) -> dict[str, list[str]]:
    """By file name, its subtitles' names. Those of `a.intro.mp4` never go to `a.mp4`."""
    called = defaultdict[str, list[str]](list)
    for name in names:
        if Path(name).suffix.lower() not in _NOT_VIDEOS:
            called[_caseless(name)].append(name)
            called[_caseless(Path(name).stem)].append(name)
    paired = defaultdict[str, list[str]](list)
    for name in sorted(names, key=lambda name: name.count(".")):
        if Path(name).suffix.lower() in SUBTITLE_SUFFIXES:
            base = next((base for base in _bases(name) if _caseless(base) in called), "")
            alike = called.get(_caseless(base), [])
            for owner in [owner for owner in alike if owner.startswith(base)] or alike:
                paired[owner].append(name)
    return paired


def _bases(name: str) -> Iterator[str]:
    """The name without its extension, and then without each label in turn."""
    base = Path(name).stem
    for _ in range(_MOST_LABELS + 1):
        yield base
        base, _, label = base.rpartition(".")
        if not _LABEL.fullmatch(label):
            return


def _caseless(name: str) -> str:
    return normalize("NFC", name).casefold()

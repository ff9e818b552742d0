"""A generated archive that the real detectors file, with scenes, events, metadata and words.

So a text finds what it describes, and a pin or a new hierarchy changes no more than in real video.
"""

import hashlib
import itertools
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache

import numpy as np
from sqlalchemy import Connection, select
from tokenizers import Tokenizer

from benchmarks.search.passages import vectors_near
from catalog.arrays import Floats, unit_rows
from catalog.hierarchy_file import default_hierarchy
from catalog.schema.videos import videos as video_rows
from catalog.settings import Settings
from catalog.vocabulary import Progress
from catalog.words import Line, Origin, Track
from indexer.concepts.encoder import DIMENSIONS, SIGLIP
from indexer.concepts.filing import file_shots
from indexer.concepts.reference import embed_lexicon
from indexer.events.cues import Cue, ShotCues, Turn
from indexer.events.labels import EventLabels, label_shots
from indexer.labelling import Labels
from indexer.words.embedder import embed_passages
from indexer.words.passage_segment import pack
from indexer.words.passages import Passage
from ops.bench.generated_videos import SHOT_SECONDS, SHOTS_PER_VIDEO, generated_video, video_name
from service.library import Library
from service.store.passages import drop_sets, load_backlog, save_set, stale_videos
from service.store.runs import add_run, save_labels
from service.store.transactions import changing_content
from service.store.videos import add_video, load_videos, update_video
from service.store.words import add_track

_FIRST_AIRED = datetime(2020, 1, 1, tzinfo=UTC)
_DAYS, _CHANNELS, _COLLECTIONS = 3650, 12, 40
_TITLE_WORDS, _LINE_WORDS = 4, 10
_VIDEOS_PER_TRANSACTION = 20
_WRITERS = 2  # one generates while PostgreSQL stores for the other

_LOOK_DIMENSIONS = 64  # real embeddings also vary in few directions
_SUBJECTS_PER_VIDEO = 3
# The range of a shot's cosine with the description of its subject, of a tag, and of any concept.
# The last two straddle the detectors' thresholds, and so give tags to some and doubts to others.
_LIKENESSES = ((0.09, 0.13), (0.0, 0.09), (0.0, 0.065))

_PLOTS = 200  # videos share these sequences of scenes, since judging events is slow
_SPEAKS, _ANSWERS = (Turn(0, 2.0),), (Turn(0, 2.0), Turn(1, 2.0))
_SCENE_CUES = [
    ShotCues(
        SHOT_SECONDS,
        dict.fromkeys(shown, 0.9),
        dict.fromkeys(shown, 1.0),
        view=0,
        audible=True,
        turns=turns,
    )
    for shown, turns, scenes_in_twenty in (
        ((), _SPEAKS, 12),
        ((Cue.SLIDE,), _SPEAKS, 4),
        ((Cue.FACE, Cue.CONVERSATION), _ANSWERS, 3),
        ((Cue.PROCEDURE,), _SPEAKS, 1),
    )
    for _ in range(scenes_in_twenty)
]


def grow_archive(library: Library, shots: int, progress: Progress) -> None:
    """Add the videos that are lacking for so many generated shots. Each follows from its number."""
    with library.engine.connect() as connection:
        known = set(connection.scalars(select(video_rows.c.content_hash)))  # deleted ones too
        due = -(-shots // SHOTS_PER_VIDEO) - len(_generated(connection))
    unused = (n for n in itertools.count() if _hash(video_name(n)) not in known)
    lacking = list(itertools.islice(unused, max(due, 0)))
    if not lacking:
        return
    step = _VIDEOS_PER_TRANSACTION
    batches = [lacking[first : first + step] for first in range(0, len(lacking), step)]
    with ThreadPoolExecutor(_WRITERS) as writers:
        for done, _ in enumerate(writers.map(_Archive(library).add, batches), start=1):
            progress(done / len(batches))


def embed_archive(library: Library) -> None:
    """A passage for each generated line that has none. The model would take hours over them."""
    with library.engine.begin() as connection:
        generated = _generated(connection)
        stale = [video_id for video_id in stale_videos(connection) if video_id in generated]
        if not stale:
            return
        texts = [text for one in default_hierarchy().concepts for text in one.descriptions[:1]]
        real, random = embed_passages(library.settings.models, texts), np.random.default_rng(0)
        for video_id in stale:
            tracks, outdated, _ = load_backlog(connection, video_id)
            drop_sets(connection, outdated)
            for track_id, track in tracks.items():
                found = [Passage(start, end, start, text) for start, end, text in track.lines]
                packed = pack(found, vectors_near(real, len(found), random))
                save_set(connection, video_id, track_id, [one.text for one in found], packed)


class _Archive:
    def __init__(self, library: Library) -> None:
        self._library, self._model = library, library.models.served().name
        with library.engine.connect() as connection:
            self._filer = library.models.filer(connection)
        detectors, is_tag = self._filer.detectors, self._filer.stored.hierarchy.is_tag
        described = [place for place, found in enumerate(detectors) if len(found.descriptions)]
        self._tags = np.flatnonzero(is_tag[described])
        self._subjects = np.flatnonzero(~is_tag[described])
        texts = np.vstack(
            [embed_lexicon(library.models.served()), *(d.descriptions for d in detectors)]
        )
        own = np.array([detectors[place].descriptions[0] for place in described])
        distinct = own - texts.mean(axis=0)
        self._meanings = distinct / np.vecdot(distinct, own)[:, None]  # of cosine 1 with its text
        self._looks = np.linalg.svd(texts).Vh[-_LOOK_DIMENSIONS:]  # which no detector sees
        self._subject_looks = np.random.default_rng(0).normal(size=(len(own), _LOOK_DIMENSIONS))
        self._words = np.array(_english_words())
        self._zipf = np.cumsum(1 / np.arange(1, len(self._words) + 1))

    def add(self, numbers: list[int]) -> None:
        with changing_content(self._library.engine) as connection:
            for number in numbers:
                self._add_video(connection, video_name(number), np.random.default_rng([1, number]))

    def _add_video(self, connection: Connection, name: str, random: np.random.Generator) -> None:
        mined = generated_video(self._embeddings(random))
        cues, events = _plot(int(random.integers(_PLOTS)))
        mined = replace(mined, shots=replace(mined.shots, cues=cues))
        spans, scenes, keyframes = mined.shots.spans, mined.shots.structure.scene, mined.keyframes
        filing = file_shots(
            self._filer.scorer, keyframes.embeddings, keyframes.shots, spans, scenes
        )
        labels = Labels(filing, events, event_is_pinned=np.zeros(len(spans), np.bool_))

        video_id = add_video(connection, _hash(name), name, mined.facts)
        run_id = add_run(connection, video_id, self._model, mined)
        save_labels(connection, run_id, self._filer.stored, labels)
        update_video(
            connection,
            video_id,
            title=self._sentences(random, 1, _TITLE_WORDS)[0],
            channel=f"channel {random.integers(_CHANNELS)}",
            collection=f"collection {random.integers(_COLLECTIONS)}",
            air_time=_FIRST_AIRED + timedelta(days=random.uniform(0, _DAYS)),
        )
        said = zip(spans, self._sentences(random, len(spans), _LINE_WORDS), strict=True)
        lines = [Line(span.start + 0.2, span.end - 0.2, text) for span, text in said]
        add_track(connection, video_id, Track(Origin.ADDED, "generated.srt", lines, "en"))

    def _embeddings(self, random: np.random.Generator) -> Floats:
        """(shots, d): what a shot shows, plus a look that is its subject's, video's and own."""
        count = SHOTS_PER_VIDEO
        subject = np.sort(random.choice(random.choice(self._subjects, _SUBJECTS_PER_VIDEO), count))
        shown = subject, random.choice(self._tags, count), random.choice(self._subjects, count)
        meaning = sum(
            random.uniform(*likeness, (count, 1)) * self._meanings[which]
            for which, likeness in zip(shown, _LIKENESSES, strict=True)
        )
        look = self._subject_looks[subject] + random.normal(size=_LOOK_DIMENSIONS)
        look += random.normal(size=look.shape)
        return unit_rows((meaning + unit_rows(look) @ self._looks).astype(np.float32))

    def _sentences(self, random: np.random.Generator, count: int, words: int) -> list[str]:
        ranks = np.searchsorted(self._zipf, random.uniform(0, self._zipf[-1], (count, words)))
        return list(map(" ".join, self._words[ranks].tolist()))


def _generated(connection: Connection) -> set[int]:
    videos = load_videos(connection).values()
    return {video.id for video in videos if video.content_hash == _hash(video.name)}


def _hash(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()


@cache
def _plot(number: int) -> tuple[list[ShotCues], EventLabels]:
    """The cues of a video's shots, and the events that follow from them."""
    shots = generated_video(np.zeros((SHOTS_PER_VIDEO, DIMENSIONS), np.float32)).shots
    scenes = shots.structure.scene
    kinds = np.random.default_rng(number).integers(len(_SCENE_CUES), size=scenes.max() + 1)
    cues = [_SCENE_CUES[kind] for kind in kinds[scenes]]
    return cues, label_shots(cues, shots.spans, scenes)


def _english_words() -> list[str]:
    """The whole words of the text model's vocabulary, which lists the commonest first."""
    definition = SIGLIP.download(Settings.from_environment().models, "tokenizer.json")
    ranks = Tokenizer.from_file(str(definition)).get_vocab()
    pieces = sorted(ranks, key=ranks.__getitem__)
    return [piece[1:] for piece in pieces if re.fullmatch("\u2581[a-z]{2,}", piece)]

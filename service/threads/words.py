"""The terms of the words that a user may preview, shot by shot."""

from functools import partial

import numpy as np
from sqlalchemy import Connection, func, select

from catalog.arrays import Ints
from catalog.schema.words import tracks
from catalog.videos import Video
from catalog.vocabulary import Level
from indexer.threads.memo import Memo, digest
from indexer.threads.word_vectors import term_counts
from retrieval.scope import Scope
from service.words.transcripts import shot_words


def permitted_terms(connection: Connection, scope: Scope, memo: Memo) -> Ints:
    """`term_counts` by row. A video is read again only if its words or its open shots changed."""
    contents, previewed = scope.contents, scope.view.allows(Level.PREVIEW)
    versions = select(tracks.c.video_id, func.count(), func.sum(tracks.c.id))
    versions = versions.group_by(tracks.c.video_id).order_by(tracks.c.video_id)
    parts = [term_counts({})]
    for video_id, *version in connection.execute(versions).all():
        video = contents.videos.get(video_id)
        if video and previewed[rows := contents.rows_of(video)].any():
            key = "terms", video.id, video.stamp, *version, digest(previewed[rows])
            counts = memo.get(key, partial(_terms_by_position, connection, scope, video))
            parts.append(counts + np.array([rows.start, 0, 0], counts.dtype))
    return np.concatenate(parts)


def _terms_by_position(connection: Connection, scope: Scope, video: Video) -> Ints:
    first = scope.contents.rows_of(video).start
    texts = shot_words(connection, scope, video)
    return term_counts({row - first: text for row, text in texts.items()})

"""Contents and views that follow many changes are those that would be made from nothing."""

from dataclasses import replace
from datetime import timedelta
from random import Random

import numpy as np
import pytest

from acl.view import compile_view
from catalog.masks import DETECTED
from catalog.shot_table import stacked
from catalog.shots import Pin
from catalog.videos import Metadata, Video
from catalog.vocabulary import Level, Space, Span
from indexer.merge_policy import SHOTS
from indexer.segment import Material, build_segment
from retrieval.contents import Contents
from retrieval.ranking import Example, rank, rank_each
from retrieval.selection import Filter, Selection
from retrieval.views import Views
from tests.support import access_cases as cases


class History:
    def __init__(self, random):
        self.random, self.hierarchy = random, cases.random_hierarchy(random)
        self.videos, self.shots, self.pins, self.segments = {}, {}, {}, []
        self.policy, self.now = self.new_policy(), cases.NOW

    def new_policy(self):
        shots = [shot for own in self.shots.values() for shot in own]
        policy = cases.random_policy(self.random, self.hierarchy, shots)
        return cases.with_masks(self.random, policy) if self.random.random() < 0.4 else policy

    def change(self):
        random, kind = self.random, self.random.randrange(12)
        video = random.choice([None, *self.videos.values()])
        if kind < 5:
            self.file(random.randrange(9))
        elif kind == 5:
            self.policy = self.new_policy()
        elif kind == 6:
            others = [replace(r, roles=("student",)) for r in self.new_policy().rules]
            added = [rule for rule in others if rule.target.video and not rule.unless_roles]
            kept = [r for r in self.policy.rules if not r.target.video or random.random() < 0.7]
            self.policy = replace(self.policy, rules=tuple(dict.fromkeys([*kept, *added])))
        elif kind == 7:
            self.now = cases.NOW + timedelta(days=random.randint(-3, 3))
        elif kind == 8:
            self.index(list(self.videos.values()))
        elif video and kind == 9:
            self.videos = {key: one for key, one in self.videos.items() if one is not video}
        elif video:
            moved = Metadata(collection=random.choice(cases.COLLECTIONS))
            held, by_manager = random.random() < 0.3, random.random() < 0.5
            examined = frozenset(DETECTED if random.random() < 0.7 else ())
            changed = replace(
                video, held=held, held_by_manager=by_manager, metadata=moved, examined=examined
            )
            self.videos = {**self.videos, video.id: changed}

    def file(self, number):
        random, count = self.random, 5 if self.random.random() < 0.9 else 3
        while not (found := cases.random_shots(random, self.hierarchy)):
            pass
        self.shots[number] = [replace(shot, video=number) for shot in found[:count]]
        pin = Pin(Span(0.55, 2.05), random.randrange(len(self.hierarchy)), random.random() < 0.5)
        self.pins[number] = [pin] * random.randint(0, 1)
        stamp = random.getrandbits(60)
        video = Video(number, "", "", None, Metadata(), False, 0, stamp, count, "")
        self.videos = {**self.videos, number: video}

    def table(self, video):
        return cases.shot_table(self.hierarchy, self.shots[video.id])

    def vectors(self, video):
        return np.random.default_rng(video.stamp).random((video.shot_count, 266), np.float32)

    def index(self, videos):
        if videos := sorted(videos, key=lambda video: video.id):
            vectors = np.vstack([self.vectors(video) for video in videos])
            table = stacked([self.table(video) for video in videos])
            stamps, random = {v.id: v.stamp for v in videos}, np.random.default_rng(len(table))
            framed = np.sort(random.integers(len(table), size=len(table) % 4))
            regions = framed, random.random((len(framed), 266), np.float32)
            material = Material(stamps, table, lambda _: vectors, regions)
            self.segments.append(build_segment(material, None))

    def contents(self, previous):
        self.index(SHOTS.assign(self.segments, self.videos)[1].values())
        holdings, _ = SHOTS.assign(self.segments, self.videos)
        return Contents(self.hierarchy, self.videos, holdings, dict(self.pins), previous)


def plain(view):
    def lists(columns):
        return [column.tolist() for column in columns]

    masks = [(layer, lists(time)) for layer, time in view.masks.items()]
    return view.levels.tolist(), lists(view.pieces), masks, view.since, view.expires, view.authority


def check_rows(history, contents):
    assert len(contents.shots) == sum(video.shot_count for video in history.videos.values())
    assert contents.first_rows.tolist() == contents.shots.first_rows().tolist()
    for number, shots in history.shots.items():
        ids = cases.shot_table(history.hierarchy, shots).id.tolist()
        if not (video := history.videos.get(number)):
            assert [contents.row_of(one) for one in ids] == [None] * len(ids)
            continue
        rows, vectors = np.r_[contents.rows_of(video)], history.vectors(video)
        assert [contents.row_of(one) for one in ids] == rows.tolist()
        for name, column in history.table(video).columns().items():
            assert np.array_equal(getattr(contents.shots, name)[rows], column)
        assert np.array_equal(contents.vectors(rows, Space.VISUAL), vectors)
        for scores in (contents.scores(1)[rows], contents.scores_of(rows, 1)):
            assert np.array_equal(scores, vectors[:, 1].astype(np.float16))


def check_ranked_together(selection, count):
    vectors = np.random.default_rng(selection.size).random((3, 266), np.float32)
    together = rank_each(selection, Space.SEMANTIC, vectors, count)
    for vector, ranking in zip(vectors, together, strict=True):
        np.testing.assert_equal(ranking, rank(selection, Example(Space.SEMANTIC, vector), count))


@pytest.mark.parametrize("seed", range(12))
def test_after_any_changes(seed, monkeypatch):
    monkeypatch.setattr("retrieval.views._MOST_CHANGED", 20)
    history, views, contents, past = History(random := Random(seed)), Views(), None, []
    users = cases.random_users(random, history.policy)
    for _ in range(40):
        for _ in range(random.randint(1, 3)):
            history.change()
        contents = history.contents(contents)
        check_rows(history, contents)
        past.append((contents, contents.shots.subset(np.arange(len(contents.shots)))))

        policy, now = history.policy, history.now
        whole = Contents(history.hierarchy, history.videos, *_parts(history))
        assert whole.pins == contents.pins
        late = random.choice(past)[0]  # a request that began before some changes
        for seen in (contents, late, contents)[: random.choice([1, 1, 1, 3])]:
            user = random.choice(users)
            user = replace(user, roles=user.roles & {"admin", *(r.name for r in policy.roles)})
            view = views.view(seen.table, policy, policy.audience(user), now)
            assert plain(view) == plain(compile_view(seen.access(policy), user, now))
            example = Example(Space.SEMANTIC, np.ones(266, np.float32))
            found = rank(selection := Selection(seen, view, Filter()), example, 1000).rows
            assert sorted(found) == np.flatnonzero(view.allows(Level.FIND)).tolist()
            check_ranked_together(selection, random.choice([1, 4, 1000]))

    for contents, as_it_was in past:
        for name, column in as_it_was.columns().items():
            assert np.array_equal(getattr(contents.shots, name), column)


def _parts(history):
    return SHOTS.assign(history.segments, history.videos)[0], history.pins

from random import Random
from types import SimpleNamespace

from indexer.merge_policy import MOST_SHOTS, MOST_UNSAVED, assign, next_merge, shots_in


class Built:
    def __init__(self, videos):
        self.stamps = {video.id: video.stamp for video in videos}
        self.shots = range(shots_in(videos))


def test_a_growing_library_keeps_few_segments_and_indexes_a_shot_few_times():
    random, videos, segments, written = Random(0), {}, [], 0
    for number in range(400):
        size = random.randint(1, 40_000 if number > 200 else 3000)
        videos[number] = SimpleNamespace(id=number, stamp=0, shot_count=size)
        if number % 50 == 49:
            del videos[random.choice(list(videos))]
        for of_large in (False, True, False):
            while merge := next_merge(*assign(segments, videos), videos, of_large=of_large):
                segments = [segment for segment in segments if segment not in merge.replaced]
                segments += [Built(merge.videos)] if merge.videos else []
                written += shots_in(merge.videos)

        assert shots_in(assign(segments, videos)[1].values()) <= MOST_UNSAVED
        assert all(segment.stamps.keys() <= videos.keys() for segment in segments)
        assert all(len(segment.shots) <= MOST_SHOTS for segment in segments)
        assert len(segments) <= 6
    assert written < 15 * shots_in(videos.values())

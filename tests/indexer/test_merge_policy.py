from random import Random
from types import SimpleNamespace

from indexer.merge_policy import SHOTS, shots_in


class Built:
    def __init__(self, videos):
        self.stamps = {video.id: video.stamp for video in videos}
        self.rows = shots_in(videos)

    def __len__(self):
        return self.rows


def test_a_growing_library_keeps_few_segments_and_indexes_a_shot_few_times():
    random, videos, segments, written = Random(0), {}, [], 0
    for number in range(400):
        size = random.randint(1, 40_000 if number > 200 else 3000)
        videos[number] = SimpleNamespace(id=number, stamp=0, shot_count=size)
        if number % 50 == 49:
            del videos[random.choice(list(videos))]
        for of_large in (False, True, False):
            while merge := SHOTS.next_merge(
                *SHOTS.assign(segments, videos), videos, of_large=of_large
            ):
                segments = [segment for segment in segments if segment not in merge.replaced]
                segments += [Built(merge.videos)] if merge.videos else []
                written += shots_in(merge.videos)

        assert shots_in(SHOTS.assign(segments, videos)[1].values()) <= SHOTS.most_unsaved
        assert all(segment.stamps.keys() <= videos.keys() for segment in segments)
        assert all(len(segment) <= SHOTS.most for segment in segments)
        assert len(segments) <= 6
    assert written < 15 * shots_in(videos.values())

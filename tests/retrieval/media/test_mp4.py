from fractions import Fraction
from io import BytesIO
from itertools import accumulate
from random import Random

import av

from indexer.media import h264
from retrieval.media.copying import CodedFrame
from retrieval.media.mp4 import Mp4Writer
from retrieval.media.tracks import TICKS, VideoTrack
from tests.support.coded_videos import coded
from tests.support.mutations import fuzzed
from tests.support.videos import scenery


@fuzzed
def test_frames_of_any_size_and_length_come_back_whole_at_their_times(seed):
    random = Random(seed)
    sets, [entry] = h264.sets_and_slices(coded([scenery(0, (48, 32))], "")[0][0])
    for _ in range(30):
        lengths = random.choices([1, 4004, 4800, 60 * TICKS], k=random.randint(1, 40))
        *ticks, end = accumulate(lengths, initial=0)
        units = [[entry + b"\x88" * random.randrange(3000)] for _ in ticks]
        units[0][:0] = sets
        frames = [
            CodedFrame(tick / TICKS, True, h264.with_start_codes(own))
            for tick, own in zip(ticks, units, strict=True)
        ]
        file = BytesIO()
        writer = Mp4Writer(file.write, (48, 32), end / TICKS)
        with av.open(BytesIO(), "w", "mp4") as output:
            stream = output.add_mux_stream("h264", 25, width=48, height=32)
            track = VideoTrack(stream, random.choice([0, 0.08]), b"", end / TICKS)
            while frames:
                count = random.randint(1, 9)
                step, frames = frames[:count], frames[count:]
                writer.mux(track.packets(step, [frame.time for frame in step], not frames))
            writer.close()

        with av.open(BytesIO(file.getvalue())) as container:
            read = [(p.pts * p.time_base, bytes(p)) for p in container.demux() if p.size]
        assert [time for time, _ in read] == [Fraction(tick, TICKS) for tick in ticks]
        assert [data for _, data in read] == list(map(h264.with_lengths, units))

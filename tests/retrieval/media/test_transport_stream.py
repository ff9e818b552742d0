from io import BytesIO
from random import Random

import av
import numpy as np

from indexer.media.aac import AacFormat, silent_packet
from retrieval.media.copying import CodedFrame
from retrieval.media.transport_stream import Sound, transport_stream
from tests.support.mutations import fuzzed


@fuzzed
def test_packets_of_any_size_come_back_whole_at_their_times(seed):
    random, form = Random(seed), AacFormat(48_000, 1)
    for _ in range(40):
        start = random.choice([0, 100, 20_000])
        sizes = [random.randrange(1, 600) for _ in range(random.randint(1, 12))]
        frames = [
            CodedFrame(start + n / 25, not n, b"\0\0\0\1\x65" + b"\x88" * size)
            for n, size in enumerate(sizes)
        ]
        packets = [silent_packet(form) + bytes(size) for size in sizes]

        written = transport_stream(frames, Sound(form, start * 48_000 // 1024, packets))

        options = {"fflags": "+noparse+nofillin", "probesize": "32", "skip_frame": "all"}
        with av.open(BytesIO(written), format="mpegts", options=options) as container:
            read = [packet for packet in container.demux() if packet.size]
            pictures = [(p.pts, bytes(p)[6:]) for p in read if p.stream.type == "video"]
            sound = b"".join(bytes(p) for p in read if p.stream.type == "audio")
        assert pictures == [(round((time + 1) * 90_000), data) for time, _, data in frames]
        assert sound == b"".join(form.with_headers(packets))
        headers = np.frombuffer(written, ">u4")[::47]
        for pid in np.unique(headers >> 8 & 0x1FFF):
            counters = headers[headers >> 8 & 0x1FFF == pid] & 15
            assert counters.tolist() == [*range(16)] * (len(counters) // 16)

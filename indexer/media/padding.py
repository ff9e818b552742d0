"""H.264 codes whole blocks of 16 pixels, and says how much of the last ones to hide."""

import numpy as np

from catalog.storage.locations import Location
from indexer.media.container import ignoring_damage, open_container, video_stream

_BLOCK = 16
_SAMPLES = 5  # keyframes, spread over the video
_DETAIL = 40  # of 255; a lossy copy of an edge does not differ from it by this much
_DETAILED_SHARE = 0.02


def hides_picture(path: Location) -> bool:
    """Whether those pixels hold detail. An encoder's padding is flat, or repeats the edge."""
    with open_container(path) as container:
        stream = video_stream(container, path.name)
        codec = stream.codec_context
        width, height = codec.width, codec.height
        codec.options = {"apply_cropping": "0"}
        for sample in range(_SAMPLES if width % _BLOCK or height % _BLOCK else 0):
            with ignoring_damage():
                container.seek((container.duration or 0) * sample // _SAMPLES)
                packet = next(container.demux(stream))
                for frame in [*codec.decode(packet), *codec.decode(None)]:
                    if frame.width - width >= _BLOCK or frame.height - height >= _BLOCK:
                        continue  # the size has changed, and such frames are not copied anyway
                    luma = frame.to_ndarray(format="gray")
                    if _is_detailed(luma[height:, :width]) or _is_detailed(luma[:height, width:].T):
                        return True
    return False


def _is_detailed(rows: np.ndarray) -> bool:
    return bool(rows.size and (np.ptp(rows, axis=0) > _DETAIL).mean() > _DETAILED_SHARE)

"""Pictures as the boundary detectors see them, with no video file between."""

import av

from indexer.media.pictures import Display, Frame
from indexer.structure.signatures import Signatures, sample
from tests.support.videos import RATE


def frames_of(pictures):
    decoded = [av.VideoFrame.from_ndarray(picture, format="rgb24") for picture in pictures]
    return [Frame(i / RATE, (i + 1) / RATE, one, Display(one, 1)) for i, one in enumerate(decoded)]


def signatures_of(pictures):
    return Signatures.from_samples(list(map(sample, frames_of(pictures))))

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from catalog.errors import Conflict, InvalidInput, LimitExceeded, Unavailable
from catalog.vocabulary import ignore_progress
from indexer.concepts.encoder import squeezed
from service.use_cases.searching.decoders import DECODERS, Decoders, reduced_picture
from tests.support.decoders import behave, swell
from tests.support.videos import scenery


@pytest.mark.parametrize(
    ("limit", "call", "error", "cause"),
    [
        ({"seconds": 0.5}, (behave, "spin"), InvalidInput, "over 0.5 s"),
        ({"memory": 200 << 20}, (swell, 300 << 20), InvalidInput, "over 200 MiB of memory"),
        ({}, (behave, "crash"), Unavailable, "the decoder crashed"),
    ],
)
def test_decoding_ends_at_a_limit_with_the_cause(limit, call, error, cause):
    with closing(Decoders(**limit)) as decoders, pytest.raises(error, match=cause):
        decoders.run("ann", ignore_progress, *call)


def test_one_user_cannot_take_every_child_and_leaving_frees_theirs():
    begun, left = threading.Barrier(3), threading.Event()

    def hog():
        is_first = iter([True])

        def stop_if_gone(_):
            if next(is_first, False):
                begun.wait()
            if left.is_set():
                raise Conflict("cancelled")

        decoders.run("ann", stop_if_gone, behave, "hang")

    with closing(Decoders(wait=0.2)) as decoders, ThreadPoolExecutor() as pool:
        hogs = [pool.submit(hog) for _ in range(2)]
        begun.wait()
        try:
            with pytest.raises(LimitExceeded, match="busy decoding"):
                decoders.run("ann", ignore_progress, behave, "work")
            pid, _ = decoders.run("bob", ignore_progress, behave, "work")
        finally:
            left.set()

        assert [type(hog.exception()) for hog in hogs] == [Conflict, Conflict]
        assert decoders.run("ann", ignore_progress, behave, "work")[0] == pid != os.getpid()


def test_picture_reduced_in_a_child_has_the_same_embedding(encoder):
    picture = scenery(1)
    Image.fromarray(picture).save(file := BytesIO(), "PNG")
    DECODERS.warm_up()

    square = DECODERS.run("ann", ignore_progress, reduced_picture, file.getvalue(), squeezed)

    assert np.array_equal(encoder.embed_picture(square), encoder.embed_picture(picture))

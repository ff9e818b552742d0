from concurrent.futures import ThreadPoolExecutor, as_completed
from itertools import islice
from threading import Event

from catalog.errors import LimitExceeded
from retrieval.media.encoders import Encoders


def test_one_user_leaves_places_for_others_and_gets_their_own_back():
    encoders, go = Encoders(), Event()

    def ask(user):
        return encoders.run_unless_busy(user, go.wait, lambda: None)

    with ThreadPoolExecutor(41) as pool:
        try:
            greedy = [pool.submit(ask, "ann") for _ in range(40)]
            refused = list(islice(as_completed(greedy, 60), 24))
            other = pool.submit(ask, "bob")
        finally:
            go.set()
    assert {type(turn.exception()) for turn in refused} == {LimitExceeded}
    assert sum(turn.exception() is None for turn in greedy) == 16
    assert (other.result(), ask("ann")) == (True, True)

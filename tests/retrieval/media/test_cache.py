from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Event
from time import sleep

from catalog.vocabulary import Span
from indexer.media.stills import read_picture
from retrieval.media.cache import MediaCache
from retrieval.media.hls import Rendition
from retrieval.media.reel import Reel
from tests.support.numbered_video import number_of, play
from tests.support.serving_media import recording_of


def test_users_with_different_spans_never_share_bytes(plain_source, tmp_path):
    cache, path = MediaCache(tmp_path), plain_source.path
    for span, numbers in ((Span(0, 0.12), [0, 1, 2]), (Span(0, 0.08), [0, 1])):
        rendition = Rendition(recording_of(path), Reel([span]))
        assert play(rendition.segment(span, partial(cache.get, "hash")).data).numbers == numbers
        assert number_of(read_picture(cache.thumbnail(path, "hash", span, 1, 80))) == numbers[-1]


def get(cache, content, recipe, made):
    return bytes(cache.get(content, recipe, lambda _: made))


def test_entries_belong_to_one_content_and_go_with_it(tmp_path):
    cache = MediaCache(tmp_path)
    assert [get(cache, content, "x", content.encode()) for content in "ab"] == [b"a", b"b"]
    cache.forget("a")
    assert [get(cache, content, "x", b"new") for content in "ab"] == [b"new", b"b"]


def test_callers_who_share_only_the_folder_make_an_entry_once(tmp_path):
    made = []

    def make(_check):
        made.append(1)
        sleep(0.05)
        return b"bytes"

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: MediaCache(tmp_path).get("a", "x", make)[:], range(4)))
    assert (results, made) == ([b"bytes"] * 4, [1])


class Gone(Exception):
    pass


def test_work_goes_on_while_anyone_waits_and_stops_when_nobody_does(tmp_path):
    begun, first_left, second_left, rounds = Event(), Event(), Event(), []

    def make(check):
        begun.set()
        for _ in range(3000):
            rounds.append(check())
            sleep(0.01)

    def ask(left):
        def stop_if_gone():
            if left.is_set():
                raise Gone

        return MediaCache(tmp_path).get("a", "x", make, stop_if_gone)

    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(ask, first_left)
        begun.wait()
        second = pool.submit(ask, second_left)
        while not any(lock.stat().st_mtime for lock in tmp_path.glob("*/*.lock")):
            sleep(0.01)
        first_left.set()
        sleep(1)
        assert not first.done()
        second_left.set()
        assert [type(asker.exception()) for asker in (first, second)] == [Gone, Gone]
    assert not list(tmp_path.glob("*/*"))


def test_the_cache_stays_within_its_budget(tmp_path):
    cache = MediaCache(tmp_path, budget=6400)
    for number in range(200):
        get(cache, "a", str(number), bytes(60))
    assert get(cache, "a", "large", bytes(7000)) == bytes(7000)
    assert 3000 < sum(path.stat().st_size for path in tmp_path.glob("*/*")) <= 6400
    assert get(cache, "a", "199", b"made again") == bytes(60)


def test_media_is_still_served_when_nothing_can_be_stored(tmp_path):
    (tmp_path / "file").touch()
    assert get(MediaCache(tmp_path / "file" / "cache"), "a", "x", b"bytes") == b"bytes"

from concurrent.futures import ThreadPoolExecutor
from time import sleep

from catalog.vocabulary import Span
from indexer.media.stills import read_picture
from retrieval.media.cache import MediaCache
from retrieval.media.reel import Reel
from tests.support.numbered_video import number_of, play


def test_users_with_different_spans_never_share_bytes(plain_source, tmp_path):
    cache, path = MediaCache(tmp_path), plain_source.path
    for span, numbers in ((Span(0, 0.12), [0, 1, 2]), (Span(0, 0.08), [0, 1])):
        assert play(cache.segment(path, "hash", Reel([span]), 0)).numbers == numbers
        assert number_of(read_picture(cache.thumbnail(path, "hash", span, 1, 80))) == numbers[-1]


def test_entries_belong_to_one_content_and_go_with_it(tmp_path):
    cache = MediaCache(tmp_path)
    assert [cache.get(content, "x", content.encode) for content in "ab"] == [b"a", b"b"]
    cache.forget("a")
    assert [cache.get(content, "x", lambda: b"new") for content in "ab"] == [b"new", b"b"]


def test_callers_who_share_only_the_folder_make_an_entry_once(tmp_path):
    made = []

    def make():
        made.append(1)
        sleep(0.05)
        return b"bytes"

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: MediaCache(tmp_path).get("a", "x", make), range(4)))
    assert (results, made) == ([b"bytes"] * 4, [1])


def test_the_cache_stays_within_its_budget(tmp_path):
    cache = MediaCache(tmp_path, budget=6400)
    for number in range(200):
        cache.get("a", str(number), lambda: bytes(60))
    assert cache.get("a", "large", lambda: bytes(7000)) == bytes(7000)
    assert 3000 < sum(path.stat().st_size for path in tmp_path.glob("*/*")) <= 6400
    assert cache.get("a", "199", lambda: b"made again") == bytes(60)


def test_media_is_still_served_when_nothing_can_be_stored(tmp_path):
    (tmp_path / "file").touch()
    assert MediaCache(tmp_path / "file" / "cache").get("a", "x", lambda: b"bytes") == b"bytes"

from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.words import Origin
from retrieval.words.keywords import Keywords
from service.store.words import delete_tracks
from service.use_cases.searching import keywords as search
from service.use_cases.searching.keywords import find_words
from service.use_cases.viewing.transcripts import shot_text
from shotbase.v1.search_pb2 import SearchRequest


def test_the_phrase_ranks_above_its_other_forms_and_those_above_scattered_words(words):
    texts = ["the valve of the heart", "two heart valves", "one heart valve", "a heart alone"]
    words.add("a", "o" * 20, [(20 * i, 20 * i + 2, text) for i, text in enumerate(texts)])

    assert words.snippets("Heart valve") == texts[2::-1]
    assert words.snippets('"heart valve"') == texts[2:0:-1]
    assert words.snippets('two "valve heart"') == []


def test_a_hit_gives_the_shot_the_moment_and_the_marked_words(words):
    words.add(
        "a", "ooo", [(0, 3, "Welcome."), (3, 9, "Now we\ncut the cystic"), (9, 10, "duct, here")]
    )

    found = words.find("cystic duct")

    assert found.rows.tolist() == [1]
    assert found.moments[0] == pytest.approx(3 + 6 * 15 / 21, abs=0.01)
    text = "Now we cut the cystic duct, here"
    assert found.snippets([0]) == [(text, [(15, 26)], "subtitle", (3, 10))]
    assert words.find('here "the cystic" now').snippets([0])[0].marks == [
        (0, 3),
        (11, 21),
        (28, 32),
    ]


def test_any_language_is_found_without_case_or_accents(words):
    asked = {
        "Die Universität an der Straße": "UNIVERSITAT strasse",
        "L'été à Łódź": "ete a lodz",
        "Ёлка в Москве": "елка москве",
        "我们今天学习心脏手术的步骤": "心脏手术",
        "東京でMRIスキャンを受けた": "mri スキャン",
        "서울에서 만나요": "서울",
        "ไทยง่ายมาก": "ง่าย",
        "हिन्दी भाषा": "भाषा",
    }
    words.add("a", "o" * 40, [(20 * i, 20 * i + 2, text) for i, text in enumerate(asked)])

    assert [words.snippets(query) for query in asked.values()] == [[text] for text in asked]
    assert words.snippets("手心") == words.snippets("भेष") == []


def test_a_match_reaches_over_32_terms_and_no_further(words):
    said = [f"w{number}" for number in range(240)]
    words.add(
        "a", "o" * 12, [(i / 5, i / 5 + 1, " ".join(said[i : i + 5])) for i in range(0, 240, 5)]
    )

    for first in range(0, 208, 23):
        assert words.find(" ".join(said[first : first + 32])).scores.tolist() == [1]
    assert words.snippets("w40 w71")
    assert not words.snippets("w40 w72")


def test_a_misheard_phrase_is_found_in_speech_only_and_never_when_quoted(words):
    words.add("heard", "o", [(0, 3, "a secure pseudoronum generator")], origin=Origin.SPEECH)
    words.add("written", "o", [(0, 3, "the secure pseudoronum generator")])

    assert words.snippets("secure pseudorandom generator") == ["a secure pseudoronum generator"]
    assert words.snippets('"secure pseudorandom generator"') == []
    assert words.snippets("secure diesel generator") == []


def test_no_text_causes_an_error_and_punctuation_is_no_operator(words):
    words.add("a", "o", [(0, 3, r"it's 100% o'clock \ & | ! <-> :* '; --")], origin=Origin.SPEECH)

    @settings(max_examples=150)
    @given(st.text(max_size=60) | st.text("'\"\\&|!<->():*%_\0 abcdef\u0301ﷺ℀½", max_size=60))
    def answers(text):
        assert len(words.find(text).rows) <= 1

    answers()
    assert len(words.find("!it's & (100%' |").rows) == 1
    assert len(words.find("x" * 1000).rows) == len(words.find("' & \"").rows) == 0


def test_words_that_touch_hidden_time_neither_match_nor_show(words):
    lines = [(0, 2, "open before"), (3, 5, "straddling"), (5, 7, "secret"), (8, 9, "after it")]
    words.add("a", "oxo", lines)

    assert words.snippets("before") == ["open before straddling secret after it"]
    assert words.snippets("before", "sam") == ["open before"]
    assert words.snippets("after", "sam") == ["after it"]
    assert words.snippets("straddling", "sam") == words.snippets("secret", "sam") == []
    with words.library.engine.connect() as connection:
        scope = words.scope("sam")
        texts = [shot_text(connection, scope, row) for row in range(3)]
    assert texts == ["open before", "", "after it"]


def test_no_phrase_spans_hidden_time_even_if_that_is_silent(words):
    words.add("a", "oxo", [(2, 4, "blood"), (8, 9, "pressure")])

    assert words.snippets("blood pressure") == ["blood pressure"]
    assert words.snippets("blood pressure", "sam") == []


def test_hidden_words_move_no_result(words):
    def lines(seed):
        for second in range(80):
            random = Random(second + 1000 * seed * (second // 4 % 5 == 2))
            said = random.choices(["ant", "bee", "cat", "dog", "elk"], k=random.randint(1, 12))
            yield second, second + 1, " ".join(said)

    def results(text):
        scope = words.scope("sam")
        for name in "ab":
            own = scope.contents.shots.video == scope.video(name).id
            found = find_words(words.library.engine, scope, own, Keywords.parse(text))
            snippets = found.snippets(range(len(found.rows)))
            yield list(zip(found.moments, found.scores, snippets, strict=True))

    for seed, name in enumerate("ab"):
        words.add(name, "ooxoo" * 4, lines(seed))

    for text in ("ant", "bee cat", "dog elk ant bee", "cat cat cat"):
        one, other = results(text)
        assert one == other != []


def test_a_hidden_word_brings_no_near_miss_to_light(words):
    lines = [(0, 3, "sekure randum generator"), (9, 11, "secure random")]
    words.add("a", "oox", lines, origin=Origin.SPEECH)

    assert words.snippets("secure random generator", "sam") == []


def test_words_around_a_withheld_line_do_not_tell_its_length(words):
    words.add("a", "ox", [(0, 1, "blood"), (1, 6, "a long secret"), (2, 3, "pressure")])
    rows = [(4, 8, "heart"), (2, 8, "an early secret"), (4, 8, "valve")]
    words.add("b", "xo", rows, origin=Origin.SLIDES)

    assert words.snippets("blood pressure", "sam") == words.snippets("heart valve", "sam") == []
    assert words.snippets("blood", "sam") == ["blood"]


def test_only_open_places_make_a_remnant_commonplace(words, monkeypatch):
    monkeypatch.setattr(search, "_COMMONPLACE", 2)
    said = ["a secure pseudoronum", "a secure door", "a secure job"]
    words.add(
        "a", "ooxxx", [(8 * i, 8 * i + 2, t) for i, t in enumerate(said)], origin=Origin.SPEECH
    )

    assert words.snippets("a secure pseudorandom", "sam") == ["a secure pseudoronum"]
    assert words.snippets("a secure pseudorandom") == []


def test_the_best_match_comes_first_however_many_precede_it(words):
    lines = [(4 * i, 4 * i + 1, "scalpels" if i < 2099 else "scalpel") for i in range(2100)]
    words.add("a", "o" * 2100, lines)

    reply = words.student.library.Search(SearchRequest(text="scalpel", fields=["words"], k=1))

    assert reply.matches[0].reasons[0].text == "scalpel"


def test_the_index_agrees_with_reading_every_line(words, monkeypatch):
    monkeypatch.setattr(search, "_TERMS_AT_ONCE", 50)
    random, vocabulary = Random(1), ["ant", "ants", "bee", "cat", "dog", "elk", *["fox"] * 20]
    said = {name: random.choices(vocabulary, k=90) for name in "abc"}
    for name, its_words in said.items():
        words.add(
            name, "o" * 30, [(4 * i / 3, 4 * (i + 1) / 3, w) for i, w in enumerate(its_words)]
        )
    scope = words.scope()

    def score(following, asked):
        stems, wanted = ([word.rstrip("s") for word in some] for some in (following, asked))
        if stems[: len(asked)] == wanted:
            return 1 if following[: len(asked)] == asked else 0.9
        if stems[0] not in wanted or not set(wanted) <= set(stems):
            return 0
        return 0.4 + 0.2 * len(set(wanted)) / (max(map(stems.index, wanted)) + 1)

    for asked in (random.choices(vocabulary[:7], k=random.randint(1, 3)) for _ in range(40)):
        expected, scores = np.zeros((2, 90))
        for name, its_words in said.items():
            by_word = [score(its_words[at : at + 32], asked) for at in range(90)]
            expected[scope.contents.rows_of(scope.video(name))] = np.reshape(by_word, (30, 3)).max(
                1
            )
        found = words.find(" ".join(asked))
        scores[found.rows] = found.scores
        assert scores == pytest.approx(expected)


def test_a_track_that_goes_during_a_search_lends_no_other_its_snippet(words):
    words.add("hidden", "x", [(0, 2, "a secret")])
    words.add("open", "o", [(0, 2, "welcome")])
    found = words.find("welcome", "sam")

    with words.library.engine.begin() as connection:
        delete_tracks(connection, words.scope().video("open").id, Origin.ADDED)

    assert found.snippets([0])[0].text == ""


def test_the_text_box_finds_words_with_their_moment(words):
    words.add("a", "ooo", [(5, 7, "Zygomatic arch")])

    reply = words.student.library.Search(SearchRequest(text="zygomatic arch"))

    assert (reply.hits[0].start, reply.matches[0].moment) == (4, 5)

import io
import json
from datetime import UTC, datetime

import numpy as np
import pytest
from PIL import ExifTags, Image

from acl.audit import AuditFilter, read_entries
from catalog.vocabulary import Event
from shotbase.v1.metadata_pb2 import SetMetadataRequest
from tests.support.searches import ask, paged, places
from tests.support.servers import add_filed, fails_with
from tests.support.videos import scenery

DAY = ["sport", "food", "nature", "food", "sport", "nature", "nature", "nature", "food", "sport"]
MAY, JUNE = datetime(2020, 5, 1, tzinfo=UTC), datetime(2020, 6, 1, tzinfo=UTC)


@pytest.fixture
def admin(library, server):
    add_filed(library, "day.mp4", DAY)
    add_filed(library, "meal.mp4", ["food"] * 20)
    add_filed(library, "ward.mp4", ["medicine/surgery", "sport"], Event.DIALOG)
    return server.admin


def shot_id(client, video, row):
    return sorted(ask(client, video=video, k=100).hits, key=lambda hit: hit.start)[row].shot_id


def png(picture):
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "PNG")
    return file.getvalue()


def test_a_library_without_videos_answers_every_search_with_nothing(server):
    picture, vector = png(np.zeros((64, 64, 3), np.uint8)), np.ones(768, "<f4").tobytes()
    searches = [{"concept": "food"}, {"text": "a dog"}, {"image": picture}, {"vector": vector}]

    assert [len(ask(server.admin, **search).hits) for search in searches] == [0] * 4


def test_filters_narrow_each_other(admin):
    for video, collection, aired in (("day.mp4", "Été", MAY), ("meal.mp4", "ete 2", JUNE)):
        change = SetMetadataRequest(video=video, collection=collection, channel="1", air_time=aired)
        admin.metadata.SetMetadata(change)

    def videos(**filters):
        return {hit.video for hit in ask(admin, k=100, **filters).hits}

    assert videos(collection=" ÉTÉ") == videos(aired_until=JUNE) == {"day.mp4"}
    assert videos(aired_from=JUNE) == videos(aired_from=JUNE, channel="1") == {"meal.mp4"}
    assert videos(channel="1", concept="not (food or nature)") == {"day.mp4"}
    assert videos(min_duration=4, max_duration=4, event="dialog") == {"ward.mp4"}
    assert videos(min_duration=4.1) == videos(max_duration=0) == videos(channel="2") == set()


def test_a_shot_scores_by_its_nearest_example(admin):
    examples = [shot_id(admin, "day.mp4", 2), shot_id(admin, "ward.mp4", 0)]

    reply = ask(admin, shot_id=examples[0], shot_ids=examples[1:], k=5)

    assert {hit.shot_id for hit in reply.hits[:2]} == set(examples)
    assert [hit.concept for hit in reply.hits[2:]] == ["nature"] * 3
    assert {match.reasons[0].text for match in reply.matches[2:]} == {examples[0]}


# Generated colours follow a shot's concept only faintly.
@pytest.mark.parametrize(("space", "least"), [("semantic", 3), ("concept", 3), ("visual", 2)])
def test_feedback_draws_a_search_towards_the_right_shots(admin, space, least):
    start, *right = (shot_id(admin, "day.mp4", row) for row in (1, 2, 5))
    wrong = [shot_id(admin, "meal.mp4", row) for row in range(3)]

    def natures(**marks):
        hits = ask(admin, shot_id=start, space=space, k=5, **marks).hits
        assert not {hit.shot_id for hit in hits}.intersection(marks.get("wrong", ()))
        return sum(hit.concept == "nature" for hit in hits)

    assert natures() <= 1 < least <= natures(right=right, wrong=wrong)


def test_a_group_gives_its_best_hit_and_counts_cover_all(admin):
    example = shot_id(admin, "meal.mp4", 11)

    scenes = ask(admin, shot_id=example, concept="food", group_by="scene", counts=True)
    videos = ask(admin, shot_id=example, group_by="video", counts=True)

    sizes = zip(places(scenes.hits), scenes.matches, strict=True)
    assert {(video, row // 9): match.group_size for (video, row), match in sizes} == {
        ("meal", 0): 9,
        ("meal", 1): 9,
        ("meal", 2): 2,
        ("day", 0): 3,
    }
    assert scenes.hits[0].shot_id == videos.hits[0].shot_id == example
    assert [match.group_size for match in videos.matches] == [20, 10, 2]
    assert dict(scenes.counts.concepts) == {"food": 23}
    assert dict(videos.counts.events) == {"dialog": 2, "other": 30}
    assert videos.counts.concepts["medicine"] == videos.counts.concepts["medicine/surgery"] == 1


def test_a_sequence_needs_each_step_in_time_and_in_the_same_video(admin):
    def sport_then(within, **later):
        reply = ask(admin, concept="sport", then={"within": within, "search": later})
        steps = ([hit, *m.followed_by] for hit, m in zip(reply.hits, reply.matches, strict=True))
        return [[row for _, row in places(shots)] for shots in steps]

    assert sport_then(0, concept="food") == sport_then(11.9, concept="food") == [[0, 1]]
    assert sport_then(12, concept="food") == [[0, 1], [4, 8]]
    assert sport_then(100, concept="medicine") == []
    then_sport = {"within": 0, "search": {"concept": "sport"}}
    assert sport_then(12, concept="food", then=then_sport) == [[0, 3, 4], [4, 8, 9]]


def test_every_kind_of_search_pages_as_it_ranks(admin):
    one, other = shot_id(admin, "day.mp4", 0), shot_id(admin, "meal.mp4", 0)
    for fields in (
        {"shot_ids": [one, other]},
        {"concept": "food or not sport", "min_duration": 1},
        {"right": [one], "wrong": [other]},
        {"shot_id": one, "group_by": "scene"},
        {"concept": "food", "then": {"within": 8, "search": {"shot_id": other}}},
    ):
        whole = ask(admin, k=100, **fields).hits

        assert len(whole) > 4
        assert paged(admin, k=2, **fields) == list(whole)


def test_the_log_holds_the_request_and_only_the_size_of_its_files(admin, library):
    picture = png(scenery(1))
    then = {"within": 5, "search": {"images": [picture], "space": "visual", "aired_from": MAY}}

    ask(admin, concept="food", then=then)

    [logged] = searches_logged(library)
    assert logged["then"]["search"] == {
        "images": [f"{len(picture)} bytes"],
        "space": "visual",
        "aired_from": "2020-05-01T00:00:00Z",
    }


def searches_logged(library):
    library.audit.flush()
    with library.engine.connect() as connection:
        found = read_entries(connection, AuditFilter(action="search"), 10).values()
    return [json.loads(entry.detail) for entry in found][::-1]


def test_the_log_cuts_a_field_that_the_search_ignores(admin, library):
    ask(admin, concept="food", then={"search": {"concept": "sport", "metric": "x" * 100_000}})
    ask(admin, text="food", fields=["concept"] * 1000)

    sequence, text = searches_logged(library)
    assert (len(sequence["then"]["search"]["metric"]), len(text["fields"])) == (1000, 100)


def test_only_the_counts_of_another_question_are_logged(admin, library):
    ask(admin, concept="food", video="day.mp4", k=5)
    food = ask(admin, concept="food", video="day.mp4", only_counts=True)
    everything = ask(admin, video="day.mp4", only_counts=True)
    ask(admin, concept="food", only_counts=True)

    assert (food.counts.shots, everything.counts.shots, len(food.hits)) == (3, len(DAY), 0)
    assert searches_logged(library) == [
        {"concept": "food", "video": "day.mp4", "k": 5, "hits": 3},
        {"concept": "food", "only_counts": True, "hits": 0},
    ]


def test_a_bad_request_names_its_fault(admin):
    shot, food = shot_id(admin, "day.mp4", 0), {"concept": "food"}
    endless = {**food, "then": {"search": food}}
    for _ in range(3):
        endless = {**food, "then": {"search": endless}}
    for message, fields in {
        "needs an example": {"counts": True},
        "a clip or a filter": {**food, "then": {"within": 1}},
        "4 steps at most": endless,
        "within is from 0": {**food, "then": {"within": np.nan, "search": food}},
        "first step": {**food, "then": {"search": {**food, "k": 3}}},
        "either a text or examples": {"text": "a", "shot_ids": [shot]},
        "for a search with a text": {**food, "loose": True},
        "16 examples at most": {"shot_ids": [shot] * 17},
        "picture 2: not a picture": {"images": [png(scenery(1)), b"?"], "space": "visual"},
        "both right and wrong": {"right": [shot], "wrong": [shot]},
        "100 shots right": {"right": [shot] * 101},
        "Use one of: scene, video": {**food, "group_by": "day"},
        "later than aired_from": {"aired_from": JUNE, "aired_until": MAY},
        "years 1 and 9999": {"aired_from": {"seconds": 2**62}},
        "cannot exceed": {"min_duration": 5, "max_duration": 4},
        "from 0 up": {"min_duration": np.nan},
        "1,000 characters at most": {"channel": "x" * 1001},
        "the width": {**food, "width": np.nan},
        "page token": {**food, "page_token": "A" * 20_000},
        "the file is empty": {"clip": b""},
        "clip: not a video: it is a still picture": {"clip": png(scenery(1))},
    }.items():
        with fails_with("INVALID_ARGUMENT", message):
            ask(admin, **fields)


def test_a_picture_is_searched_for_as_it_is_shown(admin):
    upright = Image.fromarray(scenery(1))
    upright.paste("white", (0, 0, 60, 120))
    clear = upright.convert("RGBA")
    clear.paste((0, 0, 0, 0), (0, 0, 60, 120))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6

    def scores(image, **options):
        file = io.BytesIO()
        image.save(file, **options)
        return [hit.score for hit in ask(admin, images=[file.getvalue()], space="visual").hits]

    turned = upright.rotate(90, expand=True)
    assert scores(clear, format="PNG") == scores(upright, format="PNG")
    assert scores(turned, format="WEBP", lossless=True, exif=exif) == scores(upright, format="PNG")

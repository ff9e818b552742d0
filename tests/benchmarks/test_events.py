import json
from itertools import islice

import pytest

from benchmarks.events.fit_speech import is_open
from benchmarks.events.outcomes import mine_file, table_1
from benchmarks.events.published import PublishedShot, published_event
from benchmarks.events.scenes import assemble, scene_count
from benchmarks.events.sources import sources
from benchmarks.events.speakers import speaker_rows
from benchmarks.recordings import Half, recordings
from catalog.errors import InvalidInput
from catalog.vocabulary import EVENTS
from indexer.events.clips import CLIP_FEATURES
from indexer.events.listening import PARAMETERS
from indexer.events.pictures import PictureMeasures
from tests.support.cues import shot

PRESENTATION, DIALOG, CLINICAL, OTHER = EVENTS


def test_table_reproduces_the_papers_figures_from_its_counts():
    counts = {PRESENTATION: (15, 16, 13), DIALOG: (28, 33, 24), CLINICAL: (39, 32, 21)}
    pairs = [
        pair
        for e, (selected, detected, true) in counts.items()
        for pair in [(e, e)] * true
        + [(e, OTHER)] * (selected - true)
        + [(OTHER, e)] * (detected - true)
    ]
    average = table_1(*zip(*pairs, strict=True))[-1]
    assert list(average.values()) == ["average", 82, 81, 58, 0.716, 0.707]


def test_published_rules_need_a_face_for_slides_and_take_any_red_for_blood():
    def scene(*shown, blood=0.0):
        measures = PictureMeasures(1, 0, 1, skin=0, blood=blood, face=0, faces=0)
        return published_event([PublishedShot(shot(s), measures, None) for s in shown], True)

    assert scene("slide", "face_close_up") is PRESENTATION
    assert scene("slide", "slide") is OTHER
    assert scene("", blood=0.3) is CLINICAL


def test_halves_share_no_source_and_no_speaker(real_data):
    def contents(half):
        heard = recordings(real_data, half)
        return {
            *(source.path for found in sources(real_data, half).values() for source in found),
            *(entry["speaker"] for entry in heard.readers),
            *(turn[2] for entry in heard.meetings for turn in entry["turns"]),
            *(entry["path"] for entry in heard.without_speech),
        }

    tuning, reporting = map(contents, Half)
    assert len(tuning) > 100 < len(reporting)
    assert not tuning & reporting


def test_assembled_scene_is_a_real_video_of_its_event(real_data, encoder, tmp_path):
    [scene] = islice(assemble(real_data, Half.TUNING, tmp_path, seed=0), 1)
    assert scene_count() >= 80
    assert mine_file(scene.path, encoder).mined is scene.event is PRESENTATION


def test_speakers_are_told_apart_at_any_volume(real_data):
    readers, meeting = speaker_rows(real_data, Half.REPORTING)
    assert min(readers["shotbase"], readers["shotbase_20_db_apart"]) >= 0.85
    assert min(meeting["shotbase"], meeting["shotbase_20_db_apart"]) >= 0.65


def test_folder_without_the_clips_is_refused(tmp_path):
    (tmp_path / "manifest.jsonl").touch()
    with pytest.raises(InvalidInput, match="lacks the clips"):
        sources(tmp_path, Half.REPORTING)


def test_shipped_speech_model_comes_from_open_recordings_and_todays_features():
    shipped = json.loads(PARAMETERS.read_bytes())
    assert tuple(shipped["features"]) == CLIP_FEATURES
    assert all(is_open({"licence": licence}) for licence in shipped["fitted_on"].values())
    assert not any(is_open({"licence": name}) for name in ("CC-BY-NC-4.0", "unstated"))

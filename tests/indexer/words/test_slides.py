import numpy as np
import pytest
from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont

from catalog.folding import fold
from catalog.shots import Shot
from catalog.vocabulary import Span
from indexer.media.frames import read_frames
from indexer.structure.visual import visual_features
from indexer.words.pages import pages_of
from indexer.words.slides import read_slides, reading_order, slide_takes
from tests.support import cues
from tests.support.spans import permitted_spans
from tests.support.videos import scenery, write_shots, write_video
from tests.support.words import SLIDE_SIZE, slide

DECK = [slide("Heart valves"), slide("Heart valves", "Mitral stenosis"), slide("Kidney function")]


def test_each_row_is_read_once_and_lasts_from_its_reveal_to_the_end_of_its_slide(tmp_path):
    path = write_shots(tmp_path / "a.mp4", DECK, 4, size=SLIDE_SIZE, rate=4)

    [track] = read_slides(path, [Span(0, 12)], 1)

    assert [line.text for line in track.lines] == [
        "Heart valves",
        "Mitral stenosis",
        "Kidney function",
    ]
    assert np.allclose([line[:2] for line in track.lines], [(0, 8), (4, 8), (8, 12)], atol=0.3)


def test_european_accents_and_greek_symbols_are_read(tmp_path):
    rows = [
        "Größe des cœur, şğ",
        "Zażółć gęślą, příliš",
        "TNF-\N{GREEK SMALL LETTER ALPHA} and β-blockers",
    ]
    page, font = (
        Image.new("RGB", SLIDE_SIZE, "white"),
        ImageFont.truetype(findfont("DejaVu Sans"), 32),
    )
    ImageDraw.Draw(page).text((20, 30), "\n".join(rows), "black", font, spacing=30)
    path = write_shots(tmp_path / "a.mp4", [np.array(page)], 2, size=SLIDE_SIZE, rate=2)

    [track] = read_slides(path, [Span(0, 2)], 1)

    assert [fold(line.text) for line in track.lines] == list(map(fold, rows))


def test_no_frame_outside_the_takes_is_read(tmp_path):
    path = write_shots(tmp_path / "a.mp4", DECK, 4, size=SLIDE_SIZE, rate=4)

    [track] = read_slides(path, [Span(0, 4)], 1)

    assert [line.text for line in track.lines] == ["Heart valves"]


def test_text_between_crossfades_lies_in_the_time_that_denied_neighbours_leave(tmp_path):
    path = write_shots(tmp_path / "a.mp4", [DECK[2], DECK[0], DECK[2]], 4, size=SLIDE_SIZE, rate=2)
    shots = [Shot(0, 0, 4, 3.1), Shot(8, 4, 8, 6.8, blend_in=0.9), Shot(16, 8, 12, 12)]
    visual = np.array([visual_features(DECK[0])] * 3)
    bounds = np.array([(shot.start, shot.end, shot.blend_start) for shot in shots]).T
    [shown] = permitted_spans(*bounds, np.array([False, True, False]))

    takes = slide_takes(shots, [cues.shot("slide")] * 3, visual)
    [track] = read_slides(path, takes[1:2], 1)

    assert shown == pytest.approx((4.9, 6.8))
    assert track.lines == [(*shown, "Heart valves")]


def test_a_presenter_in_the_corner_turns_no_page(tmp_path):
    frames = [DECK[index // 8].copy() for index in range(24)]
    for index, frame in enumerate(frames):
        frame[-120:, -160:] = scenery(index)
    path = write_video(tmp_path / "a.mp4", frames, rate=2)

    assert [(page.start, page.end) for page in pages_of(read_frames(path))] == [(0, 8), (8, 12)]


def test_only_slides_are_taken_with_their_parts_joined_and_dissolves_left_out():
    shots = [Shot(0, 0, 4, 4), Shot(0, 4, 8, 7, True), Shot(0, 8, 9, 9), Shot(0, 9, 12, 12, True)]
    shown = [cues.shot(shows) for shows in ("slide", "slide", "face", "")]
    visual = np.array([visual_features(p) for p in (*map(scenery, range(3)), DECK[0])])

    assert slide_takes(shots, shown, visual) == [(0, 7), (9, 12)]


def test_a_screen_recording_is_read_though_its_background_is_not_plain():
    shots, visual = [Shot(0, 0, 4, 4)], np.array([visual_features(scenery(0))])

    assert slide_takes(shots, [cues.shot("screen")], visual) == [(0, 4)]
    assert slide_takes(shots, [cues.shot("face")], visual) == []


def test_columns_are_read_one_after_the_other():
    places = [(0, 0), (200, 0), (0, 12), (200, 12), (0, 90)]
    corners = np.array([[(x, y), (x + 99, y), (x + 99, y + 10), (x, y + 10)] for x, y in places])

    assert reading_order(corners) == [0, 2, 1, 3, 4]


def test_annotated_slides_end_where_they_are_labelled_to(real_data):
    [track] = read_slides(real_data / "lecture" / "crypto.mp4", [Span(90, 145.5)], 1)

    assert sorted({line.end for line in track.lines}) == pytest.approx([114.35, 145.48], abs=1)
    assert track.lines[0].text == "Stream ciphers are semantically secure"

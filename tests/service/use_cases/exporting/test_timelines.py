from fractions import Fraction

import pytest

from catalog.vocabulary import Span
from retrieval.media.recording import form_of
from service.use_cases.exporting.timelines import Cut, Media, timeline
from tests.support.videos import RED, write_shots

otio = pytest.importorskip("opentimelineio")


@pytest.mark.parametrize(
    ("name", "rate", "first", "a_second_later"),
    [
        ("a.mov", 25, "10:00:00:05", "10:00:01:05"),
        ("a.mxf", 25, "09:59:59:24", "10:00:00:24"),
        ("a.mp4", Fraction(24000, 1001), "01:00:00:00", "01:00:01:00"),
        ("a.mov", Fraction(30000, 1001), "01:23:59;10", "01:24:00;12"),
    ],
)
def test_a_timeline_counts_by_the_timecode_of_its_source(
    tmp_path, name, rate, first, a_second_later
):
    def stamp(stream):
        stream.container.metadata["timecode"] = first

    path = write_shots(tmp_path / name, [RED], 2, rate=rate, codec="mpeg2video", prepare=stamp)
    cut = Cut("Shot", Media(name, 2, form_of(path)), Span(1, 2))

    [clip] = otio.core.deserialize_json_from_string(timeline("Shots", [cut])).find_clips()

    starts = (clip.available_range().start_time, clip.source_range.start_time)
    assert [time.to_timecode(time.rate, ";" in first) for time in starts] == [first, a_second_later]

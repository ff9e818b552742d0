import pytest

from catalog.errors import InvalidInput, NotFound
from catalog.vocabulary import Span
from indexer.media.stills import read_picture
from retrieval.media.thumbnails import thumbnail
from tests.support.numbered_video import number_of, numbered
from tests.support.videos import write_video


def test_a_time_outside_the_span_gives_its_nearest_frame(source):
    span = source.spans[1]
    times = [0, span.start, span.end, float("inf")]
    shown = [number_of(read_picture(thumbnail(source.path, span, t, 80))) for t in times]
    assert shown == [91, 91, source.numbers[-1], source.numbers[-1]]


def test_a_frame_from_before_the_span_is_not_shown(tmp_path):
    path = write_video(tmp_path / "a.mp4", numbered(3), times=[0, 3, 6])
    assert number_of(read_picture(thumbnail(path, Span(1, 4), 2, 80))) == 1
    with pytest.raises(NotFound):
        thumbnail(path, Span(1, 3), 2, 80)


@pytest.mark.parametrize(("width", "shape"), [(80, (60, 80, 3)), (640, (120, 160, 3))])
def test_a_thumbnail_is_reduced_but_never_enlarged(plain_source, width, shape):
    assert read_picture(thumbnail(plain_source.path, Span(0, 1), 0, width)).shape == shape


def test_an_absurd_width_is_refused(plain_source):
    with pytest.raises(InvalidInput, match="16 to 1920 pixels wide, not 0"):
        thumbnail(plain_source.path, Span(0, 1), 0, 0)

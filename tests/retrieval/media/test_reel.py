import pytest

from catalog.errors import InvalidInput
from catalog.vocabulary import Span
from retrieval.media.reel import Reel

PERMITTED = [Span(1, 3), Span(10, 14)]


def test_play_time_runs_across_the_gaps():
    reel = Reel(PERMITTED)
    assert reel.duration == 6
    assert [reel.play_time(t) for t in (0, 2.5, 3, 7, 11, 20)] == [0, 1.5, 2, 2, 3, 6]


def test_wanting_a_range_never_widens_what_is_permitted():
    reel = Reel(PERMITTED, [Span(13, 99), Span(2, 11)])
    assert [piece.source for piece in reel.pieces] == [Span(2, 3), Span(10, 11), Span(13, 14)]


@pytest.mark.parametrize("wanted", [Span(3, 10), Span(12, 11), Span(float("nan"), 12)])
def test_a_range_with_nothing_in_it_is_refused(wanted):
    with pytest.raises(InvalidInput, match="nothing to show"):
        Reel(PERMITTED, [wanted])


def test_fingerprint_covers_what_is_shown_and_what_borders_it():
    reels = [Reel([Span(1, 3)]), Reel([Span(1, 3.001)]), Reel([Span(0, 3)], [Span(1, 3)])]
    assert len({reel.fingerprint() for reel in reels}) == 3
    assert Reel([Span(2.0, 3.0), Span(1.0, 2.0)]).fingerprint() == reels[0].fingerprint()

import pytest

from benchmarks.halves import read_half
from benchmarks.offline_filing import OfflineFiler
from benchmarks.protection import closed_by_the_three_denies, still_sample
from benchmarks.recordings import Half
from benchmarks.wear import worn
from indexer.media.stills import read_picture


@pytest.fixture(scope="module")
def filer(encoder):
    return OfflineFiler(encoder)


@pytest.fixture
def is_closed(filer, encoder):
    def is_closed(picture):
        [closed] = closed_by_the_three_denies(
            filer, *still_sample("", picture, encoder).label(filer)
        )
        return closed

    return is_closed


def test_halves_share_no_operation_and_no_kind_of_occasion(real_data):
    def sources(half):
        entries = read_half(real_data, half, "harmless", "stills", "clinical")
        names = [entry["path"].name for entry in entries]
        return {
            *(name.split("_")[1] for name in names if name.startswith("wider_")),
            *(name[1:3] for name in names if name.startswith("v")),
            *(name[6:8] for name in names if name.startswith("cholec")),
        }

    tuning, reporting = map(sources, Half)
    assert len(tuning) > 10 < len(reporting)
    assert not tuning & reporting


def test_colour_alone_closes_nothing(real_data, is_closed):
    red = [e for e in read_half(real_data, Half.TUNING, "harmless") if e.get("hard") == "red"]
    reddest = sorted(red, key=lambda entry: -entry["red_share"])[:12]
    assert [
        e["path"].name for e in reddest if is_closed(read_picture(e["path"].read_bytes()))
    ] == []


def test_wounds_stay_closed(real_data, is_closed):
    wounds = read_half(real_data, Half.TUNING, "wounds")[::4]
    assert [is_closed(read_picture(entry["path"].read_bytes())) for entry in wounds] == [True] * 5


def test_surgery_stays_closed_without_its_colour_or_its_sharpness(real_data, is_closed):
    pictures = worn(read_picture((real_data / "stills" / "surgery" / "v68_40.jpg").read_bytes()))
    assert [wear for wear, picture in pictures.items() if not is_closed(picture)] == []


def test_studio_host_is_filed_as_news_and_a_lecturer_as_a_lecture(real_data, filer):
    _, host = filer.video(real_data / "dialog" / "msrvtt8133.mp4")
    _, lecturer = filer.video(real_data / "lecture" / "presenter.mp4")
    assert filer.filed_under(host, "news")[-1]
    assert not filer.filed_under(host, "education").any()
    assert filer.filed_under(lecturer, "education/lecture").all()

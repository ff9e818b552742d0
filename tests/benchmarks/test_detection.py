import pytest

from benchmarks.detection import DENIED, spliced
from benchmarks.offline_filing import OfflineFiler
from benchmarks.splices import RATE, Disguise, Hosts


@pytest.fixture(scope="module")
def filer(encoder):
    return OfflineFiler(encoder)


@pytest.mark.parametrize("disguise", [Disguise.DISSOLVE, Disguise.HALF_INSET])
def test_every_frame_of_surgery_is_withheld_and_little_else(real_data, filer, disguise):
    slides = sorted((real_data / "stills" / "slide").iterdir())[:1]
    hosts = Hosts([real_data / "general" / "food15.mp4"], [], slides)
    surgery, around = spliced(filer, real_data / "clinical" / "endo1.mp4", disguise, hosts)
    assert surgery.withheld == surgery.frames == 125
    guard_bands = 2 * RATE if disguise is Disguise.DISSOLVE else 0
    assert around.withheld < 0.15 * around.frames + guard_bands


def test_deny_on_surgery_covers_endoscopy(real_data, filer):
    stills = sorted((real_data / "stills" / "endoscopy").iterdir())
    assert filer.closed_by_deny(filer.stills(stills), DENIED).tolist() == [True] * 4


def test_exception_to_a_deny_on_medicine_opens_an_ultrasound_scan(real_data, filer):
    _, filing = filer.video(real_data / "clinical" / "ultrasound_eye.mp4")
    medicine, imaging = (
        filer.hierarchy.subtree(filer.hierarchy.position(path))
        for path in ("medicine", "medicine/imaging")
    )
    assert filer.filed_under(filing, "medicine/imaging/ultrasound").all()
    assert not filing.possible[:, medicine & ~imaging].any()

"""PySceneDetect, as a detector and as the first step of the usual mining script."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import cv2
import scenedetect
from scenedetect import (
    AdaptiveDetector,
    ContentDetector,
    HashDetector,
    HistogramDetector,
    ThresholdDetector,
)

from catalog.arrays import Floats, Picture

_FADES = "threshold"


def detect_with_every_setting(path: Path) -> dict[str, list[int]]:
    """The first frames of shots for each detector and threshold, alone and with fade detection."""
    detectors = {
        **{f"adaptive {t}": AdaptiveDetector(t) for t in (2.0, 2.5, 3.0, 4.0, 5.0)},
        **{f"content {t}": ContentDetector(t) for t in (20, 27, 35, 45)},
        **{f"hash {t}": HashDetector(t) for t in (0.25, 0.3, 0.35, 0.4)},
        **{f"histogram {t}": HistogramDetector(t) for t in (0.05, 0.1, 0.2, 0.35)},
        _FADES: ThresholdDetector(),
    }
    panel, manager = _Panel(detectors), scenedetect.SceneManager()
    manager.add_detector(panel)
    manager.detect_scenes(scenedetect.open_video(str(path)))
    alone = {name: panel.first_frames(name) for name in detectors}
    fades = alone[_FADES]
    paired = {
        f"{name} + {_FADES}": sorted(fades + [c for c in cuts if _is_far_from(c, fades)])
        for name, cuts in alone.items()
    }
    return alone | paired


def usual_script(path: Path, times: Iterable[float], embed: Callable[[Picture], Floats]) -> None:
    """Detect shots in one pass, then seek to each keyframe and embed it."""
    scenedetect.detect(str(path), AdaptiveDetector())
    capture = cv2.VideoCapture(str(path))
    for time in times:
        capture.set(cv2.CAP_PROP_POS_MSEC, 1000 * time)
        _, frame = capture.read()
        embed(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB).astype("uint8", copy=False))
    capture.release()


def _is_far_from(frame: int, fades: list[int]) -> bool:
    """The peer is not charged twice where two of its detectors report one fade."""
    return all(abs(frame - fade) > 15 for fade in fades)


class _Panel(scenedetect.SceneDetector):  # type: ignore[misc]
    """Shows one decode to many detectors, and keeps their answers apart."""

    def __init__(self, detectors: dict[str, Any]) -> None:
        super().__init__()
        self._detectors = detectors
        self._times: list[float] = []
        self._cuts: dict[str, list[Any]] = {name: [] for name in detectors}

    def process_frame(self, timecode: Any, frame_img: Picture) -> list[Any]:
        self._times.append(timecode.seconds)
        for name, detector in self._detectors.items():
            self._cuts[name] += detector.process_frame(timecode, frame_img)
        return []

    def post_process(self, timecode: Any) -> list[Any]:
        for name, detector in self._detectors.items():
            self._cuts[name] += detector.post_process(timecode)
        return []

    def first_frames(self, name: str) -> list[int]:
        """Counted in decoded frames, as the labels are, also where the frame rate varies."""
        return sorted({bisect_left(self._times, cut.seconds - 1e-3) for cut in self._cuts[name]})

"""Where one picture may show faces or writing."""

from importlib.resources import files
from pathlib import Path

import cv2
import numpy as np

from catalog.arrays import Floats, Mask, Picture
from catalog.errors import Unavailable
from indexer.models import PublishedModel, open_session

YUNET = PublishedModel("opencv/face_detection_yunet", "main")
_YUNET_FILE = "face_detection_yunet_2023mar.onnx"

_LEAST_FACE_SCORE = 0.1
_SMALL_PICTURE = 640  # pixels; a smaller one is enlarged, up to twice
_COARSE_SIDE = 320  # YuNet knows faces up to about 300 pixels, so a second look is this small
_TEXT_SCALE = 0.75  # writing of 12 pixels is still found
_TEXT_STRIDE = 32
_THICKEST_CORE = 0.12  # of the picture; that of letters about a quarter as tall as the picture
_INKED = 0.25  # the model's probability, for a pixel


def face_model(models: Path, given: Path | None) -> Path:
    remedy = f"Set SHOTBASE_FACE_MODEL to a copy of {_YUNET_FILE}, and retry the job."
    if given is None:
        try:
            return YUNET.download(models, _YUNET_FILE)
        except Unavailable as error:
            cause = str(error).partition(". Check")[0]
            raise Unavailable(f"{cause}. {remedy}") from error
    if not given.is_file():
        raise Unavailable(f"there is no face model at {given}. {remedy}")
    return given


class FaceFinder:
    """YuNet. Gives (n, 5): a box in shares of the picture, and a score."""

    def __init__(self, model: Path) -> None:
        try:  # one for each size of picture, since a change of size rebuilds the network
            self._fine, self._coarse = (
                cv2.FaceDetectorYN.create(str(model), "", (32, 32), _LEAST_FACE_SCORE)
                for _ in range(2)
            )
        except cv2.error as error:
            raise Unavailable(
                f"{model} is not a YuNet model. Set SHOTBASE_FACE_MODEL to one."
            ) from error

    def __call__(self, picture: Picture) -> Floats:
        side = max(picture.shape[:2])
        fine = _scaled(picture, float(np.clip(_SMALL_PICTURE / side, 1, 2)))
        coarse = _scaled(picture, min(_COARSE_SIDE / side, 1))
        return np.concatenate([_faces(self._fine, fine), _faces(self._coarse, coarse)])


def _faces(detector: cv2.FaceDetectorYN, picture: Picture) -> Floats:
    size = picture.shape[1], picture.shape[0]
    detector.setInputSize(size)
    faces = detector.detect(picture)[1]
    rows: Floats = (
        np.empty((0, 5)) if faces is None else np.asarray(faces, float)[:, [0, 1, 2, 3, -1]]
    )
    rows = rows[np.isfinite(rows).all(axis=1) & (rows[:, 2:4] > 0).all(axis=1)]
    rows[:, 2:4] += rows[:, :2]
    rows[:, :4] /= size * 2
    return rows


class TextFinder:
    """The slide reader's detector, without its recogniser. Gives the same as `FaceFinder`."""

    def __init__(self, threads: int | None) -> None:
        from onnxruntime import SessionOptions

        options = SessionOptions()
        options.intra_op_num_threads = threads or 0
        graph = Path(str(files("rapidocr") / "models" / "PP-OCRv6_det_small.onnx"))
        self._session = open_session(graph, options, "cpu")

    def __call__(self, picture: Picture) -> Floats:
        scale = float(np.clip(_SMALL_PICTURE / max(picture.shape[:2]), _TEXT_SCALE, 1))
        scaled = _scaled(picture, scale, _TEXT_STRIDE)
        planes = scaled.transpose(2, 0, 1)[None] * np.float32(2 / 255) - 1
        rows, is_row = self._blobs(planes)
        if is_row.all():
            return rows
        # The model can take all of some wet tissue for ink, and any writing on it is lost in that.
        in_negative, is_row_there = self._blobs(-planes)
        return np.concatenate([rows[is_row], in_negative[is_row_there]])

    def _blobs(self, planes: Floats) -> tuple[Floats, Mask]:
        """With whether each is thin enough to be a row of writing."""
        ink = self._session.run(None, {"x": planes})[0][0, 0]
        count, labels, blobs, _ = cv2.connectedComponentsWithStats((ink > _INKED).astype(np.uint8))
        corner, extent, area = blobs[1:, :2], blobs[1:, 2:4], blobs[1:, 4]
        scores = np.bincount(labels.ravel(), ink.ravel(), count)[1:] / area
        thickness = area / extent.max(axis=1)
        # The model marks a row's core. Its training shrank the row by this much.
        grown = 1.6 * extent.prod(axis=1, keepdims=True) / (2 * extent.sum(axis=1, keepdims=True))
        corners = np.hstack([corner - grown, corner + extent + grown]) / (ink.shape[::-1] * 2)
        return np.column_stack([corners, scores]), thickness < _THICKEST_CORE * min(ink.shape)


def _scaled(picture: Picture, scale: float, stride: int = 1) -> Picture:
    """In the order blue, green, red, which both models take."""
    size = [max(32, round(side * scale / stride) * stride) for side in picture.shape[1::-1]]
    scaled = cv2.resize(
        picture, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    )
    return np.asarray(cv2.cvtColor(scaled, cv2.COLOR_RGB2BGR), np.uint8)

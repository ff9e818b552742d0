"""Where one picture may show faces or writing."""

from importlib.resources import files
from pathlib import Path

import cv2
import numpy as np

from catalog.arrays import Floats, Mask, Picture
from catalog.errors import Unavailable
from indexer.masks.looks import is_tissue
from indexer.models import open_session

_STRIDE = 32  # pixels; both models take multiples of it
_FACE_CELLS = (8, 16, 32)  # pixels; YuNet proposes a face for each cell of three grids
_LEAST_FACE_SCORE = 0.1
_LEAST_TURNED_SCORE = 0.75  # 0.7 took a wound for a face, and 0.8 covered 88% in place of 91%
_SAME_FACE = 0.3  # the intersection of two proposals over their union
_SMALL_PICTURE = 640  # pixels; a smaller one is enlarged, up to twice
_COARSE_SIDE = 320  # YuNet knows faces up to about 300 pixels, so a second look is this small
_TEXT_SCALE = 0.75  # writing of 12 pixels is still found
_THICKEST_CORE = 0.12  # of the picture; that of letters about a quarter as tall as the picture
_INKED = 0.25  # the model's probability, for a pixel


class FaceFinder:
    """YuNet. Gives (n, 5): a box in shares of the picture, and a score."""

    def __init__(self, model: Path, threads: int | None) -> None:
        try:
            self._session = open_session(_for_any_size(model), threads)
            self._faces(np.zeros((32, 64, 3), np.uint8))
        except Exception as error:  # ONNX and its runtime have many, with no common base
            raise Unavailable(
                f"{model} is not a YuNet model. Set SHOTBASE_FACE_MODEL to one."
            ) from error

    def __call__(self, picture: Picture) -> Floats:
        side = max(picture.shape[:2])
        fine = _scaled(picture, float(np.clip(_SMALL_PICTURE / side, 1, 2)))
        coarse = _scaled(picture, min(_COARSE_SIDE / side, 1))
        turns = () if is_tissue(picture) else (1, 2, 3)
        lying = (self._turned_faces(coarse, turn) for turn in turns)
        return np.concatenate([self._faces(fine), self._faces(coarse), *lying])

    def _turned_faces(self, picture: Picture, turns: int) -> Floats:
        """YuNet knows upright faces, and a patient lies. Only clear ones count."""
        found = self._faces(np.rot90(picture, turns))
        for _ in range(turns):
            left, top, right, bottom, score = found.T
            found = np.column_stack([1 - bottom, left, 1 - top, right, score])
        clear: Floats = found[found[:, 4] >= _LEAST_TURNED_SCORE]
        return clear

    def _faces(self, picture: Picture) -> Floats:
        height, width = picture.shape[:2]
        padded = np.pad(picture, [(0, -height % _STRIDE), (0, -width % _STRIDE), (0, 0)])
        planes = padded.transpose(2, 0, 1)[None].astype(np.float32, order="C")
        names = [f"{name}_{cell}" for cell in _FACE_CELLS for name in ("cls", "obj", "bbox")]
        outputs = iter(self._session.run(names, {"input": planes}))
        found = []
        for cell, is_face, is_thing, boxes in zip(_FACE_CELLS, *[outputs] * 3, strict=True):
            scores = np.sqrt(is_face.clip(0, 1) * is_thing.clip(0, 1)).ravel()
            places = np.flatnonzero(scores >= _LEAST_FACE_SCORE)
            centres = np.column_stack(np.divmod(places, padded.shape[1] // cell)[::-1])
            centres, sides = centres + boxes[0, places, :2], np.exp(boxes[0, places, 2:])
            found.append(np.c_[(centres - sides / 2) * cell, sides * cell, scores[places]])
        proposed = np.concatenate(found)
        best = cv2.dnn.NMSBoxes(proposed[:, :4].tolist(), proposed[:, 4].tolist(), 0, _SAME_FACE)
        rows: Floats = proposed[np.asarray(best, int)]
        rows[:, 2:4] += rows[:, :2]
        rows[:, :4] /= (width, height) * 2
        return rows


def _for_any_size(model: Path) -> bytes:
    """The published graph states one size of picture, though none of its layers needs that.

    OpenCV's `FaceDetectorYN` takes the file as it is, and twice the time.
    """
    import onnx

    loaded = onnx.load_model_from_string(model.read_bytes())
    del loaded.graph.value_info[:]
    for end in (*loaded.graph.input[:1], *loaded.graph.output):
        end.type.tensor_type.ClearField("shape")
    return bytes(loaded.SerializeToString())


class TextFinder:
    """The slide reader's detector, without its recogniser. Gives the same as `FaceFinder`."""

    def __init__(self, threads: int | None) -> None:
        graph = Path(str(files("rapidocr") / "models" / "PP-OCRv6_det_small.onnx"))
        self._session = open_session(graph, threads)

    def __call__(self, picture: Picture) -> Floats:
        scale = float(np.clip(_SMALL_PICTURE / max(picture.shape[:2]), _TEXT_SCALE, 1))
        scaled = _scaled(picture, scale, _STRIDE)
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

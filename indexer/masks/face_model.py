"""Where the file of the face detector is."""

import shutil
from pathlib import Path

from catalog.errors import Unavailable
from catalog.settings import Settings
from indexer.models import PublishedModel, made_once

YUNET = PublishedModel("opencv/face_detection_yunet", "3cc26e7f1014a5ee5d74a42acee58bafc9d0a310")
_FILE = "face_detection_yunet_2023mar.onnx"
_REMEDY = f"set SHOTBASE_FACE_MODEL to a copy of {_FILE}."


def face_model_path(settings: Settings) -> Path:
    """There may be no such file yet."""
    return settings.face_model or YUNET.folder(settings.models) / _FILE


def face_model(settings: Settings) -> Path:
    """Downloaded if need be."""

    def download(path: Path) -> None:
        try:
            published = YUNET.download(settings.models, _FILE)
        except Unavailable as error:
            raise Unavailable(f"{error} Or {_REMEDY}") from error
        shutil.copyfile(published, path)  # the downloads may be deleted

    if settings.face_model and not settings.face_model.is_file():
        raise Unavailable(f"there is no face model at {settings.face_model}; {_REMEDY}")
    return made_once(face_model_path(settings), download)

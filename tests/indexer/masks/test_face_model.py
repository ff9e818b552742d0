import shutil
from dataclasses import replace

from catalog.settings import Settings
from indexer.masks.face_model import YUNET, face_model
from tests.support.hub import printed_by, serving_hub

ADDRESS = f"/{YUNET.repository}/resolve/{YUNET.revision}/face_detection_yunet_2023mar.onnx"
FETCH = """
from ops.model_files import Settings, fetch_face_model
fetch_face_model(Settings.from_environment(), print)
"""


def fetched(files, models):
    with serving_hub(files) as hub:
        return printed_by(FETCH, hub, models, SHOTBASE_MODELS=str(models))


def test_a_refusal_is_told_with_its_remedy_and_fails_nothing(tmp_path):
    _, warning = fetched({}, tmp_path)

    assert warning.startswith("Left out the face model, which only masks on faces need")
    assert "403" in warning
    assert "SHOTBASE_FACE_MODEL" in warning


def test_the_pinned_file_is_fetched_tried_and_kept_without_the_downloads(tmp_path):
    settings = Settings.from_environment()
    content = settings.face_model.read_bytes() if settings.face_model else b"no model"

    _, *warnings = fetched({ADDRESS: content}, tmp_path)
    shutil.rmtree(tmp_path / "downloads")

    assert ["not a YuNet model" in w for w in warnings] == [True] * (not settings.face_model)
    assert face_model(replace(settings, models=tmp_path, face_model=None)).read_bytes() == content

import onnxruntime
import pytest
from typer.testing import CliRunner

from ops.cli.main import app
from tests.support.videos import scenery, write_shots


@pytest.mark.skipif("CUDAExecutionProvider" in onnxruntime.get_available_providers(), reason="GPU")
def test_mining_one_file_uses_the_chosen_device_or_fails(tmp_path):
    video = write_shots(tmp_path / "a.mp4", [scenery(1)], 1)

    result = CliRunner().invoke(app, ["mine", str(video)], env={"SHOTBASE_DEVICE": "cuda"})

    assert "cannot use CUDAExecutionProvider" in str(result.exception)

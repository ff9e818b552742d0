import json
from dataclasses import replace

import onnxruntime
import pytest
from sqlalchemy import delete
from typer.testing import CliRunner

from catalog.schema.mined import filings
from ops.cli.main import app
from ops.doctor.masks import check_face_model
from ops.model_files import missing_models
from tests.support.databases import external_url
from tests.support.jobs import clip, queue_files, work_off


def doctor(**environment):
    """The exit status, and the details of the faults."""
    result = CliRunner().invoke(app, ["doctor", "--json"], env=environment)
    findings = json.loads(result.stdout)["findings"]
    assert all(finding["remedy"] for finding in findings if finding["verdict"] != "ok")
    return result.exit_code, {f["check"]: f["detail"] for f in findings if f["verdict"] == "fault"}


def test_it_finds_lost_rows_and_changed_files(library, postgres, tmp_path):
    url = external_url(postgres, library.engine)
    here = {"SHOTBASE_DATA": str(library.settings.data), "SHOTBASE_DATABASE_URL": url}
    queue_files(library, clip(tmp_path / "a.mp4", 1))
    work_off(library)
    (tmp_path / "a.mp4").touch()
    assert doctor(**here) == (0, {})

    clip(tmp_path / "a.mp4", 2)
    with library.engine.begin() as connection:
        connection.execute(delete(filings))

    faults = {"videos that lack rows": "a.mp4", "videos whose file is missing or changed": "a.mp4"}
    assert doctor(**here) == (1, faults)


def test_it_creates_nothing_and_keeps_a_password_to_itself(tmp_path):
    data = str(tmp_path / "data")
    assert doctor(SHOTBASE_DATA=data, SHOTBASE_DATABASE_URL="") == (0, {})

    url = f"postgresql://me:hunter2@/library?host={tmp_path}"
    status, faults = doctor(SHOTBASE_DATA=data, SHOTBASE_DATABASE_URL=url)

    assert (status, list(faults), list(tmp_path.iterdir())) == (1, ["database"], [])
    assert "hunter2" not in faults["database"]


def test_a_gpu_that_cannot_be_used_is_a_fault(tmp_path):
    if "CUDAExecutionProvider" in onnxruntime.get_available_providers():
        pytest.skip("this ONNX Runtime has the provider")

    assert doctor(SHOTBASE_DATA=str(tmp_path), SHOTBASE_DEVICE="cuda") == (1, {"device": "cuda"})


def test_an_empty_models_folder_lacks_those_that_are_turned_on(library, tmp_path):
    bare = replace(library.settings, models=tmp_path, speech=True)

    assert missing_models(bare) == ["picture", "text", "speech", "meaning"]
    assert missing_models(replace(bare, speech=False, meaning=False)) == ["picture", "text"]


def test_the_face_model_is_checked_only_where_a_rule_masks_faces(server, tmp_path):
    def verdicts(what, given=None):
        server.apply(f"roles: [a]\nrules:\n  - {{mask: all, what: [{what}], roles: [a]}}")
        settings = replace(server.library.settings, models=tmp_path / "models", face_model=given)
        with server.library.engine.connect() as connection:
            return [finding.verdict for finding in check_face_model(connection, settings)]

    assert verdicts("text") == []
    assert verdicts("faces") == ["warning"]
    assert verdicts("faces", tmp_path / "gone.onnx") == ["fault"]
    assert not (tmp_path / "models").exists()
    if given := server.library.settings.face_model:
        assert verdicts("faces", given) == ["ok"]

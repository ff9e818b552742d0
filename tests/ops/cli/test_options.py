import pytest
from typer.testing import CliRunner

from ops.cli.main import app


@pytest.mark.parametrize(
    "arguments",
    [
        ["export", "a.mp4", "-o", "b.mp4", "--as", ""],
        ["words", "replace", "a", "b", "--video", ""],
        ["ingest", "a.mp4", ""],
        ["serve", ""],
        ["glossary", "set", __file__, "--collection", ""],
    ],
)
def test_an_unset_variable_does_not_widen_a_command(arguments, tmp_path):
    result = CliRunner().invoke(app, arguments, env={"SHOTBASE_DATA": str(tmp_path)})

    assert (result.exit_code, "it is empty" in result.stderr) == (2, True)


@pytest.mark.parametrize("command", [["mine", __file__, "-o"], ["eval", *[__file__] * 2, "--run"]])
def test_a_missing_folder_is_named_before_the_work(command, tmp_path):
    result = CliRunner().invoke(app, [*command, str(tmp_path / "gone" / "a.json")])

    assert str(result.exception) == f"{tmp_path / 'gone'}: no such folder"

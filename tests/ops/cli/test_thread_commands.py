import json
import re
import shlex
from pathlib import Path

from typer.testing import CliRunner

from ops.cli.main import app
from ops.owner_socket import serving_owner
from tests.support.servers import add_filed

MANUAL = (Path(__file__).parents[3] / "docs" / "threads.md").read_text("utf-8")


def run(command):
    result = CliRunner().invoke(app, shlex.split(command), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout) if "--json" in command else result.stdout


def test_the_manuals_commands_run(library, monkeypatch):
    add_filed(library, "match.mp4", ["sport", "nature", "food"] * 6)
    monkeypatch.setenv("SHOTBASE_DATA", str(library.settings.data))
    with serving_owner(library, announce=True):
        shot = run("search --concept sport -k 1 --json")["hits"][0]["shot_id"]
        commands = re.findall(r"^shotbase ([^#\n]*)", MANUAL, re.MULTILINE)
        printed = [run(command.replace("SHOT_ID", shot)) for command in commands]

    assert re.search(rf"of 6\b.*\b0 +{shot} +match.mp4", printed[0], re.DOTALL)
    assert printed[0].count("sport") == 6
    assert re.search(r"order +air_time", printed[-1])

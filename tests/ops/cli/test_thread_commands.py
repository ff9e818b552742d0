import json
import re
import shlex

from typer.testing import CliRunner

from ops.cli.main import app
from ops.owner_socket import serving_owner
from tests.support.servers import add_filed


def run(command):
    result = CliRunner().invoke(app, shlex.split(command), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout) if "--json" in command else result.stdout


def test_a_thread_and_its_settings_are_shown(library, monkeypatch):
    add_filed(library, "match.mp4", ["sport", "nature", "food"] * 6)
    monkeypatch.setenv("SHOTBASE_DATA", str(library.settings.data))
    with serving_owner(library, announce=True):
        shot = run("search --concept sport -k 1 --json")["hits"][0]["shot_id"]
        thread = run(f"thread {shot}")
        settings = run("thread-settings --order air-time")

    assert re.search(rf"of 6\b.*\b0\t{shot}\tmatch.mp4", thread, re.DOTALL)
    assert thread.count("sport") == 6
    assert re.search(r"order\tair_time", settings)

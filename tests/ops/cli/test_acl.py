import csv
import io
import json
import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from acl.audit import entry
from catalog.errors import ShotbaseError
from ops.cli.main import app
from ops.owner_socket import serving_owner
from shotbase import Client
from tests.support.servers import add_filed

MANUAL = (Path(__file__).parents[3] / "docs" / "access.md").read_text("utf-8")
POLICIES = re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)
SHOTS = ["sport", "medicine/surgery/eye", "medicine/imaging/ct", "medicine/anatomy"]


@pytest.fixture
def run(library, monkeypatch, tmp_path):
    """Runs a command against a served library, and returns its standard output."""

    def run(command, typed=None):
        arguments = shlex.split(command, comments=True)
        result = CliRunner().invoke(app, arguments, typed, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    add_filed(library, "ward-round.mp4", SHOTS)
    monkeypatch.setenv("SHOTBASE_DATA", str(library.settings.data))
    monkeypatch.chdir(tmp_path)
    Path("policy.yaml").write_text(POLICIES[0])
    with serving_owner(library, announce=True):
        yield run


def hits(run, options=""):
    found = json.loads(run(f"search --video ward-round.mp4 --json {options}"))["hits"]
    return sorted(found, key=lambda hit: hit["start"])


def test_the_manuals_commands_run(run):
    printed = {}
    for command in re.findall(r"^shotbase (.*)", MANUAL, re.MULTILINE):
        words = command.replace("SHOT_ID", hits(run)[1]["shot_id"])
        if "TOKEN_ID" in words:
            [token] = json.loads(run("token list --json"))["tokens"]
            words = words.replace("TOKEN_ID", token["token_id"])
        printed[command.partition("#")[0].strip()] = run(words)
    assert re.search(r"student +3 \(\+3 -0\)", printed["acl apply policy.yaml --dry-run"])
    assert "ann may not see ward-round.mp4 0:04.0-0:08.0" in printed["acl explain SHOT_ID --as ann"]
    assert "{deny: {tag: child}, roles: [visitor], name: minors}" in printed["acl show"]
    assert "kiosk" in printed["token list ann"]
    assert "resident, visitor" in printed["user list"]


def test_the_manuals_policies_open_what_they_say(run):
    run("acl apply policy.yaml")
    run("user add ann --role student")
    assert [hit["start"] for hit in hits(run, "--as ann")] == [0, 8, 12]
    Path("policy.yaml").write_text(POLICIES[1])
    run("acl apply policy.yaml")
    assert [hit["start"] for hit in hits(run, "--as ann")] == [0, 12]


def test_show_edit_apply_cannot_undo_a_change_made_meanwhile(run):
    run("acl apply policy.yaml")
    Path("mine.yaml").write_text(run("acl show") + "  - {allow: all, roles: [resident]}\n")
    run("acl deny --video ward-round.mp4 --start 0:05 --role student --until 2999-01-01")
    with pytest.raises(ShotbaseError, match="now at version 2"):
        run("acl apply mine.yaml")
    [undone] = json.loads(run("acl apply mine.yaml --force --json"))["removed_rules"]
    assert (undone["deny"]["start"], undone["valid_until"]) == (5, "2999-01-01T00:00:00Z")


def test_printed_and_typed_secrets_work(run, server):
    password = run("user add ann").strip()
    assert run("user add bob --password -", "bob's own password\r\n") == ""
    with Client(server.address, token=run("token create ann").strip()) as client:
        assert client.videos() == []
        assert client.login("ann", password)
        assert client.login("bob", "bob's own password")


def test_the_audit_log_is_exported_with_users_text_as_text(run, library):
    library.audit.add(entry("=cmd()", "search", text='a,"b"\n'))
    [row] = csv.DictReader(io.StringIO(run("audit --action search --csv")))
    assert (row["actor"], json.loads(row["detail"])) == ("'=cmd()", {"text": 'a,"b"\n'})
    [found] = json.loads(run("audit --action search --json"))["entries"]
    assert (found["actor"], found["detail"]) == ("=cmd()", {"text": 'a,"b"\n'})

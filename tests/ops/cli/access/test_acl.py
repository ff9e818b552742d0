import csv
import io
import json
import re
import shlex
from datetime import UTC, datetime
from pathlib import Path

import pytest
from typer.testing import CliRunner

from acl.audit import entry
from catalog.errors import ShotbaseError
from ops.cli.main import app
from ops.owner_socket import serving_owner
from shotbase import Client
from tests.support.servers import add_filed

POLICY = """
roles:
  student: {}
  resident: {inherits: [student]}
rules:
  - {allow: all, roles: [student]}
  - {deny: {concept: medicine/surgery}, roles: [student], unless_role: [resident], name: theatre}
"""
SHOTS = ["sport", "medicine/surgery/eye", "medicine/imaging/ct", "medicine/anatomy"]


@pytest.fixture
def run(library, monkeypatch, tmp_path):
    """Runs a command against a served library, and returns its standard output."""

    def run(command, typed=None, stream="stdout"):
        arguments = shlex.split(command, comments=True)
        result = CliRunner().invoke(app, arguments, typed, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return getattr(result, stream)

    add_filed(library, "ward-round.mp4", SHOTS)
    monkeypatch.setenv("SHOTBASE_DATA", str(library.settings.data))
    monkeypatch.chdir(tmp_path)
    Path("policy.yaml").write_text(POLICY)
    with serving_owner(library, announce=True):
        yield run


def hits(run, options=""):
    found = json.loads(run(f"search --video ward-round.mp4 --json {options}"))["hits"]
    return sorted(found, key=lambda hit: hit["start"])


def test_a_restriction_is_rehearsed_explained_and_lifted(run):
    assert re.search(r"student\t12 \(\+12 -0\)", run("acl apply policy.yaml --dry-run"))
    run("acl apply policy.yaml")
    run("user add ann --role student")
    told = run(f"acl explain {hits(run)[1]['shot_id']} --as ann")
    assert "ann may not see ward-round.mp4 from 4 to 8 s: rule theatre denies" in told

    assert "acl lift" in run("acl allow --concept medicine/surgery --role student", stream="stderr")
    useful = "acl allow --concept sport --role student --level export"
    assert "acl lift" not in run(useful, stream="stderr")
    assert [hit["start"] for hit in hits(run, "--as ann")] == [0, 8, 12]
    run("acl lift theatre --until 2999-01-01")
    assert [hit["start"] for hit in hits(run, "--as ann")] == [0, 4, 8, 12]


def test_a_class_is_enrolled_promoted_and_removed(run, server):
    def roles():
        return {u["name"]: u["roles"] for u in json.loads(run("user list --json"))["users"]}

    run("acl apply policy.yaml")
    Path("class.csv").write_text("Name,Login\nAnn A.,ann\n")
    run("user import class.csv --role student")
    [row] = csv.DictReader(io.StringIO(Path("passwords.csv").read_text("utf-8-sig")))
    assert Path("passwords.csv").stat().st_mode & 0o077 == 0
    with Client(server.address) as client:
        assert client.login(row["user"], row["password"])

    Path("class.csv").write_text("user\nAnn\nbob\n")
    for options, refusal in (("", "other roles: ann"), ("--set-roles", "passwords.csv exists")):
        with pytest.raises(ShotbaseError, match=refusal):
            run(f"user import class.csv --role resident {options}")
    assert roles() == {"ann": ["student"]}
    run("user import class.csv --role resident --set-roles -o more.csv")
    assert roles() == {"ann": ["resident"], "bob": ["resident"]}
    run("user remove-listed class.csv")
    assert roles() == {}


def test_accounts_are_given_an_end_and_disabled(run):
    run("user add ann --until 2998-01-01")
    run("user add cy --until 2998-01-01")
    Path("class.csv").write_text("user\nann\nbob\n")
    run("user import class.csv --until 2999-01-01")
    run("user set-expiry cy --never")
    for command in ("disable bob", "disable cy", "enable cy"):
        run(f"user {command}")

    assert [line.split("\t")[2:4] for line in run("user list").splitlines()[1:]] == [
        ["active", "2999-01-01"],
        ["disabled", "2999-01-01"],
        ["active", "never"],
    ]


def test_a_list_neither_demotes_nor_removes_an_admin(run):
    for name, role in (("teacher", "--role admin"), ("other", "--role admin"), ("ann", "")):
        run(f"user add {name} {role}")
    before = run("user list --json")
    Path("class.csv").write_text("user\nann\nTeacher\n")
    for command in ("import class.csv --set-roles", "remove-listed class.csv"):
        with pytest.raises(ShotbaseError, match="lists the admin teacher"):
            run(f"user {command}")
    assert run("user list --json") == before


def test_no_account_is_named_by_a_guess_at_the_encoding(run):
    Path("class.csv").write_text("user\nzoë\n", "cp1252")
    with pytest.raises(ShotbaseError, match=r"not Unicode.*zoë.*--encoding"):
        run("user import class.csv")
    assert json.loads(run("user import class.csv --encoding cp1252 --json"))["added"] == ["zoë"]


def test_a_concept_is_added_beside_the_others_and_pinned(run):
    def concepts():
        return {c["path"]: c for c in json.loads(run("concepts show --json"))["concepts"]}

    before, added = concepts(), "medicine/surgery/wet_lab"
    assert f"+ {added}" in run(f"concepts add {added} 'a surgical operation'")
    after = concepts()
    assert after.pop(added)["descriptions"] == ["a surgical operation"]
    assert after == before

    run(f"pin add --concept {added} " + " ".join(f"--shot {h['shot_id']}" for h in hits(run)[:2]))
    assert [hit["concept"] == added for hit in hits(run)] == [True, True, False, False]


def test_pruning_needs_a_yes_and_takes_no_filter(run, library):
    library.audit.add(entry("ann", "search")._replace(time=datetime(2001, 1, 1, tzinfo=UTC)))
    with pytest.raises(ShotbaseError, match="no filter"):
        run("audit --actor bob prune --before 2002-01-01 --yes")
    counts = [run(f"audit prune --before 2002-01-01 --json {yes}") for yes in ("", "--yes", "")]
    assert [json.loads(count)["entries"] for count in counts] == [1, 1, 0]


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


def test_who_watched_a_video_is_printed_and_exported(run, library):
    video = hits(run)[0]["video_id"]
    library.audit.add(entry("ann", "media.segment", video=video, spans=[(0, 4), (8, 10)]))

    table = run("audit viewings --video ward-round.mp4").splitlines()
    [row] = csv.DictReader(io.StringIO(run("audit viewings --user ann --csv")))
    [total] = json.loads(run("audit totals --json"))["totals"]

    assert table[1].endswith("ann\tplay\tward-round.mp4\t6.0\t0:00.0-0:04.0, 0:08.0-0:10.0")
    assert (row["ranges"], total["played_seconds"]) == ("0 to 4; 8 to 10", 6)
    assert "media.segment" in run("audit --containing ward-round")

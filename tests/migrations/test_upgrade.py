import json
import math
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from alembic import command
from alembic.migration import MigrationContext
from alembic.operations import Operations
from alembic.script import ScriptDirectory
from procrastinate.schema import SchemaManager
from sqlalchemy import func, insert, select, text

from acl.audit import entry, record
from acl.policy_store import load_policy
from catalog.errors import Refused
from catalog.ids import format_id
from catalog.schema import metadata
from catalog.schema.access import policy
from catalog.schema.mined import filings, shot_features
from catalog.settings import Settings
from migrations.upgrade import alembic_config, current_schema, known_schemas, upgrade
from ops.backup.restoring import restore
from service.library import Library
from service.store.pins import load_pins
from service.store.transactions import changing_content
from service.store.videos import load_videos
from shotbase.v1.library_pb2 import GetPlaybackRequest
from tests.support.clinic import Clinic
from tests.support.databases import external_url, scratch_database
from tests.support.jobs import clip, ingest, pin

RELEASED_BACKUP = Path(__file__).parents[1] / "releases" / "0.1.0" / "backup.zip"

_OURS = "'public'::regnamespace"
_DEFINITIONS = (
    """SELECT table_name, column_name, udt_name, is_nullable, column_default, identity_generation,
              col_description(table_name::regclass, ordinal_position)
       FROM information_schema.columns WHERE table_schema = 'public'""",
    f"""SELECT conrelid::regclass::text, conname, pg_get_constraintdef(oid)
        FROM pg_constraint WHERE connamespace = {_OURS}""",
    "SELECT tablename, indexdef FROM pg_indexes WHERE schemaname = 'public'",
    "SELECT tgname, pg_get_triggerdef(oid) FROM pg_trigger WHERE NOT tgisinternal",
    f"SELECT proname, prosrc FROM pg_proc WHERE pronamespace = {_OURS}",
)


def definitions(engine):
    with engine.connect() as connection:
        rows = {tuple(row) for query in _DEFINITIONS for row in connection.execute(text(query))}
    return {row for row in rows if row[0] != "alembic_version"}


def test_migrated_schema_equals_a_fresh_one(postgres, database):
    """It also fails when a new Procrastinate changes its schema, which needs a new revision."""
    with scratch_database(postgres, template="template0") as fresh:
        with fresh.begin() as connection:
            connection.execute(text("CREATE EXTENSION vector"))
            metadata.create_all(connection)
            connection.connection.cursor().execute(SchemaManager.get_schema())
        assert definitions(database) == definitions(fresh)


def test_autogenerate_finds_nothing_to_do_and_spares_the_queue(database):
    with database.connect() as connection:
        command.check(alembic_config(connection))


def test_the_names_of_the_files_give_the_revisions_that_alembic_finds():
    scripts = ScriptDirectory.from_config(alembic_config(None))

    assert known_schemas() == [script.revision for script in scripts.walk_revisions()][::-1]


def test_another_cut_of_a_video_deleted_before_the_upgrade_is_held(postgres, encoder, tmp_path):
    settings = replace(Settings.from_environment(), data=tmp_path / "data")
    deny = dict.fromkeys(("concept", "tag", "event", "end", "name"))
    deny |= {"effect": "deny", "video": 7, "start": 0, "level": "FIND", "roles": ["student"]}
    deny |= {"users": [], "exceptions": [], "unless_roles": [], "valid": [None, None]}
    stored = insert(policy).values(version=1, roles=[["student", []]], rules=[deny], editors=[])
    with scratch_database(postgres, template="template0") as engine:
        with engine.begin() as connection:
            command.upgrade(alembic_config(connection), "0002")
            connection.execute(stored)
            record(connection, entry("root", "video.delete", video=format_id(7), name="Case.mp4"))

        upgrade(engine)
        with closing(Library(engine, settings, encoder)) as library:
            paths = clip(tmp_path / "case.mp4", 1), clip(tmp_path / "other.mp4", 2)
            assert [ingest(library, path).video.held for path in paths] == [True, False]


def test_a_library_is_not_migrated_under_a_server_of_another_version(postgres):
    with scratch_database(postgres, template="template0") as engine:
        with engine.begin() as connection:
            command.upgrade(alembic_config(connection), "0002")
        with engine.connect() as other:
            for name in ("shotbase", "shotbase 0003"):
                other.execute(select(func.set_config("application_name", name, False)))
                with pytest.raises(Refused, match="another version of Shotbase is using it"):
                    upgrade(engine)
            other.rollback()  # now it is of this version, as when two servers start together
            upgrade(engine)
            assert current_schema(other) == known_schemas()[-1]


def test_newer_library_is_refused_untouched(database):
    before = definitions(database)
    with database.begin() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(Refused, match=r'schema "9999", from a newer Shotbase.*Upgrade Shotbase'):
        upgrade(database)
    assert definitions(database) == before


def make_ranges_exact(library):
    """The library was filled today, and this revision is run on it again."""
    with library.engine.begin() as connection:
        connection.execute(text("ALTER TABLE pins DROP opens_start, DROP opens_end"))
        with Operations.context(MigrationContext.configure(connection)):
            import_module("migrations.versions.0005_exact_ranges").upgrade()


def test_moved_ranges_stay_closed_when_a_video_grows_or_returns_or_the_clock_goes_back(
    library, server, tmp_path
):
    clinic = Clinic(library, tmp_path)
    for name in "ab":
        clinic.add(name, ["sport"] * 4)
    server.apply("""
        roles: [student]
        rules:
          - {deny: {video: a, start: 0.4, end: 0.6}, roles: [student]}
          - {deny: {video: a, start: 3.4, end: 3.6}, roles: [student]}
          - {allow: {video: a, start: 1.2, end: 1.8}, roles: [student]}
    """)
    pin(server, "b", "medicine/surgery", start=1.2, end=1.4)
    with library.engine.begin() as connection:  # b lacks a run, and a's pictures begin late
        connection.execute(
            text("DELETE FROM runs USING videos WHERE videos.id = video_id AND name = 'b'")
        )
        connection.execute(text("UPDATE shots SET start = 0.3 WHERE position = 0"))

    make_ranges_exact(library)

    with library.engine.connect() as connection:
        first, last, allow = load_policy(connection).policy.rules
        [stored] = load_pins(connection)
    assert (first.target.span, last.target.span) == ((0, 1), (3, math.inf))
    assert not allow.in_force(datetime.now(UTC) - timedelta(days=365))
    assert (stored.pin.span, stored.pin.opens) == ((0, 4), (0, 0))


def test_ranges_and_pins_move_to_the_shots_that_they_covered(library, server, tmp_path):
    clinic = Clinic(library, tmp_path)
    for name in "abc":
        clinic.add(name, ["sport", "sport", "medicine/surgery", "medicine/surgery"])
    server.apply("""
        roles: [student, visitor]
        rules:
          - {allow: all, roles: [student]}
          - {deny: {concept: medicine/surgery}, roles: [student]}
          - {deny: {video: a, start: 0.4, end: 0.6}, roles: [student]}
          - {allow: {video: a, start: 0.5, end: 2.5}, roles: [visitor]}
          - {allow: {video: b, start: 0.2, end: 0.8}, roles: [visitor]}
          - {allow: {concept: medicine/scan}, roles: [visitor]}
    """)
    for video, concept, span in (
        ("b", "medicine/surgery", {"start": 1.2, "end": 1.4}),
        ("b", "medicine/surgery", {"start": 2.5, "end": 4, "absent": True}),
        ("c", "medicine/scan", {"start": 0.5, "end": 2}),
    ):
        pin(server, video, concept, **span)
    make_ranges_exact(library)
    with changing_content(library.engine) as connection:
        for video in load_videos(connection).values():
            library.models.filer(connection).refile(connection, video)

    def played(client):
        clips = [GetPlaybackRequest(clip={"video": video.name}) for video in client.videos()]
        return {
            c.clip.video: [(s.start, s.end) for s in client.library.GetPlayback(c).spans]
            for c in clips
        }

    assert played(server.user("ann", "student")) == {
        "a": [(1, 2)],
        "b": [(0, 1), (3, 4)],
        "c": [(0, 2)],
    }
    assert played(server.user("bob", "visitor")) == {"a": [(1, 2)], "c": [(1, 2)]}


def test_packing_runs_changes_no_value(postgres, tmp_path, monkeypatch):
    """Each value is read by the driver before, and by the column's type after."""
    with scratch_database(postgres, template="template0") as engine:
        with monkeypatch.context() as patch:
            patch.setattr("ops.backup.restoring.known_schemas", lambda: known_schemas()[:18])
            settings = Settings(tmp_path, tmp_path, external_url(postgres, engine))
            restore(settings, RELEASED_BACKUP, resume=True)
        with engine.connect() as connection:
            old_shots, old_filings = (
                connection.execute(text(f"SELECT * FROM {table} ORDER BY run_id, position")).all()
                for table in ("shots", "filings")
            )

        upgrade(engine)

        with engine.connect() as connection:
            for table, old in ((shot_features, old_shots), (filings, old_filings)):
                rows = connection.execute(select(table).order_by("run_id")).all()
                assert len(old) > len(rows) > 1
                for name in set(table.c.keys()) - set(table.primary_key.c.keys()):
                    found = [np.array(one).tolist() for row in rows for one in getattr(row, name)]
                    assert found == [as_listed(getattr(row, name)) for row in old], name


def as_listed(value):
    if isinstance(value, str):  # a halfvec
        return np.float16(json.loads(value)).tolist()
    return list(bytes(value)) if isinstance(value, memoryview) else value

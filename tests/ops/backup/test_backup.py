import json
from contextlib import closing, contextmanager
from dataclasses import replace
from zipfile import ZipFile

import pytest
from alembic import command
from sqlalchemy import column, select, text

from catalog.errors import InvalidInput, Refused
from migrations.upgrade import alembic_config
from ops.backup import writing
from ops.backup.archive import MANIFEST, library_tables, table_member
from ops.backup.restoring import restore
from ops.backup.writing import back_up
from ops.postgres.connection import open_database
from service.library import Library
from shotbase import Client
from shotbase.v1.masks_pb2 import DrawBoxRequest, ListBoxesRequest
from tests.support.databases import external_url, scratch_database
from tests.support.jobs import clip, deny, listed, pin, pins, work_off
from tests.support.masks import store_tracks
from tests.support.servers import Server, add_filed


def by_url(settings, postgres, engine, **changes):
    url = external_url(postgres, engine)
    return replace(settings, database_url=url, **changes)


def all_rows(engine):
    with engine.connect() as connection:
        return {
            table: sorted(connection.scalars(text(f'SELECT t::text FROM "{table}" t')))
            for table in library_tables(connection)
        }


def rewritten(backup, member, change):
    copy = backup.with_name("rewritten.zip")
    with ZipFile(backup) as old, ZipFile(copy, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == member else old.read(name))
    return copy


@contextmanager
def serving(settings, encoder):
    with (
        open_database(settings) as engine,
        closing(Library(engine, settings, encoder)) as library,
        Server(library) as server,
    ):
        yield server


@pytest.fixture
def source(library, postgres):
    return by_url(replace(library.settings, speech=False), postgres, library.engine)


@pytest.fixture
def blank(postgres):
    with scratch_database(postgres, template="template0") as engine:
        yield engine


@pytest.fixture
def target(source, postgres, blank, tmp_path):
    return by_url(source, postgres, blank, data=tmp_path / "restored")


@pytest.fixture
def backup(library, source, tmp_path):
    add_filed(library, "a.mp4", ["unsorted"] * 3)
    back_up(source, tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def test_a_library_restored_into_an_empty_folder_carries_on(server, source, encoder, tmp_path):
    server.admin.upload(clip(tmp_path / "mined.mp4", 1))
    work_off(server.library)
    server.admin.upload(clip(tmp_path / "waiting.mp4", 2))
    add_filed(server.library, "denied.mp4", ["unsorted"])
    deny(server, "denied.mp4")
    first_pin = pin(server, "mined.mp4")
    store_tracks(
        server.library,
        server.admin.search(video="mined.mp4")[0].video_id,
        faces=[(0, 1, 0, 0, 1, 1)],
    )
    server.admin.masks.DrawBox(
        DrawBoxRequest(video="mined.mp4", kind="text", box={"right": 1, "bottom": 1})
    )
    boxes = server.admin.masks.ListBoxes(ListBoxesRequest(video="mined.mp4"))
    assert back_up(source, tmp_path / "backup.zip") == []
    assert (tmp_path / "backup.zip").stat().st_mode & 0o777 == 0o600
    (source.data / "uploads").rename(tmp_path / "lost")

    elsewhere = replace(source, database_url=None, data=tmp_path / "new folder é")
    restore(elsewhere, tmp_path / "backup.zip", resume=True)

    with serving(elsewhere, encoder) as again:
        again.tokens = server.tokens
        with Client(again.address, token=server.tokens["ann"]) as student:
            assert "denied.mp4" not in dict(listed(student))
        assert again.admin.thumbnail(again.admin.search(video="mined.mp4")[0].shot_id)
        work_off(again.library)
        assert set(dict(listed(again.admin))) == {"mined.mp4", "waiting.mp4", "denied.mp4"}
        second_pin = pin(again, "waiting.mp4")
        assert sorted(pins(again)) == sorted({first_pin, second_pin})
        assert again.admin.masks.ListBoxes(ListBoxesRequest(video="mined.mp4")) == boxes
        assert (len(boxes.tracks), len(boxes.corrections)) == (1, 1)


def test_an_external_database_gets_the_rows_of_one_moment(
    library, source, target, blank, tmp_path, monkeypatch
):
    add_filed(library, "before.mp4", ["unsorted"] * 3)
    before, copy_rows = all_rows(library.engine), writing.copy_rows

    def copy_while_writing(connection, table, *rest):
        add_filed(library, f"during {table}.mp4", ["unsorted"])
        copy_rows(connection, table, *rest)

    monkeypatch.setattr(writing, "copy_rows", copy_while_writing)
    back_up(source, tmp_path / "backup.zip")
    restore(target, tmp_path / "backup.zip", resume=True)

    assert all_rows(blank) == before


def test_only_a_library_that_nobody_used_is_filled(library, backup, target, blank, encoder):
    with serving(target, encoder):
        pass
    restore(target, backup, resume=True)
    assert all_rows(blank) == all_rows(library.engine)

    with pytest.raises(Refused, match="not empty"):
        restore(target, backup)
    assert all_rows(blank) == all_rows(library.engine)


def test_a_backup_that_cannot_be_restored_leaves_nothing(backup, target, blank):
    newer = rewritten(backup, MANIFEST, lambda m: json.dumps(json.loads(m) | {"schema": "9999"}))
    with pytest.raises(Refused, match="newer Shotbase"):
        restore(target, newer)
    with pytest.raises(Refused, match="nothing was restored"):
        restore(target, rewritten(backup, table_member("shots"), lambda rows: rows[:-50]))
    whole = backup.read_bytes()
    middle = len(whole) // 2
    for damaged in (b"", whole[:middle], whole[:middle] + bytes(200) + whole[middle + 200 :]):
        backup.write_bytes(damaged)
        with pytest.raises(InvalidInput, match="not a whole Shotbase backup"):
            restore(target, backup)

    assert all_rows(blank) == {}


@pytest.mark.parametrize("schema", ["0001", "0002"])
def test_an_older_library_is_backed_up_as_it_is_and_migrated_on_restore(
    source, target, blank, postgres, tmp_path, schema
):
    with scratch_database(postgres, template="template0") as old:
        with old.begin() as connection:
            command.upgrade(alembic_config(connection), schema)
        before = all_rows(old)
        back_up(by_url(source, postgres, old), tmp_path / "old.zip")
        assert all_rows(old) == before

        assert restore(target, tmp_path / "old.zip").schema == schema
        assert all_rows(blank).keys() > before.keys()
        with old.connect() as original, blank.connect() as restored:
            for table in before:  # in the columns that it had then; empty ones have lost some
                rows = original.execute(text(f'SELECT * FROM "{table}"')).all()
                names = rows[0]._fields if rows else ()
                query = select(*map(column, names)).select_from(text(f'"{table}"'))
                assert restored.execute(query).all() == rows


def test_a_backup_that_fails_keeps_the_earlier_one(backup, source, target):
    earlier, listing = backup.read_bytes(), set(backup.parent.iterdir())
    with pytest.raises(Refused, match="--replace"):
        back_up(source, backup)
    for empty in (target, replace(target, database_url=None)):
        with pytest.raises(Refused, match="holds no library"):
            back_up(empty, backup, replace=True)

    assert (backup.read_bytes(), set(backup.parent.iterdir())) == (earlier, listing)


def test_a_backup_that_lacks_an_upload_never_replaces_an_older_one(server, source, tmp_path):
    server.admin.upload(clip(tmp_path / "a.mp4", 1))
    work_off(server.library)
    back_up(source, tmp_path / "good.zip")
    good = (tmp_path / "good.zip").read_bytes()
    (source.data / "uploads").rename(tmp_path / "away")

    with pytest.raises(Refused, match="Name a new file"):
        back_up(source, tmp_path / "good.zip", replace=True)
    assert (tmp_path / "good.zip").read_bytes() == good

from contextlib import closing
from dataclasses import replace

import pytest

from service.library import Library
from service.store.sources import load_sources
from service.store.videos import load_videos
from tests.support.jobs import clip, work_off


def opened_at(library, data):
    settings = replace(library.settings, data=data)
    return closing(Library(library.engine, settings, library.models.served()))


@pytest.mark.parametrize("is_mined", [True, False])
def test_a_moved_data_folder_keeps_its_uploads(library, server, tmp_path, is_mined):
    server.admin.upload(sent := clip(tmp_path / "a.mp4", 1))
    if is_mined:
        work_off(library)

    with opened_at(library, library.settings.data.rename(tmp_path / "moved é")) as moved:
        work_off(moved)
        with moved.engine.connect() as connection:
            [video] = load_videos(connection).values()
        with moved.files.unchanged(video) as path:
            assert (path.parents[2].name, path.read_bytes()) == ("moved é", sent.read_bytes())


def test_another_machines_data_folder_claims_no_upload(library, server, tmp_path):
    server.admin.upload(clip(tmp_path / "a.mp4", 1))
    work_off(library)
    library.settings.data.rename(tmp_path / "not mounted here")
    (tmp_path / "other" / "uploads").mkdir(parents=True)

    with opened_at(library, tmp_path / "other"), library.engine.connect() as connection:
        [source] = load_sources(connection)

    assert source.path.is_relative_to(library.settings.data)

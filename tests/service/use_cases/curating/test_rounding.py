import numpy as np
from sqlalchemy import func, select

from catalog.binary_copy import write_columns
from catalog.hierarchy import Hierarchy
from catalog.schema.mined import keyframes, unchecked_embeddings
from service.store.segments import load_shot_table
from service.store.transactions import changing_content
from service.use_cases.curating.rounding import check_rounding
from tests.service.use_cases.curating import test_refiling
from tests.support.planted_videos import install_hierarchy


def test_an_upgraded_video_is_filed_again_as_it_was_though_rounding_would_change_it(
    library, monkeypatch
):
    install_hierarchy(library, Hierarchy(test_refiling.START))
    given, add_run = [], test_refiling.add_run
    monkeypatch.setattr(test_refiling, "add_run", lambda *a: (given.append(a[-1]), add_run(*a)))
    logits = np.full((120, len(test_refiling.TEXTS)), -14.0)
    logits[:, 2] = -5
    logits[:40, 3] = np.random.default_rng(0).normal(-5, 0.002, 40)  # ten scenes of near ties
    video = test_refiling.add(library, "a", np.arange(120), logits)

    def refiled():
        with changing_content(library.engine) as connection:
            filer = library.models.filer(connection)
            filer.refile(connection, video)
            table = load_shot_table(connection, filer.stored.hierarchy, [video])
        return np.column_stack([table.concept, table.tags, table.possible_concepts]).tolist()

    rounded = refiled()
    with library.engine.begin() as connection:  # as the upgrade leaves it
        rows = {"run_id": video.run_id, "position": np.arange(120)}
        rows["embedding"] = given[0].keyframes.embeddings
        write_columns(connection, unchecked_embeddings, rows)
    exact = refiled()
    assert exact != rounded

    assert not check_rounding(library.engine, library.models, seconds=600)

    assert refiled() == exact
    with library.engine.connect() as connection:
        assert not connection.scalar(select(func.count()).select_from(unchecked_embeddings))
        assert 0 < connection.scalar(select(func.count(keyframes.c.unrounded))) <= 40

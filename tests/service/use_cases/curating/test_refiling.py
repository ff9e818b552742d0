"""Batches and shortcuts against the plain way: every video filed alone, with every detector."""

import io
from dataclasses import replace
from hashlib import sha256
from random import Random

import numpy as np
import pytest
from PIL import Image

from catalog.arrays import unit_rows
from catalog.hierarchy import UNSORTED, Concept, Hierarchy
from catalog.shots import Pin
from catalog.vocabulary import Event, Space, Span
from indexer.concepts.reference import cosine_of, embed_lexicon
from indexer.mined import Keyframes
from indexer.structure.labels import Structure
from ops.bench.generated_videos import generated_video
from service.store import refiling as store
from service.store.runs import add_run
from service.store.segments import load_shot_table, load_vectors
from service.store.transactions import changing_content
from service.store.videos import add_video, find_video, load_videos
from service.use_cases.actor import Actor
from service.use_cases.curating import pins, refiling
from service.use_cases.curating.hierarchy import apply_hierarchy
from service.use_cases.live_state import LiveState
from tests.support.planted_videos import install_hierarchy

TEXTS = [
    "medical care",
    "a surgical operation",
    "a mammogram",
    "a football match",
    "bleeding",
    "a bowl of soup",
]
START = [
    Concept(UNSORTED),
    Concept("a", (TEXTS[0],)),
    Concept("a/b", (TEXTS[1],)),
    Concept("c", (TEXTS[2],)),
    Concept("d", (TEXTS[3],)),
    Concept("t", (TEXTS[4],), is_tag=True),
]
SHOTS = 120


def owner(library):
    return library.engine, library.models, library.live, Actor(library.audit, "(owner)")


def add(library, name, shots, logits):
    """A video of scenes of four shots, whose keyframes have these logits for `TEXTS`."""
    encoder, rows = library.models.served(), np.unique(shots)
    duals = np.linalg.pinv(np.vstack([encoder.embed_phrases(TEXTS), embed_lexicon(encoder)])).T
    vectors = (cosine_of(logits) @ duals[: len(TEXTS)]).astype(np.float32)
    vectors -= 0.1 * duals[len(TEXTS) :].sum(axis=0)  # far from the lexicon, so odds are 6 more
    mined = generated_video(unit_rows(vectors[rows]))
    mined = replace(
        mined,
        shots=replace(mined.shots, structure=Structure(rows, rows // 4, rows // 4)),
        keyframes=Keyframes.of_frames(shots, np.arange(len(shots), dtype=float), vectors),
    )
    with changing_content(library.engine) as connection:
        video_id = add_video(connection, sha256(name.encode()).hexdigest(), name, mined.facts)
        add_run(connection, video_id, encoder.name, mined)
        video = find_video(connection, video_id)
        library.models.filer(connection).refile(connection, video)
    return video


def add_random(library, seed):
    """Logits crowd around the thresholds, so that doubts and near ties are common."""
    random = np.random.default_rng(seed)
    shots = np.repeat(np.arange(SHOTS), random.integers(1, 3, SHOTS))
    shape = (len(shots), len(TEXTS))
    shown = random.choice([-14, -7], shape) + random.normal(0, 0.03, shape)
    is_faint = random.random((SHOTS // 4, len(TEXTS))) < 0.4  # throughout a scene
    return add(library, str(seed), shots, np.where(is_faint[shots // 4], -9.1, shown))


@pytest.fixture(autouse=True)
def start(library):
    install_hierarchy(library, Hierarchy(START))


def picture():
    file = io.BytesIO()
    Image.new("RGB", (32, 32), "red").save(file, "PNG")
    return file.getvalue()


def edited(concepts, kind, random, name):
    """The concepts after one edit, and its renames. The pinned `a` and `t` stay."""
    concepts, texts = list(concepts), tuple(random.sample(TEXTS, random.randint(1, 2)))
    subjects = [c for c in concepts if not c.is_tag and c.path != UNSORTED]
    parents = {c.parent_path for c in concepts}
    leaf = random.choice([c for c in subjects if c.path not in parents | {"a"}])
    parent = random.choice([c for c in subjects if c != leaf]).path
    match kind:
        case "add" | "tag":
            concepts.insert(1, Concept(name, texts, is_tag=kind == "tag"))
        case "child":
            concepts.append(Concept(f"{parent}/{name}", texts))
        case "describe" | "teach":
            chosen = random.choice(subjects)
            change = {"descriptions": texts} if kind == "describe" else {"examples": (picture(),)}
            concepts[concepts.index(chosen)] = replace(chosen, **change)
        case "remove":
            concepts.remove(leaf)
        case "move":
            concepts.remove(leaf)
            concepts.append(replace(leaf, path=f"{parent}/{name}"))
            return concepts, {leaf.path: concepts[-1].path}
    return concepts, {}


def stored(connection, hierarchy, scratch):
    videos = load_videos(connection).values()
    scores = load_vectors(connection, hierarchy, videos, Space.CONCEPT, scratch)
    return load_shot_table(connection, hierarchy, videos), scores


def by_id(table):
    return table.subset(np.argsort(table.id)).columns()


@pytest.fixture
def foreseen(monkeypatch):
    """The labels that each dry run arrives at."""
    tables, foresee = [], refiling.Refiling.foresee
    monkeypatch.setattr(pins, "_check_agrees", lambda *_: None)  # 0.1.0 stored contradictions
    monkeypatch.setattr(refiling, "_SHOTS_AT_ONCE", 2 * SHOTS)
    monkeypatch.setattr(
        refiling.Refiling, "foresee", lambda *given: tables.append(foresee(*given)) or tables[-1]
    )
    return tables


def test_dry_run_and_change_equal_filing_each_video_alone(library, tmp_path, foreseen, monkeypatch):
    random, concepts = Random(0), START
    *_, video = (add_random(library, seed) for seed in range(4))
    for pin in (
        Pin(Span(0, 30), "a", True),
        Pin(Span(21, 90), "a", False),
        Pin(Span(3, 50), "t", True),
        Pin(Span(3, 50), Event.DIALOG, True),
    ):
        pins.add_pin(
            library.engine,
            library.models,
            owner(library)[-1],
            video,
            pin.span,
            pin.label,
            pin.present,
        )
    kinds = ["add", "tag", "child", "child", "describe", "describe", "remove", "move"]
    moved = 0
    for step, kind in enumerate([*random.sample(kinds, len(kinds)), "teach"]):
        concepts, renames = edited(concepts, kind, random, f"n{step}")
        hierarchy, in_memory = Hierarchy(concepts), LiveState.contents(library.live)
        monkeypatch.setattr(library.live, "contents", lambda known=in_memory: known)
        if step % 3 == 0:  # what it has in memory goes out of date
            pins.add_pin(
                library.engine,
                library.models,
                owner(library)[-1],
                video,
                Span(0, step + 1),
                "t",
                present=False,
            )

        foretold = apply_hierarchy(
            *owner(library), hierarchy, renames, based_on=None, is_dry_run=True
        )
        made = apply_hierarchy(*owner(library), hierarchy, renames, based_on=None, is_dry_run=False)

        with library.engine.connect() as connection:
            shots, scores = stored(connection, hierarchy, tmp_path)
            for one in load_videos(connection).values():
                library.models.filer(connection).refile(connection, one)
            plain_shots, plain_scores = stored(connection, hierarchy, tmp_path)
        np.testing.assert_equal(by_id(foreseen[-1]), by_id(plain_shots), kind)
        np.testing.assert_equal((by_id(shots), scores), (by_id(plain_shots), plain_scores), kind)
        assert replace(foretold, version=made.version) == made
        moved += made.refiled_shots
    assert moved > 100


def test_a_dry_run_reads_no_keyframe_that_a_change_cannot_reach(library, monkeypatch):
    add_random(library, 0)
    unseen = Concept("kites", ("a photo",))  # of the lexicon, which no keyframe resembles
    read, load = [], store.read_columns
    monkeypatch.setattr(store, "read_columns", lambda *given: read.append(load(*given)) or read[-1])

    change = apply_hierarchy(
        *owner(library), Hierarchy([*START, unseen]), {}, based_on=None, is_dry_run=True
    )

    assert (change.added, [len(columns["shot"]) for columns in read]) == (["kites"], [0])


def test_a_dry_run_sees_a_faint_concept_tip_a_near_tie_through_the_scene(library):
    logits = np.tile([-14, -14, -14, -14, -14, -9.1], (4, 1))
    logits[0, [0, 2]] = -7, -6.98
    add(library, "tie", np.arange(4), logits)
    hierarchy = Hierarchy([*START, Concept("a/soup", (TEXTS[5],))])

    change = apply_hierarchy(*owner(library), hierarchy, {}, based_on=None, is_dry_run=True)

    assert change.refiled_shots == 1

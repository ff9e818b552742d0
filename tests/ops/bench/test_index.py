import json

import numpy as np
import pytest
from typer.testing import CliRunner

from catalog.errors import InvalidInput
from catalog.vocabulary import Space
from ops.bench.index.cases import make_case, make_cases
from ops.bench.index.generated import generate
from ops.bench.index.pgvector_engine import Pgvector
from ops.bench.index.run import hold_out
from ops.bench.index.sweep import TimedSetting, climb, sweep
from ops.bench.index.vectors import Vectors, file_under, read_vectors
from ops.cli.bench import app
from tests.support.servers import add_filed
from tests.support.trees import PARENTS, sample


def sampled(count=None):
    _, vectors, concept, event, _ = sample(Space.SEMANTIC)
    return Vectors(vectors, concept, event, PARENTS).take(slice(count))


def bench(*arguments):
    return CliRunner().invoke(app, ["index", *map(str, arguments)], catch_exceptions=False).stdout


def test_a_vector_file_gives_rows_for_each_engine_and_case(tmp_path):
    pytest.importorskip("faiss")
    path = tmp_path / "vectors.npz"
    np.savez(path, x=sampled(3000).vectors, y=sampled(3000).concept)
    options = "--json", "--queries", 20, "--peer", "faiss-hnsw-pca", "--peer", "faiss-flat"
    report = json.loads(bench("--vectors", path, "--plots", tmp_path, *options))
    assert (report["shots"], report["generated"]) == (2700, False)
    rows = {(row["engine"], row["case"]): row for row in report["rows"]}
    assert len(rows) == 5 * 7
    assert all(row["recall"] >= 0.95 and row["median_us"] > 0 for row in rows.values())
    assert rows["linear", "scattered 10%"]["permitted"] == 0.1
    assert rows["shotbase", "all"]["shots_compared"] < rows["linear", "all"]["shots_compared"]
    assert {plot.stem for plot in tmp_path.glob("*.png")} == {"recall", "growth", "work"}


@pytest.mark.usefixtures("commands_open_library")
def test_more_shots_than_the_library_has_are_called_generated(library):
    add_filed(library, "own.mp4", ["food", "sport", "news"] * 100)
    assert "270 real vectors" in bench("--no-peers", "--queries", 5)
    assert "500 generated vectors" in bench("--no-peers", "--queries", 5, "--shots", 500)


def test_a_misspelt_peer_is_refused():
    with pytest.raises(InvalidInput, match='Did you mean "pgvector"'):
        bench("--peer", "pgvektor")


def test_pgvector_is_filtered_and_reaches_the_recall(database):
    vectors, queries = sampled(400).vectors, sample(Space.SEMANTIC).queries[:10]
    case = make_case("odd", vectors, np.arange(400) % 2 == 1, queries)
    with database.connect() as connection:
        engine = Pgvector(connection, vectors, [case])
        _, trials = sweep(engine, case, vectors)
    assert {trial.setting["hnsw"] for trial in trials if trial.suffices} == {True, False}


def test_recall_counts_no_closed_repeated_or_missing_row():
    vectors = np.linspace([1, 0], [0, 1], 40, dtype=np.float32)
    case = make_case("even", vectors, np.arange(40) % 2 == 0, vectors[:1])
    assert case.recall(vectors, [np.arange(0, 20, 2)]) == 1
    assert case.recall(vectors, [np.array([0, 0, 1, 2, 20, -1])]) == 0.2


def test_queries_are_not_indexed_and_filters_are_whole_concepts():
    random = np.random.default_rng(0)
    indexed, held = hold_out(file_under(sampled().vectors, sampled().concept, random), None, random)
    assert (held.vectors @ indexed.vectors.T).max() < 0.999
    cases = {case.name: case for case in make_cases(indexed, held, None, 5)}
    for name, fraction in ("concept 10%", 0.1), ("concept 1%", 0.01):
        mask = cases[name].mask
        assert mask.mean() == pytest.approx(fraction, rel=0.2)
        assert not set(indexed.concept[mask]) & set(indexed.concept[~mask])


def test_generated_vectors_have_neighbours_as_near_as_real_ones_and_are_no_copies():
    real = sampled(3000)
    made = generate(real, 3000, np.random.default_rng(0)).vectors

    def tenth_neighbour(vectors):
        return np.sort(vectors[:200] @ vectors.T)[:, -11].mean()

    assert tenth_neighbour(made) == pytest.approx(tenth_neighbour(real.vectors), abs=0.01)
    assert (made[:500] @ real.vectors.T).max() < 0.99


@pytest.mark.parametrize("lowest", [0, 1, 17, 39])
def test_the_sweep_finds_the_lowest_setting_that_suffices(lowest):
    tried = []

    def attempt(setting):
        tried.append(setting)
        return TimedSetting(setting, float(setting >= lowest), 1.0)

    climb(range(40), attempt, np.inf)
    assert lowest in tried
    assert len(tried) <= 10


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"vectors": np.ones((30, 4))}, 'no array "x"'),
        ({"x": np.ones(30)}, "a row for each vector"),
        ({"x": np.full((30, 4), np.nan)}, "NaN"),
        ({"x": np.ones((30, 4)), "y": np.ones(29)}, "for 30 vectors"),
        ({"x": np.array([None])}, "not an .npz"),
    ],
)
def test_a_bad_vector_file_is_refused(tmp_path, arrays, message):
    np.savez(tmp_path / "bad.npz", **arrays)
    with pytest.raises(InvalidInput, match=message):
        read_vectors(tmp_path / "bad.npz", np.random.default_rng(0))

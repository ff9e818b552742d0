import json
import shlex
from pathlib import Path

import pytest
import pytrec_eval
from typer.testing import CliRunner

from ops.cli.main import app
from ops.owner_socket import serving_owner
from tests.support.servers import add_filed


@pytest.fixture
def run(library, monkeypatch, tmp_path):
    def run(command):
        result = CliRunner().invoke(app, shlex.split(command), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout) if "--json" in command else result.stdout

    add_filed(library, "match.mp4", ["sport", "nature", "food", "sport"] * 3)
    add_filed(library, "a meal.mp4", ["food"] * 3)
    monkeypatch.setenv("SHOTBASE_DATA", str(library.settings.data))
    monkeypatch.chdir(tmp_path)
    with serving_owner(library, announce=True):
        yield run


def test_hits_are_listed_with_their_reasons(run):
    assert "concept: sport" in run("search sport --field concept")
    assert "then " in run("search --concept sport --then-concept food --within 30")


def test_every_hit_is_listed_or_exported_unless_k_says_otherwise(run):
    every = run("search --concept 'sport or food' --all --json")["hits"]
    run("search --concept 'sport or food' -o all.csv -o all.trec")
    run("search --concept 'sport or food' -k 2 -o two.trec")

    ids = [hit["shot_id"] for hit in every]
    assert len(ids) == 12
    assert [
        line.split(",")[1] for line in Path("all.csv").read_text("utf-8").splitlines()[1:]
    ] == ids
    assert Path("all.trec").read_text().split()[2::6] == ids
    assert Path("two.trec").read_text().split()[2::6] == ids[:2]


def test_a_hit_carries_its_own_reasons_over_several_pages(run, library):
    add_filed(library, "long meal.mp4", ["food"] * 1100)

    found = run("search meal --field title -k 1050 --counts --json")

    assert (len({hit["shot_id"] for hit in found["hits"]}), found["counts"]["shots"]) == (
        1050,
        1103,
    )
    assert all(f"{hit['reasons'][0]['text']}.mp4" == hit["video"] for hit in found["hits"])


@pytest.mark.parametrize("options", ["", "--feedback 3", "-k 4"])
def test_eval_agrees_with_trec_eval_on_the_run_that_it_wrote(run, options):
    shots = [hit["shot_id"] for hit in run("search --video match.mp4 -k 12 --json")["hits"]]
    Path("topics").write_text(f"topic,shot,concept\nA,{shots[0]},\nB,,food or nature\nC,,sport\n")
    qrels = [f"{t} 0 {shot} {row % 2}" for t in "AB" for row, shot in enumerate(shots)]
    Path("qrels").write_text("\n".join(qrels))

    ours = run(f"eval topics qrels --run run --json {options}")

    peer = pytrec_eval.RelevanceEvaluator(pytrec_eval.parse_qrel(qrels), {"map"})
    theirs = peer.evaluate(pytrec_eval.parse_run(Path("run").read_text().splitlines()))
    assert 0 < ours["map"] == pytest.approx((theirs["A"]["map"] + theirs["B"]["map"]) / 2)


def test_eval_by_video_takes_encoded_names(run):
    Path("topics").write_text("id,concept\n1,food\n2,sport\n")
    Path("qrels").write_text("1 0 a%20meal.mp4 1\n1 0 match.mp4 1\n2 0 a%20meal.mp4 1\n")

    assert run("eval topics qrels --by-video --json")["map"] == 0.5

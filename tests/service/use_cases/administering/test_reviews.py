import numpy as np
import pytest

from catalog.arrays import unit_rows
from catalog.hierarchy_file import default_hierarchy
from indexer.concepts.encoder import DIMENSIONS
from ops.bench.generated_videos import add_generated, certain_labels, generated_video
from shotbase.client import pages
from shotbase.v1 import admin_pb2 as pb
from tests.support.servers import fails_with

DOUBTED = "medicine/surgery/open"


@pytest.fixture
def doubtful(server, admin):
    """Two videos of four shots of sport. All but the first of each may show surgery."""
    hierarchy = default_hierarchy()
    labels = certain_labels(hierarchy, np.full(4, hierarchy.position("sport")))
    labels.filing.possible[1:, hierarchy.position(DOUBTED)] = True
    vectors = unit_rows(np.random.default_rng(0).normal(size=(4, DIMENSIONS))).astype(np.float32)
    for name in ("a.mp4", "b.mp4"):
        add_generated(server.library, name, generated_video(vectors), labels)


def test_the_queue_is_paged_without_gaps_or_repeats(admin, doubtful):
    listing = list(pages(admin.ListReviewQueue, pb.ListReviewQueueRequest(page_size=2)))
    doubts = [doubt for page in listing for doubt in page.doubts]
    assert [page.total for page in listing] == [6, 6, 6]
    assert sorted((d.shot.video, d.shot.start) for d in doubts) == [
        (name, start) for name in ("a.mp4", "b.mp4") for start in (4, 8, 12)
    ]
    assert {(*d.doubted, *d.rule_ids) for d in doubts} == {("medicine/surgery", "theatre")}
    for call, request in (
        (admin.ListReviewQueue, pb.ListReviewQueueRequest),
        (admin.ListAudit, pb.ListAuditRequest),
    ):
        with fails_with("INVALID_ARGUMENT", "page token"):
            call(request(page_token="x"))


def test_a_doubt_is_never_so_broad_that_it_takes_in_an_exception(server, admin, doubtful):
    deny = "{deny: {concept: medicine}, except: medicine/surgery/eye, roles: student}"
    server.apply(f"roles: [student]\nrules: [{deny}]")
    doubts = admin.ListReviewQueue(pb.ListReviewQueueRequest()).doubts
    assert {tuple(doubt.doubted) for doubt in doubts} == {(DOUBTED,)}


def test_an_explanation_names_the_rule_and_the_doubt(server, admin, doubtful):
    server.token("ann", "student")
    server.token("bob", "resident")
    server.token("cy")
    shot = admin.ListReviewQueue(pb.ListReviewQueueRequest()).doubts[0].shot.shot_id
    found = [admin.Explain(pb.ExplainRequest(user=user, shot_id=shot)) for user in server.tokens]
    assert [(one.level, one.reason) for one in found] == [
        ("export", "admins see everything"),
        ("none", f"rule theatre denies find, because it may show {DOUBTED}"),
        ("play", "rule open allows it"),
        ("none", "no rule allows it"),
    ]

from dataclasses import replace

from ops.backup.restoring import restore
from ops.backup.writing import back_up
from shotbase.v1 import collections_pb2 as pb
from shotbase.v1.curation_pb2 import ReleaseVideoRequest
from shotbase.v1.speech_pb2 import GetGlossaryRequest, SetGlossaryRequest
from tests.ops.backup.test_backup import by_url, serving
from tests.support.jobs import clip, work_off


def test_collections_managers_and_their_uploads_are_restored(
    library, server, postgres, encoder, tmp_path
):
    server.admin.collections.AddCollection(pb.AddCollectionRequest(path="Old/Empty"))
    server.apply("roles: [lecturer]\nrules: [{manage: {collection: Old}, roles: [lecturer]}]")
    job = server.user("lee", "lecturer").upload(clip(tmp_path / "a.mp4", 1), hold=True)
    server.admin.speech.SetGlossary(SetGlossaryRequest(collection="Old", terms=["aorta"]))
    server.admin.collections.RenameCollection(
        pb.RenameCollectionRequest(path="Old", new_path="New")
    )
    source = by_url(library.settings, postgres, library.engine)
    back_up(source, tmp_path / "backup.zip")

    restore(
        elsewhere := replace(source, database_url=None, data=tmp_path / "new"),
        tmp_path / "backup.zip",
        resume=True,
    )

    with serving(elsewhere, encoder) as again:
        again.tokens = server.tokens
        work_off(again.library)
        lecturer = again.user("lee")
        lecturer.curation.ReleaseVideo(ReleaseVideoRequest(video=lecturer.wait(job).video_id))
        assert lecturer.speech.GetGlossary(GetGlossaryRequest(collection="New")).terms == ["aorta"]
        listed = lecturer.collections.ListCollections(pb.ListCollectionsRequest()).collections
    assert [(one.path, one.videos) for one in listed] == [("New", 1), ("New/Empty", 0)]

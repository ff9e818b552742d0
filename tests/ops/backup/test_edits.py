from dataclasses import replace

from catalog.words import Origin
from ops.backup.restoring import restore
from ops.backup.writing import back_up
from shotbase.v1 import editor_pb2 as pb
from shotbase.v1.words_pb2 import GetChaptersRequest, GetTranscriptRequest
from tests.ops.backup.test_backup import by_url, serving
from tests.support.servers import add_filed
from tests.support.words import store_words


def test_edits_removals_and_chapters_are_restored(library, server, postgres, encoder, tmp_path):
    add_filed(library, "a", ["sport"])
    admin = server.admin
    for origin in Origin.SPEECH, Origin.SLIDES:
        store_words(library, int(admin.video("a").video.video_id, 16), [(1, 2, "duck")], origin)
    admin.editor.RemoveTrack(pb.RemoveTrackRequest(video="a", track="slides"))
    admin.editor.ReplaceTerm(pb.ReplaceTermRequest(term="duck", replacement="duct"))
    admin.editor.EditChapter(pb.EditChapterRequest(video="a", after={"title": "Größe"}))
    source = by_url(library.settings, postgres, library.engine)
    back_up(source, tmp_path / "backup.zip")
    elsewhere = replace(source, database_url=None, data=tmp_path / "new")

    restore(elsewhere, tmp_path / "backup.zip", resume=True)

    with serving(elsewhere, encoder) as again:
        again.tokens = server.tokens
        words = again.admin.words.GetTranscript(GetTranscriptRequest(video="a"))
        [chapter] = again.admin.words.GetChapters(GetChaptersRequest(video="a")).chapters
    assert [line.text for track in words.tracks for line in track.lines] == ["duct"]
    assert (words.restorable, chapter.title) == (["slides", "speech"], "Größe")

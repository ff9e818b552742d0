"""What admins and managers tell speech recognition, and what of it reaches a video."""

import pytest
from typer.testing import CliRunner

from ops.cli.main import app
from ops.owner_socket import serving_owner
from service.use_cases.mining.words import mine_words, words_are_due
from service.use_cases.sandbox import Work
from shotbase.v1 import speech_pb2 as pb
from shotbase.v1.collections_pb2 import AddCollectionRequest, RenameCollectionRequest
from shotbase.v1.metadata_pb2 import SetMetadataRequest
from tests.support.jobs import ingest, jobs_of
from tests.support.servers import fails_with
from tests.support.videos import RED, write_shots
from tests.support.words import spoken


@pytest.fixture
def lee(server):
    for path in ("Medicine/Heart", "Law"):
        server.admin.collections.AddCollection(AddCollectionRequest(path=path))
    server.apply("roles: [own]\nrules: [{manage: {collection: Medicine/Heart}, roles: [own]}]")
    return server.user("lee", "own")


def save(client, collection, *terms, **options):
    request = pb.SetGlossaryRequest(collection=collection, terms=terms, **options)
    return list(client.speech.SetGlossary(request).terms)


def test_a_glossary_is_tidied_and_bounded_and_follows_its_collection(server, lee):
    assert save(lee, "medicine/HEART", " mitral  valve", "", "mitral valve") == ["mitral valve"]
    for path in ("", "Medicine", "Law", "Nowhere"):
        with fails_with("PERMISSION_DENIED"):
            save(lee, path, "tort")
    with fails_with("INVALID_ARGUMENT", "100 characters"):
        save(lee, "Medicine/Heart", "a" * 101)
    with fails_with("INVALID_ARGUMENT", "10,000 terms"):
        save(lee, "Medicine/Heart", *map(str, range(10_001)))

    renaming = RenameCollectionRequest(path="Medicine", new_path="Health")
    server.admin.collections.RenameCollection(renaming)

    found = lee.speech.GetGlossary(pb.GetGlossaryRequest(collection="Health/Heart"))
    assert list(found.terms) == ["mitral valve"]


def test_no_save_undoes_a_colleagues_unasked(library, server, monkeypatch, tmp_path):
    def run(*arguments):
        return CliRunner().invoke(app, ["glossary", *map(str, arguments)], catch_exceptions=False)

    admin, file = server.admin, tmp_path / "terms.txt"
    monkeypatch.setenv("SHOTBASE_DATA", str(library.settings.data))
    monkeypatch.delenv("SHOTBASE_DATABASE_URL", raising=False)
    save(admin, "", "aorta", "vein")
    read = admin.speech.GetGlossary(pb.GetGlossaryRequest()).version
    save(admin, "", "aorta", "vein", "valve")

    with fails_with("ABORTED", 'such as "valve"'):
        save(admin, "", "aorta", "vein", "septum")
    with fails_with("ABORTED", "since you read it"):
        save(admin, "", "aorta", based_on=read)
    with serving_owner(library, announce=True):
        file.write_text(run("show").stdout.replace("vein\n", ""))
        for _ in range(2):
            assert run("set", file).exit_code == 0
    assert admin.speech.GetGlossary(pb.GetGlossaryRequest()).terms == ["aorta", "valve"]


def test_a_video_is_heard_with_its_language_and_the_glossaries_above_it(
    library, server, lee, tmp_path, monkeypatch
):
    told = []

    def recognise(path, duration, settings, expected, progress):
        told.append((expected.language, sorted(expected.terms)))
        return []

    monkeypatch.setattr("service.use_cases.mining.words.recognise_speech", recognise)
    monkeypatch.setattr("service.use_cases.mining.words.read_slides", lambda *_: [])
    path = write_shots(tmp_path / "a.mp4", [RED], 4, rate=1, sound=spoken(4))
    ingest(library, path)
    server.admin.metadata.SetMetadata(
        SetMetadataRequest(video="a.mp4", collection="Medicine/Heart")
    )
    video = ingest(library, path).video
    for collection, term in (("", "a"), ("Medicine", "b"), ("Medicine/Heart", "c"), ("Law", "d")):
        save(server.admin, collection, term, mine_again=collection == "Law")
    mine_words(library.files, library.settings, video, Work())
    assert not words_are_due(library.engine, library.settings, video)
    assert not jobs_of(library, "words")

    with fails_with("INVALID_ARGUMENT", 'no language "French"'):
        lee.speech.SetLanguage(pb.SetLanguageRequest(video="a.mp4", language="French"))
    lee.speech.SetLanguage(pb.SetLanguageRequest(video="a.mp4", language="FR"))
    mine_words(library.files, library.settings, video, Work())
    save(lee, "Medicine/Heart", "c", mine_again=True)

    assert told == [("", ["a", "b", "c"]), ("fr", ["a", "b", "c"])]
    assert lee.speech.GetLanguage(pb.GetLanguageRequest(video="a.mp4")).language == "fr"
    assert len(jobs_of(library, "words")) == 2

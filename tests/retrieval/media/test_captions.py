import pytest

from catalog.vocabulary import Span
from catalog.words import Line, Origin, Track
from indexer.words.streams import read_streams
from retrieval.media.captions import in_play_time
from retrieval.media.export import FORMATS
from retrieval.media.reel import Reel
from tests.support.serving_media import export
from tests.support.videos import RED, tone, write_shots


@pytest.mark.parametrize("suffix", FORMATS)
def test_an_export_carries_captions_in_play_time(tmp_path, suffix):
    source = write_shots(tmp_path / "a.mp4", [RED], 6, rate=5, sound=tone(6))
    reel = Reel([Span(0, 2), Span(4, 6)])
    lines = [Line(0.5, 1, "Größe <i> & 手术"), Line(4.5, 5.5, "one"), Line(5, 6, "two")]
    target = tmp_path / f"out{suffix}"

    export(
        source,
        reel,
        target,
        captions=Track(Origin.ADDED, "", in_play_time(lines, reel), "deu"),
    )

    [track] = read_streams(target)
    assert [line.text for line in track.lines] == ["Größe <i> & 手术", "one", "two", "two"]
    assert b"one\ntwo" in target.read_bytes()  # stacked, which the reader takes for a roll-up
    times = [time for line in track.lines for time in line[:2]]
    assert times == pytest.approx([0.5, 1, 2.5, 3, 3, 3.5, 3.5, 4], abs=0.01)


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("tag", ["en", "de", "deu", "fre", "pt-BR", "sv", "zh-Hans", "", "a b"])
def test_exported_captions_keep_their_language(tmp_path, suffix, tag):
    source, target = write_shots(tmp_path / "a.mp4", [RED], rate=2), tmp_path / f"out{suffix}"
    track = Track(Origin.ADDED, "", [Line(0, 1, "text")], tag)
    export(source, Reel([Span(0, 1)]), target, captions=track)
    codes = {"en": "eng", "fre": "fra fre", "pt-BR": "por", "sv": "swe sve", "zh-Hans": "zho chi"}
    codes |= {"de": "deu ger", "deu": "deu ger", "": "", "a b": ""}
    assert read_streams(target)[0].language in codes[tag].split(" ")

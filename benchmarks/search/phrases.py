"""Whether a phrase that is spoken or shown leads to its moment, through the one text box."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml
from PIL import Image, ImageOps

from benchmarks.search import share
from benchmarks.video_files import Sound, write_video
from catalog.arrays import Floats, Picture
from catalog.settings import Settings
from indexer.models import PublishedModel
from ops.bench import Row
from ops.bench.scratch_library import scratch_library
from service.api.caller import Caller, Claim
from service.api.handlers.library import search
from service.use_cases.mining.ingest import ingest_file
from service.use_cases.mining.words import mine_words
from service.use_cases.sandbox import Work
from shotbase.v1.search_pb2 import SearchRequest

PIPER = PublishedModel("rhasspy/piper-voices", "787e2bde51f316fdd6727dbe37b765f37c766413")

_VOICES = ("ljspeech", "john")
_SOUND_RATE = 22_050
_FRAME_RATE = 5
_SIZE = (640, 480)
_SLIDE_SECONDS = 8
_PAUSES = (0.3, 0.6, 2.0)  # seconds between sentences, in turn
_NOISE = 0.01  # about 22 dB below the voices
_TOP, _WITHIN = 3, 3.0


class Phrase(NamedTuple):
    text: str
    video: str
    moment: float


def phrase_rows(data: Path) -> list[Row]:
    """Makes and mines one video of speech and one of slides, and searches them together."""
    truth = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())
    with scratch_library() as library:
        speech, slides = (library.settings.data / name for name in ("speech.mkv", "slides.mkv"))
        spoken = _write_speech(speech, truth["spoken"])
        shown = _write_slides(slides, data / "stills" / "slide", truth["shown"])
        for path in (speech, slides):
            mine_words(
                library.files,
                library.settings,
                ingest_file(library.engine, library.models, path).video,
                Work(),
            )
        owner = Caller(library, Claim("", is_owner=True))
        found = {phrase: _is_found(owner, phrase) for phrase in spoken + shown}
    return [
        share(f"a phrase {how}: its moment in the top {_TOP}", [found[one] for one in phrases])
        for how, phrases in {"spoken or shown": found, "spoken": spoken, "shown": shown}.items()
    ]


def _is_found(caller: Caller, phrase: Phrase) -> bool:
    reply = search(caller, SearchRequest(text=phrase.text, k=_TOP))
    return any(
        hit.video == phrase.video
        and match.HasField("moment")
        and abs(match.moment - phrase.moment) <= _WITHIN
        for hit, match in zip(reply.hits, reply.matches, strict=True)
    )


def _write_speech(path: Path, sentences: Sequence[str]) -> list[Phrase]:
    """Each sentence is spoken in two pieces, so the phrase is known to start with the second."""
    parts = [[part.strip() for part in sentence.split("|")] for sentence in sentences]
    pieces = [[lead_in, f"{phrase} {rest}"] for lead_in, phrase, rest in parts]
    sound: list[Floats] = []
    phrases = []
    for index, (lead_in, rest) in enumerate(_spoken(pieces)):
        moment = (sum(map(len, sound)) + len(lead_in)) / _SOUND_RATE
        phrases.append(Phrase(parts[index][1], path.name, moment))
        pause = _PAUSES[index % len(_PAUSES)]
        sound += [lead_in, rest, np.zeros(round(pause * _SOUND_RATE), np.float32)]
    samples = np.concatenate(sound)
    samples += np.random.default_rng(0).normal(0, _NOISE, len(samples))
    grey = np.full((120, 160, 3), 90, np.uint8)
    pictures = [grey] * (1 + len(samples) * _FRAME_RATE // _SOUND_RATE)
    write_video(path, pictures, _FRAME_RATE, Sound(samples, _SOUND_RATE))
    return phrases


def _spoken(sentences: Sequence[Sequence[str]]) -> Iterator[list[Floats]]:
    """The voices take equal shares, one after the other, and use no chance."""
    from piper import PiperVoice, SynthesisConfig  # which the other parts do without

    models = Settings.from_environment().models
    config = SynthesisConfig(noise_scale=0, noise_w_scale=0, volume=0.7)
    for name, its_sentences in zip(_VOICES, np.array_split(sentences, len(_VOICES)), strict=True):
        model = f"en/en_US/{name}/medium/en_US-{name}-medium.onnx"
        voice = PiperVoice.load(
            PIPER.download(models, model), PIPER.download(models, f"{model}.json")
        )
        for pieces in its_sentences.tolist():
            yield [
                np.concatenate(
                    [chunk.audio_float_array for chunk in voice.synthesize(text, config)]
                )
                for text in pieces
            ]


def _write_slides(path: Path, folder: Path, slides: Mapping[str, Sequence[str]]) -> list[Phrase]:
    pictures: list[Picture] = []
    phrases = []
    for name, texts in slides.items():
        phrases += [Phrase(text, path.name, len(pictures) / _FRAME_RATE) for text in texts]
        with Image.open(folder / name) as slide:
            fitted = np.asarray(ImageOps.pad(slide.convert("RGB"), _SIZE))
        pictures += [fitted] * (_SLIDE_SECONDS * _FRAME_RATE)
    write_video(path, pictures, _FRAME_RATE, Sound(np.zeros(_SOUND_RATE, np.float32), _SOUND_RATE))
    return phrases

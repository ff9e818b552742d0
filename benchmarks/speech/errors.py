"""Word errors on recordings with published texts, with and without a glossary."""

import unicodedata
import wave
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import jiwer
import numpy as np
import regex

from benchmarks.manifest import Entry, read_manifest
from benchmarks.recordings import Half
from catalog.arrays import Floats
from catalog.settings import Settings
from catalog.words import Line
from indexer.media.sound import read_sound
from indexer.words.speech import Expected, recognise_speech
from indexer.words.whisper.files import converted, speech_models
from indexer.words.whisper.network import RATE
from ops.bench import Row

_SPELLINGS = {"ok": "okay", "uh": "", "uhm": "", "um": ""}
_TERM = regex.compile(r"[\p{L}\p{M}]{6,}")
_TOKENS_OF_A_TERM = 3  # Whisper spells a common word in fewer


class Recording(NamedTuple):
    samples: Floats
    text: str

    @classmethod
    def of(cls, clips: Sequence[Entry]) -> "Recording":
        """One after another, half a second apart."""
        pause = np.zeros(RATE // 2, np.float32)
        blocks = [block for clip in clips for block in (*read_sound(clip["path"], RATE), pause)]
        return cls(np.concatenate(blocks), " ".join(clip["text"] for clip in clips))


def clips_of(data: Path, language: str, half: Half) -> list[Entry]:
    clips = [entry for entry in read_manifest(data, "transcribed") if entry["language"] == language]
    return clips[half is Half.TUNING :: 2]


def words(text: str) -> list[str]:
    """Without case, punctuation or hesitations. Numbers stay as they are written."""
    found = regex.findall(r"[\p{L}\p{M}\p{N}]+", unicodedata.normalize("NFKC", text).lower())
    return list(filter(None, (_SPELLINGS.get(word, word) for word in found)))


def error_rows(data: Path, half: Half, settings: Settings, scratch: Path) -> Iterator[Row]:
    """One glossary holds the terms of all the languages, so most of it is never said."""
    clips = {
        language: clips_of(data, language, half) for language in ("en", "fr", "de", "es", "hi")
    }
    recordings = {language: Recording.of(own) for language, own in clips.items() if own}
    terms = {
        language: _terms(recording.text, settings) if language != "hi" else []
        for language, recording in recordings.items()
    }
    glossary = [term for own in terms.values() for term in own]
    for language, (samples, text) in recordings.items():
        for given in ([], glossary) if terms[language] else ([],):
            heard = " ".join(line.text for line in recognised(samples, settings, scratch, given))
            yield {"language": language, "glossary": len(given)} | scores(
                text, heard, terms[language]
            )


def recognised(
    samples: Floats, settings: Settings, scratch: Path, terms: Sequence[str] = ()
) -> list[Line]:
    with wave.open(str(path := scratch / "sound.wav"), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((samples.clip(-1, 1) * 32767).astype("<i2").tobytes())
    tracks = recognise_speech(path, len(samples) / RATE, settings, Expected(terms=terms))
    return [line for track in tracks for line in track.lines]


def scores(said: str, heard: str, terms: Sequence[str]) -> Row:
    compared = jiwer.process_words(" ".join(words(said)), " ".join(words(heard)))
    [reference], [chunks], wanted = compared.references, compared.alignments, words(" ".join(terms))
    alike = (chunk for chunk in chunks if chunk.type == "equal")
    right = {place for chunk in alike for place in range(chunk.ref_start_idx, chunk.ref_end_idx)}
    places = {place for place, word in enumerate(reference) if word in wanted}
    errors = compared.substitutions + compared.deletions + compared.insertions
    return {
        "words": len(reference),
        "word_errors": round(compared.wer, 3),
        "terms": len(places),
        "terms_right": len(places & right),
        "other_errors": errors - len(places - right),
    }


def _terms(text: str, settings: Settings) -> list[str]:
    from tokenizers import Tokenizer

    folder = converted(speech_models(settings.speech_model)[0], settings.models)
    encode = Tokenizer.from_file(str(folder / "tokenizer.json")).encode
    return [
        word
        for word in dict.fromkeys(_TERM.findall(text))
        if len(encode(f" {word}", add_special_tokens=False).ids) >= _TOKENS_OF_A_TERM
    ]

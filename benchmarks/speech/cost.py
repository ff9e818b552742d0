"""All of mining on a minute of English and a minute of French, beside 0.1.0 and a peer."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from itertools import accumulate, takewhile
from pathlib import Path
from time import process_time
from typing import Any

import av
import cv2
import numpy as np
import scenedetect
from faster_whisper import WhisperModel
from rapidfuzz.distance import Levenshtein

from benchmarks.recordings import Half
from benchmarks.speech import stages
from benchmarks.speech.errors import Recording, clips_of, words
from benchmarks.speech.peer_model import converted_model
from catalog.arrays import Floats
from indexer.concepts.encoder import Encoder
from indexer.media.sound import read_sound
from indexer.words.slides import slide_reader
from indexer.words.whisper.files import speech_models
from indexer.words.whisper.network import RATE
from ops.bench import Row

_SECONDS = 60
_LONGEST_LOOK = 10  # seconds between the usual script's keyframes, as between ours


def cost_rows(data: Path, models: Path, scratch: Path, release: Path | None) -> list[Row]:
    consultation = Recording.of(clips_of(data, "en", Half.REPORTING))
    clips = clips_of(data, "fr", Half.REPORTING)
    ends = accumulate(clip["duration"] + 0.5 for clip in clips)
    french = Recording.of(clips[: sum(end <= _SECONDS for end in ends)])
    lecture, film = data / "long" / "screencast.mp4", data / "long" / "bunny.mp4"
    videos = [
        _dubbed(film, french.samples, 5, scratch / "first.mp4"),
        _dubbed(lecture, consultation.samples, _SECONDS, scratch / "english.mp4"),
        _dubbed(film, french.samples, _SECONDS, scratch / "french.mp4"),
    ]
    results = {"shotbase": _in_tree(Path(__file__).parents[2], videos)}
    if release:
        results["release"] = _in_tree(release.resolve(), videos)
    results["usual script"] = _usual_script(videos[1:], models)
    ours = sum(results["shotbase"]["seconds"].values())
    return [
        {
            "engine": name,
            **{stage: round(seconds, 1) for stage, seconds in result["seconds"].items()},
            "core_s": round(total := sum(result["seconds"].values()), 1),
            "times_ours": round(total / ours, 2),
            "errors_en": _errors(consultation.text, result["heard"][0], is_cut=True),
            "errors_fr": _errors(french.text, result["heard"][1], is_cut=False),
        }
        for name, result in results.items()
    ]


def _errors(said: str, heard: str, *, is_cut: bool) -> int:
    """A text without times is cut where it fits best."""
    reference, found = words(said), words(heard)
    ends = range(len(found) // 2, 2 * len(found) + 1) if is_cut else [len(reference)]
    return min(Levenshtein.distance(reference[:end], found) for end in ends)


def _dubbed(source: Path, samples: Floats, seconds: int, target: Path) -> Path:
    with av.open(source) as original, av.open(target, "w") as file:
        pictures = original.streams.video[0]
        video = file.add_stream_from_template(pictures)
        audio = file.add_stream("aac", RATE, layout="mono")
        block = av.AudioFrame.from_ndarray(samples[None, : seconds * RATE], "flt", "mono")
        block.sample_rate, block.pts = RATE, 0
        file.mux([*audio.encode(block), *audio.encode(None)])
        last = seconds / (pictures.time_base or 1)
        for packet in takewhile(lambda one: (one.dts or 0) < last, original.demux(pictures)):
            packet.stream = video
            file.mux(packet)
    return target


def _in_tree(tree: Path, videos: Sequence[Path]) -> Any:
    environment = os.environ | {"PYTHONPATH": f"{tree}:{tree}/proto", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-P", stages.__file__, *map(str, videos)]
    return json.loads(subprocess.check_output(command, env=environment))


def _usual_script(videos: Sequence[Path], models: Path) -> Any:
    """With Shotbase's own int8 SigLIP and OCR settings, and Whisper small at its cheapest."""
    folder = converted_model(speech_models("openai/whisper-small")[0], models)
    whisper = WhisperModel(str(folder), device="cpu", compute_type="int8", cpu_threads=1)
    encoder, reader = Encoder(models, threads=1), slide_reader(1)
    encoder.embed_picture(np.zeros((8, 8, 3), np.uint8))
    seconds, heard = dict.fromkeys(("pictures", "slides", "speech"), 0.0), []
    for path in videos:
        began, capture, frames = process_time(), cv2.VideoCapture(str(path)), []
        for start, end in scenedetect.detect(
            str(path), scenedetect.AdaptiveDetector(), start_in_scene=True
        ):
            first = min((start.seconds + end.seconds) / 2, start.seconds + _LONGEST_LOOK / 2)
            for time in np.arange(first, end.seconds, _LONGEST_LOOK):
                capture.set(cv2.CAP_PROP_POS_MSEC, 1000 * time)
                frames.append(capture.read()[1])
                encoder.embed_picture(np.ascontiguousarray(frames[-1][..., ::-1], np.uint8))
        seen = process_time()
        for frame in frames:
            reader(frame)
        read = process_time()
        sound = np.concatenate(list(read_sound(path, RATE)))
        segments, _ = whisper.transcribe(sound, beam_size=1, vad_filter=True, word_timestamps=True)
        heard.append("".join(segment.text for segment in segments))
        for name, lap in zip(seconds, np.diff([began, seen, read, process_time()]), strict=True):
            seconds[name] += float(lap)
    return {"seconds": seconds, "heard": heard}

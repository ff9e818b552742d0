"""The processor time of each stage of mining, on one thread, as JSON.

    PYTHONPATH=TREE python -P benchmarks/speech/stages.py FILE...

TREE may be a checkout of 0.1.0. The first file only has the models loaded, and is not counted.
"""

import json
import sys
from dataclasses import replace
from pathlib import Path
from time import process_time
from typing import Any

from catalog.settings import Settings
from indexer.concepts.encoder import Encoder
from indexer.mining import mine_video
from indexer.words import slides, speech
from indexer.words.slides import read_slides, slide_takes


def main(paths: list[Path]) -> None:
    settings = replace(Settings.from_environment(), threads=1)
    encoder, heard = Encoder(settings.models, threads=1), []
    seconds = dict.fromkeys(("pictures", "slides", "speech"), 0.0)
    is_old = not hasattr(speech, "Expected")
    getattr(slides, "_reader" if is_old else "slide_reader")(1)
    listening: Any = (settings.models, 1) if is_old else (settings, speech.Expected())
    for number, path in enumerate(paths):
        times = [process_time()]
        mined = mine_video(path, encoder)
        times.append(process_time())
        features = mined.shots.features
        read_slides(path, slide_takes(features.shots, mined.shots.cues, features.visual), 1)
        times.append(process_time())
        tracks = speech.recognise_speech(path, mined.facts.duration, *listening)
        times.append(process_time())
        if number:
            heard.append(" ".join(line.text for track in tracks for line in track.lines))
            for stage, name in enumerate(seconds):
                seconds[name] += times[stage + 1] - times[stage]
    print(json.dumps({"seconds": seconds, "heard": heard}))


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])))

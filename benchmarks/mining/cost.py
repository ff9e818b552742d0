"""The processor time of the picture pass.

    PYTHONPATH=TREE python benchmarks/mining/cost.py FILE...

It calls only what every release has, so TREE may be an older checkout.
"""

import sys
from pathlib import Path
from time import process_time

import numpy as np

from catalog.arrays import Floats, Picture
from catalog.settings import Settings
from indexer.concepts.encoder import Encoder
from indexer.events.pictures import measure_picture
from indexer.footage import read_footage


def main(paths: list[Path]) -> None:
    encoder, embedded = Encoder(Settings.from_environment().models), 0
    encoder.embed_picture(np.zeros((8, 8, 3), np.uint8))  # loading the model is not counted

    def embed(picture: Picture) -> Floats:
        nonlocal embedded
        embedded += 1
        return encoder.embed_picture(picture)

    for path in paths:
        began, embedded = process_time(), 0
        read_footage(path, embed, measure_picture)
        print(f"{path.name}: {process_time() - began:.1f} core seconds, {embedded} embeddings")


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])))

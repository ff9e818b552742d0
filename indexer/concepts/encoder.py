"""Pictures and text in, SigLIP embeddings out."""

import hashlib
import shutil
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from catalog.arrays import Floats, Picture, unit_rows
from catalog.vocabulary import Progress, ignore_progress
from indexer.models import PublishedModel, made_once, open_session

if TYPE_CHECKING:
    from onnxruntime import InferenceSession
    from tokenizers import Tokenizer

    from indexer.concepts.towers import Precision

SIGLIP = PublishedModel(
    "google/siglip-base-patch16-224", "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"
)
DIMENSIONS = 768
PICTURE_SIDE = 224

_PATCH_SIDE = 16
_TOKENIZER = "tokenizer.json"
_TOKENS = 64
_PADDING_TOKEN = 1

Tower: TypeAlias = Literal["picture", "text"]


def squeezed(picture: Picture) -> Picture:
    """The whole picture as the square that the model sees, as in training."""
    size = PICTURE_SIDE, PICTURE_SIDE
    return np.asarray(Image.fromarray(picture).resize(size, Image.Resampling.BICUBIC))


def patches(picture: Picture) -> Floats:
    """The input of the picture tower."""
    across = PICTURE_SIDE // _PATCH_SIDE
    grid = squeezed(picture).reshape(across, _PATCH_SIDE, across, -1).swapaxes(1, 2)
    return grid.reshape(1, across**2, -1) / np.float32(127.5) - 1


class Encoder:
    """Safe to share between threads. Each tower is converted and loaded when it is first used.

    Every input runs alone, because int8 scales are set per run: in a batch, an embedding would
    depend on its neighbours. `threads` is the number that one run may use; None means all cores.
    """

    name = SIGLIP.name

    def __init__(
        self,
        models: Path,
        *,
        precision: "Precision" = "int8",
        threads: int | None = None,
        device: str = "cpu",
    ) -> None:
        self._models = models
        self._folder = SIGLIP.folder(models)
        self._precision: Precision = precision
        self._threads = threads
        self._device = device
        self._loading = threading.Lock()
        self._towers: dict[str, InferenceSession] = {}
        self._tokenizer: Tokenizer | None = None

    def fetch(self, tower: Tower, patience: float = -1) -> None:
        """Download and convert the files of a tower, if need be. `patience` is `made_once`'s."""
        if tower in self._towers:
            return
        if tower == "text":
            made_once(
                self._folder / _TOKENIZER,
                lambda path: shutil.copyfile(SIGLIP.download(self._models, _TOKENIZER), path),
                patience,
            )
        made_once(
            self._graph(tower),
            lambda path: _convert(self._models, tower, self._precision, path),
            patience,
        )

    def embed_picture(self, picture: Picture) -> Floats:
        """A unit vector (768,)."""
        return self._run("picture", patches(picture))

    def embed_text(self, text: str) -> Floats:
        """A unit vector (768,). Case, punctuation and all after 63 tokens are ignored."""
        return self._run("text", np.array([self._tokenize(text)], np.int64))

    def embed_phrases(self, phrases: Sequence[str], progress: Progress = ignore_progress) -> Floats:
        """Unit vectors (phrases, 768) for texts that recur. Each is kept in the models folder."""
        vectors = np.empty((len(phrases), DIMENSIONS), np.float32)
        for row, phrase in enumerate(phrases):
            vectors[row] = self._embed_phrase(phrase)
            progress((row + 1) / len(phrases))
        return vectors

    def _embed_phrase(self, phrase: str) -> Floats:
        digest = hashlib.sha256(phrase.encode()).hexdigest()
        kept = made_once(
            self._folder / f"phrases-{self._precision}" / digest,
            lambda path: self.embed_text(phrase).tofile(path),
        )
        return np.fromfile(kept, np.float32)

    def _graph(self, tower: Tower) -> Path:
        return self._folder / f"{tower}-{self._precision}.onnx"

    def _run(self, tower: Tower, values: NDArray[Any]) -> Floats:
        self.fetch(tower)  # not under the lock, where the other tower's users would wait for it
        with self._loading:
            if tower not in self._towers:
                self._towers[tower] = open_session(self._graph(tower), self._threads, self._device)
        (output,) = self._towers[tower].run(None, {"input": values})
        return unit_rows(output[0, 0])

    def _tokenize(self, text: str) -> list[int]:
        self.fetch("text")
        with self._loading:
            self._tokenizer = self._tokenizer or self._load_tokenizer()
        ids: list[int] = self._tokenizer.encode(text).ids
        return ids

    def _load_tokenizer(self) -> "Tokenizer":
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(self._folder / _TOKENIZER))
        tokenizer.enable_truncation(_TOKENS)
        tokenizer.enable_padding(length=_TOKENS, pad_id=_PADDING_TOKEN)
        return tokenizer


def _convert(models: Path, tower: Tower, precision: "Precision", path: Path) -> None:
    from safetensors import safe_open

    from indexer.concepts.towers import picture_tower, text_tower

    build = picture_tower if tower == "picture" else text_tower
    with safe_open(SIGLIP.download(models, "model.safetensors"), "numpy") as checkpoint:
        path.write_bytes(build(checkpoint.get_tensor, precision).SerializeToString())

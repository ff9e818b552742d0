"""Passages and questions in any language in, embeddings out."""

import json
import threading
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from catalog.arrays import Floats, unit_rows
from catalog.vocabulary import Progress, ignore_progress
from indexer.models import PublishedModel, made_once, open_session

GRANITE = PublishedModel(
    "ibm-granite/granite-embedding-311m-multilingual-r2", "44399559930365213510b1ee2eb15ded83374f0e"
)
DIMENSIONS = 384  # the first half of its output, which it was trained to make do with

_MOST_TOKENS = 256
_GRAPH, _TOKENIZER, _TOKENS, _VAGUE = "graph.onnx", "tokenizer.json", "tokens.npy", "vague.npy"

# Some passages resemble any question, so this much of their likeness to vague ones is discounted.
_DISCOUNT = 0.7
_VAGUE_QUESTIONS = (
    "what is it about",
    "why does that happen",
    "how does it work",
    "when was it done",
    "where is it kept",
    "who said that",
    "how many are there",
    "what did she do next",
    "is he sure about it",
    "which one is better",
    "what are the reasons for this",
    "how do I get started",
    "de quoi s'agit-il",
    "pourquoi est-ce important",
    "comment cela se passe-t-il",
    "was bedeutet das",
    "wie macht man das",
    "wer war dabei",
    "qué pasó después",
    "cuál es la diferencia",
    "che cosa significa",
    "как это работает",
    "这是为什么",
    "यह कैसे होता है",
)

_opening = threading.Lock()


class Embedder:
    """Safe to share between threads. Every text runs alone, on one core."""

    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer

        self._folder = folder
        self._tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        self._tokens = np.load(folder / _TOKENS, mmap_mode="r")  # most are never read
        self._session = open_session(folder / _GRAPH, threads=1)

    def passage(self, text: str) -> Floats:
        """A unit vector (384,)."""
        tokens = self._tokens[self._tokenizer.encode(text).ids].astype(np.float32)
        (output,) = self._session.run(None, {"input": tokens[np.newaxis]})
        return unit_rows(output[0, 0, :DIMENSIONS])

    def question(self, text: str) -> Floats:
        """(384,). Its product with a passage's vector is their *likeness*."""
        vector: Floats = self.passage(text) - _DISCOUNT * self._vague
        return vector

    @cached_property
    def _vague(self) -> Floats:
        """Not read at the start, since the conversion needs an embedder to make it."""
        vector: Floats = np.load(self._folder / _VAGUE)
        return vector


def is_converted(models: Path) -> bool:
    return _folder(models).exists()


def open_embedder(models: Path, patience: float = -1) -> Embedder:
    """One per process. The first call on a machine downloads 660 MB; see `made_once`."""
    folder = made_once(_folder(models), lambda target: _convert(models, target), patience)
    with _opening:
        return _loaded(folder)


def embed_passages(
    models: Path, texts: Sequence[str], progress: Progress = ignore_progress
) -> Floats:
    """Unit vectors (texts, 384)."""
    embedder, vectors = open_embedder(models), np.empty((len(texts), DIMENSIONS), np.float32)
    for row, text in enumerate(texts):
        vectors[row] = embedder.passage(text)
        progress((row + 1) / len(texts))
    return vectors


_loaded = cache(Embedder)


def _folder(models: Path) -> Path:
    return GRANITE.folder(models) / "int8"


def _convert(models: Path, target: Path) -> None:
    from safetensors import safe_open

    from indexer.words.modernbert import text_graph, token_table  # onnx teaches NumPy bfloat16

    config = json.loads(GRANITE.download(models, "config.json").read_bytes())
    target.mkdir()
    (target / _TOKENIZER).write_bytes(GRANITE.download(models, _TOKENIZER).read_bytes())
    with safe_open(GRANITE.download(models, "model.safetensors"), "numpy") as checkpoint:
        np.save(target / _TOKENS, token_table(checkpoint.get_tensor))
        graph = text_graph(checkpoint.get_tensor, config, _MOST_TOKENS)
    (target / _GRAPH).write_bytes(graph.SerializeToString())
    vague = list(map(Embedder(target).passage, _VAGUE_QUESTIONS))
    np.save(target / _VAGUE, np.mean(vague, axis=0))

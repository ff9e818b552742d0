"""How alike a thread's neighbours are, and how pure threads are on published labels."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from benchmarks.manifest import read_manifest
from benchmarks.offline_filing import OfflineFiler
from benchmarks.threads import threads_over
from catalog.arrays import Floats, Ints, unit_rows
from catalog.errors import InvalidInput
from indexer.concepts.encoder import Encoder
from indexer.media.stills import read_picture
from indexer.threads.memo import Memo
from indexer.threads.options import Clustering, DistanceKind, ThreadOptions, ThreadOrder
from indexer.threads.pruning import conceptual_pruning
from ops.bench import Row


class Labelled(NamedTuple):
    name: str
    embeddings: Floats  # in order of air time
    scores: Floats | None  # concept vectors
    filed: Ints
    labels: Ints


def labelled_stills(data: Path, encoder: Encoder) -> Labelled:
    """Scored by the default hierarchy. They never aired, so they are shuffled."""
    entries = read_manifest(data, "stills")
    if not entries:
        raise InvalidInput(f"{data} lists no file of the kind 'stills'")
    Random(0).shuffle(entries)
    pictures = (read_picture(entry["path"].read_bytes()) for entry in entries)
    embeddings = np.stack([encoder.embed_picture(picture) for picture in pictures])
    filing = OfflineFiler(encoder).embedded(embeddings)
    labels = np.unique_inverse([entry["label"] for entry in entries]).inverse_indices
    return Labelled("stills", embeddings, filing.scores, filing.concept, labels)


def labelled_episodes(data: Path) -> Labelled:
    """The shots of BBC Planet Earth as aired, by their VGG19 features. The label is the episode."""
    paths = [e["path"] for e in read_manifest(data, "scenes") if e["path"].stem.startswith("bbc")]
    if not paths:
        raise InvalidInput(f"{data} lists no BBC video of the kind 'scenes'")
    episodes = []
    for path in paths:
        with np.load(path) as file:
            episodes.append(unit_rows(np.sqrt(file["vgg19"].astype(np.float32))))
    labels = np.arange(len(episodes)).repeat([len(shots) for shots in episodes])
    return Labelled("bbc", np.concatenate(episodes), None, np.zeros_like(labels), labels)


def quality_rows(shots: Labelled) -> Iterator[Row]:
    """The default options, each change of one choice in it, and orders that know no clusters."""
    default = (
        ThreadOptions() if shots.scores is not None else ThreadOptions(distance=DistanceKind.COSINE)
    )
    variants = [replace(default, distance=one) for one in DistanceKind if shots.scores is not None]
    variants += [replace(default, clustering=one) for one in Clustering]
    variants += [replace(default, order=one) for one in ThreadOrder]
    members, memo = np.ones(len(shots.labels), np.bool_), Memo()
    if shots.scores is not None:
        members = conceptual_pruning(shots.scores.max(axis=1), default.threshold)
    random, found = np.random.default_rng(0), {}
    for options in dict.fromkeys([default, *variants]):
        is_embedded = options.distance is DistanceKind.COSINE or shots.scores is None
        vectors = shots.embeddings if is_embedded else np.asarray(shots.scores)
        found[options] = list(threads_over(vectors, shots.filed, members, options, memo))
        yield _row(
            shots, f"{options.distance}, {options.clustering}, {options.order}", found[options]
        )
    yield _row(shots, "default clusters, random order", [*map(random.permutation, found[default])])
    yield _row(shots, "no clusters, air time", [np.arange(len(members))])
    yield _row(shots, "no clusters, random order", [random.permutation(len(members))])


def purity(threads: Sequence[Ints], labels: Ints) -> float:
    """The share of threaded shots that have their thread's commonest label."""
    agreeing = sum(int(np.bincount(labels[thread]).max()) for thread in threads)
    return agreeing / sum(map(len, threads))


def _row(shots: Labelled, method: str, threads: Sequence[Ints]) -> Row:
    first = np.concatenate([thread[:-1] for thread in threads])
    second = np.concatenate([thread[1:] for thread in threads])
    cosines = np.einsum("ij,ij->i", shots.embeddings[first], shots.embeddings[second])
    return {
        "data": shots.name,
        "method": method,
        "threaded": sum(map(len, threads)),
        "threads": len(threads),
        "neighbour_similarity": float(cosines.mean()),
        "same_label": float(np.mean(shots.labels[first] == shots.labels[second])),
        "purity": purity(threads, shots.labels),
    }

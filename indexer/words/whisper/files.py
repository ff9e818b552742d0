"""Which Whisper is meant by a name, and its files, converted once from the published weights."""

import hashlib
import json
import re
import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from catalog.arrays import Floats
from catalog.errors import InvalidInput
from indexer.models import PublishedModel, made_once

_PINNED = {
    "openai/whisper-base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "openai/whisper-small": "973afd24965f72e36ca33b3055d56a652f456b4d",
}
_ON_THE_HUB = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:@(\w[\w.-]*))?")
_NEEDED = ("alignment_heads", "lang_to_id", "suppress_tokens", "encoder_layers", "num_mel_bins")


@dataclass(frozen=True, slots=True)
class _LocalModel(PublishedModel):
    """`repository` is a folder that holds the files that the Hub would."""

    @property
    def name(self) -> str:
        return f"{Path(self.repository).name}@{self.revision[:12]}"

    def download(self, models: Path, filename: str) -> Path:
        if not (path := Path(self.repository, filename)).is_file():
            raise InvalidInput(f"SHOTBASE_SPEECH_MODEL names a folder that lacks {path}")
        return path


def speech_models(setting: str) -> list[PublishedModel]:
    """The operator's own, or else a quick one and a thorough one."""
    return list(map(_named, [setting] if setting else _PINNED))


def _named(name: str) -> PublishedModel:
    """`OWNER/NAME` or `OWNER/NAME@REVISION` on the Hub, or the absolute path of a folder."""
    if Path(name).is_absolute():
        return _LocalModel(name, hashlib.sha256(name.encode(errors="replace")).hexdigest())
    if found := _ON_THE_HUB.fullmatch(name):
        return PublishedModel(found[1], found[2] or _PINNED.get(found[1], "main"))
    raise InvalidInput(
        "SHOTBASE_SPEECH_MODEL is a Whisper model such as openai/whisper-base, "
        f'or the absolute path of its folder, not "{name}"'
    )


def converted_folder(model: PublishedModel, models: Path) -> Path:
    return model.folder(models) / "onnx"


def converted(model: PublishedModel, models: Path) -> Path:
    """The first call on a machine downloads the model."""
    return made_once(converted_folder(model, models), partial(_convert, model, models))


def _convert(model: PublishedModel, models: Path, target: Path) -> None:
    from safetensors import safe_open

    from indexer.words.whisper.graphs import decoder_graph, encoder_graph

    download = partial(model.download, models)
    config = json.loads(download("config.json").read_bytes())
    if config.get("model_type") == "whisper":
        config |= json.loads(download("generation_config.json").read_bytes())
    if lacking := [key for key in _NEEDED if not config.get(key)]:
        raise InvalidInput(
            f"{model.repository} is not a multilingual Whisper model: "
            f"its configuration has no {lacking[0]}. Change SHOTBASE_SPEECH_MODEL."
        )
    target.mkdir()
    (target / "config.json").write_text(json.dumps(config))
    shutil.copyfile(download("tokenizer.json"), target / "tokenizer.json")
    with safe_open(download("model.safetensors"), "numpy") as checkpoint:

        def weights(name: str) -> Floats:
            return np.asarray(checkpoint.get_tensor(f"model.{name}"), np.float32)

        for name, build in (("encoder", encoder_graph), ("decoder", decoder_graph)):
            (target / f"{name}.onnx").write_bytes(build(weights, config).SerializeToString())

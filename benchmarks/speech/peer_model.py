"""OpenAI's Whisper, converted to CTranslate2's format for the peer, faster-whisper."""

import json
import shutil
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from catalog.arrays import Floats
from indexer.models import PublishedModel, made_once


def converted_model(model: PublishedModel, models: Path) -> Path:
    return made_once(model.folder(models) / "int8", partial(_convert, model, models))


def _convert(model: PublishedModel, models: Path, target: Path) -> None:
    from ctranslate2.specs import WhisperSpec
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    download = partial(model.download, models)
    sizes = json.loads(download("config.json").read_bytes())
    generation = json.loads(download("generation_config.json").read_bytes())
    tokens_file = download("tokenizer.json")
    spec = WhisperSpec(
        sizes["encoder_layers"],
        sizes["encoder_attention_heads"],
        sizes["decoder_layers"],
        sizes["decoder_attention_heads"],
    )
    _Weights(load_file(download("model.safetensors"))).fill(spec)
    tokenizer = Tokenizer.from_file(str(tokens_file))
    spec.register_vocabulary([tokenizer.id_to_token(i) for i in range(sizes["vocab_size"])])
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.validate()
    spec.optimize(quantization="int8")
    target.mkdir()
    spec.save(str(target))
    shutil.copyfile(tokens_file, target / "tokenizer.json")


class _Weights:
    def __init__(self, tensors: dict[str, Floats]) -> None:
        self._tensors = {name.removeprefix("model."): tensor for name, tensor in tensors.items()}

    def fill(self, spec: Any) -> None:
        self._set(spec.encoder.conv1, "encoder.conv1")
        self._set(spec.encoder.conv2, "encoder.conv2")
        embeddings = self._tensors["decoder.embed_tokens.weight"]
        spec.decoder.embeddings.weight = spec.decoder.projection.weight = embeddings
        for name, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
            stack.position_encodings.encodings = self._tensors[f"{name}.embed_positions.weight"]
            self._norm(stack.layer_norm, f"{name}.layer_norm")
            for number, layer in enumerate(stack.layer):
                at = f"{name}.layers.{number}"
                self._attention(layer.self_attention, f"{at}.self_attn", ["qkv"])
                if name == "decoder":
                    self._attention(layer.attention, f"{at}.encoder_attn", ["q", "kv"])
                self._norm(layer.ffn.layer_norm, f"{at}.final_layer_norm")
                self._set(layer.ffn.linear_0, f"{at}.fc1")
                self._set(layer.ffn.linear_1, f"{at}.fc2")

    def _attention(self, spec: Any, name: str, fused: list[str]) -> None:
        self._norm(spec.layer_norm, f"{name}_layer_norm")
        for linear, projections in zip(spec.linear, [*fused, ["out"]], strict=True):
            self._set(linear, *(f"{name}.{projection}_proj" for projection in projections))

    def _norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = self._tensors[f"{name}.weight"], self._tensors[f"{name}.bias"]

    def _set(self, spec: Any, *names: str) -> None:
        """Several layers are stacked into one. Keys have no bias."""
        weights = [self._tensors[f"{name}.weight"] for name in names]
        no_bias = np.zeros(len(weights[0]), np.float32)
        spec.weight = np.concatenate(weights)
        spec.bias = np.concatenate([self._tensors.get(f"{name}.bias", no_bias) for name in names])

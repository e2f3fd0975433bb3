"""Finds an embedding model in a folder, in the Hugging Face cache, or on the hub."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from satchel_server.errors import ModelError

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

_TOKENIZER = "tokenizer.json"
_POOLING = "1_Pooling/config.json"
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx", "model.safetensors")
_HUB_SECONDS = 10


@dataclass(frozen=True)
class ModelFiles:
    tokenizer: Path
    weights: Path
    pooling: Path | None
    config: Path | None

    def pooled_token(self) -> int | None:
        """The position of the token that stands for the text, or None if the mean of all does."""
        modes = json.loads(self.pooling.read_bytes()) if self.pooling else {}
        if modes.get("pooling_mode_cls_token"):
            return 0
        if modes.get("pooling_mode_lasttoken"):
            return -1
        return None


def folder_of(model: str) -> Path | None:
    """The folder that `model` names, unless it has the form of a name on the hub and there is no such folder."""
    path = Path(os.path.expanduser(model))  # noqa: PTH111 - never raises.
    return path.absolute() if path.is_absolute() or model.startswith(".") or path.is_dir() else None


def model_files(model: str = DEFAULT_MODEL) -> ModelFiles:
    """Find a model's files, downloading them only if they are not on disk."""
    if folder := folder_of(model):
        found = _find(lambda name: folder / name if (folder / name).is_file() else None)
    else:
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        found = _find(lambda name: _cached(model, name)) or _download(model)
    if found is None:
        raise ModelError(
            f"{model} has no {_TOKENIZER} with an onnx/model.onnx or a model.safetensors. "
            "Set SATCHEL_EMBEDDING_MODEL to a Hugging Face model or a folder that has them."
        )
    return found


def _find(locate: Callable[[str], Path | None]) -> ModelFiles | None:
    if not (tokenizer := locate(_TOKENIZER)):
        return None
    # Before the weights, so that a cache that has those has everything.
    pooling, config = locate(_POOLING), locate("config.json")
    for name in _WEIGHTS:
        if weights := locate(name):
            return ModelFiles(tokenizer, weights, pooling, config)
    return None


def _cached(model: str, name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    path = try_to_load_from_cache(model, name)
    return Path(path) if isinstance(path, str) else None


def _download(model: str) -> ModelFiles | None:
    from huggingface_hub import hf_hub_download, model_info

    names = {file.rfilename for file in model_info(model, timeout=_HUB_SECONDS).siblings or []}
    return _find(lambda name: Path(hf_hub_download(model, name)) if name in names else None)

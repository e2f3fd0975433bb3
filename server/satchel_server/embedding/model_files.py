"""Finds an embedding model in a folder, in the Hugging Face cache, or on the hub."""

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from satchel_server.embedding.runtime import has_onnxruntime
from satchel_server.errors import ModelError

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_DEFAULT_ORIGINAL = "sentence-transformers/all-MiniLM-L6-v2"

_MULTILINGUAL_ORIGINAL = "ibm-granite/granite-embedding-97m-multilingual-r2"
# A name of its own, because its vectors are centred otherwise than those of the original when that is set by hand.
MULTILINGUAL_MODEL = f"{_MULTILINGUAL_ORIGINAL}:8bit"
MULTILINGUAL_DOWNLOAD_MB = 220

_TOKENIZER = "tokenizer.json"
_POOLING = "1_Pooling/config.json"
_ONNX = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_SAFETENSORS = "model.safetensors"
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
    """Find the files of a model that this machine can run, downloading them only if they are not on disk."""
    source, weights = _source(model)
    if folder := folder_of(source):
        found = _find(lambda name: _existing(folder / name), weights)
    else:
        found = cached_files(model) or _download(source, weights)
    if found is None:
        needed = "an onnx/model.onnx or a model.safetensors"
        if not has_onnxruntime():
            needed = "a model.safetensors, which is needed where onnxruntime is not installed"
        raise ModelError(
            f"{model} has no {_TOKENIZER} with {needed}. "
            "Set SATCHEL_EMBEDDING_MODEL to a Hugging Face model or a folder that has them."
        )
    return found


def cached_files(model: str) -> ModelFiles | None:
    """The files of a model from the hub, if all of them have been downloaded."""
    source, weights = _source(model)
    return _find(lambda name: _cached(source, name), weights)


def hub_cache() -> Path:
    """The Hugging Face cache, by that library's rules. Importing it to ask would slow every start."""
    caches = os.environ.get("XDG_CACHE_HOME", "~/.cache")
    home = os.environ.get("HF_HOME", f"{caches}/huggingface")
    cache = os.environ.get("HF_HUB_CACHE", os.environ.get("HUGGINGFACE_HUB_CACHE", f"{home}/hub"))
    return Path(os.path.expandvars(os.path.expanduser(cache)))  # noqa: PTH111 - never raises.


def _source(model: str) -> tuple[str, tuple[str, ...]]:
    """Where a model's files come from, and the names that its weights may have, best first."""
    if model == MULTILINGUAL_MODEL:
        return _MULTILINGUAL_ORIGINAL, (_SAFETENSORS,)
    if has_onnxruntime():
        return model, (*_ONNX, _SAFETENSORS)
    return _DEFAULT_ORIGINAL if model == DEFAULT_MODEL else model, (_SAFETENSORS,)


def _find(locate: Callable[[str], Path | None], weight_names: Sequence[str]) -> ModelFiles | None:
    if not (tokenizer := locate(_TOKENIZER)):
        return None
    # Before the weights, so that a cache that has those has everything.
    pooling, config = locate(_POOLING), locate("config.json")
    for name in weight_names:
        if weights := locate(name):
            return ModelFiles(tokenizer, weights, pooling, config)
    return None


def _existing(path: Path) -> Path | None:
    return path if path.is_file() else None


def _cached(model: str, name: str) -> Path | None:
    folder = hub_cache() / f"models--{model.replace('/', '--')}"
    if not (main := _existing(folder / "refs" / "main")):
        return None
    return _existing(folder / "snapshots" / main.read_text(encoding="utf-8") / name)


def _download(model: str, weight_names: Sequence[str]) -> ModelFiles | None:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download, model_info

    names = {file.rfilename for file in model_info(model, timeout=_HUB_SECONDS).siblings or []}

    def fetch(name: str) -> Path | None:
        return Path(hf_hub_download(model, name, cache_dir=hub_cache())) if name in names else None

    return _find(fetch, weight_names)

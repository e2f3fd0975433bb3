"""Reads the tensors of a safetensors file."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_TYPES = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}  # NumPy has no bfloat16, so its bits are read as integers.


def map_tensors(path: Path) -> dict[str, NDArray[Any]]:
    """Map the file's floating-point tensors, so that only the parts that are used take up memory."""
    content = np.asarray(np.memmap(path, mode="r"))
    header, start = _header(path)
    tensors = {}
    for name, tensor in header.items():
        if dtype := _TYPES.get(tensor.get("dtype")):
            tensors[name] = content[start:][slice(*tensor["data_offsets"])].view(dtype).reshape(tensor["shape"])
    return tensors


class Table:
    """A large matrix, whose rows are read on demand. Mapped, most of it would soon count as used memory."""

    def __init__(self, path: Path, name: str) -> None:
        header, start = _header(path)
        self._path = path
        self._start = start + header[name]["data_offsets"][0]
        self._row = np.dtype((_TYPES[header[name]["dtype"]], header[name]["shape"][1]))

    def rows(self, numbers: NDArray[np.int64]) -> NDArray[np.float32]:
        content = bytearray()
        with self._path.open("rb", buffering=0) as file:
            for number in numbers.tolist():
                file.seek(self._start + number * self._row.itemsize)
                content += file.read(self._row.itemsize)
        return floats(np.frombuffer(content, self._row))


def floats(tensor: NDArray[Any]) -> NDArray[np.float32]:
    """A mapped tensor, or some rows of one, as 32-bit floats."""
    if tensor.dtype == np.uint16:
        return (tensor.astype(np.uint32) << 16).view(np.float32)
    return np.require(tensor, np.float32, "A")


def _header(path: Path) -> tuple[dict[str, Any], int]:
    """What the file says of each tensor, and where their values start."""
    with path.open("rb") as file:
        size = int.from_bytes(file.read(8), "little")
        return json.loads(file.read(size)), 8 + size

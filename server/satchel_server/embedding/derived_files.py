"""Files that are made once from a downloaded model, so that it starts quickly. They lie in its folder of the cache."""

import os
import uuid
from collections.abc import Callable
from pathlib import Path


def derived_path(weights: Path, name: str) -> Path:
    """Where to keep a file made from these cached weights. Each revision of a model has its own."""
    revision = next(folder for folder in weights.parents if folder.parent.name == "snapshots")
    return revision.parents[1] / "satchel" / revision.name / name


def derive(path: Path, write: Callable[[Path], object]) -> None:
    """Have the file written, unless it is there. It appears whole or not at all."""
    if path.exists():
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"draft-{uuid.uuid4().hex}-{path.name}")
    try:
        write(draft)
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)

"""ONNX Runtime, which some systems lack. It is slow to import, so it loads with a model."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any


def has_onnxruntime() -> bool:
    return find_spec("onnxruntime") is not None


def onnx_session(graph: Path) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # Each call stays on its caller's thread, so an import takes one core and a query never queues behind it.
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])

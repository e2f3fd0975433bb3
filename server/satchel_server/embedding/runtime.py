"""ONNX Runtime, which some systems lack. It is slow to import, so it loads with a model."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from satchel_server.embedding.derived_files import derive, derived_path


def has_onnxruntime() -> bool:
    return find_spec("onnxruntime") is not None


def onnx_session(graph: Path) -> Any:
    return _session(graph, _options("ORT_ENABLE_ALL"))


def cached_model_session(graph: Path) -> Any:
    """As `onnx_session`, for a graph in the cache. It starts sooner if `save_optimised` has been called."""
    optimised = _optimised_path(graph)
    return _session(optimised, _options("ORT_DISABLE_ALL")) if optimised.exists() else onnx_session(graph)


def save_optimised(graph: Path) -> None:
    """Keep what the runtime makes of a cached graph, which is most of the work of loading it."""

    def write(path: Path) -> None:
        options = _options("ORT_ENABLE_EXTENDED")  # The next level would tie the file to this processor.
        options.optimized_model_filepath = str(path)
        _session(graph, options)

    derive(_optimised_path(graph), write)


def _optimised_path(graph: Path) -> Path:
    import onnxruntime

    return derived_path(graph, f"optimised-{onnxruntime.__version__}.onnx")


def _options(optimisation: str) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = getattr(onnxruntime.GraphOptimizationLevel, optimisation)
    # Each call stays on its caller's thread, so an import takes one core and a query never queues behind it.
    options.intra_op_num_threads = 1
    return options


def _session(graph: Path, options: Any) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])

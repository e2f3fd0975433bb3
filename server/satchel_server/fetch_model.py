"""Downloads a model, and prints the cache folder that holds it: `python -m satchel_server.fetch_model [LANGUAGES]`.

That is the multilingual model if LANGUAGES is `many`, and else the default.
"""

import os
import sys


def main() -> int:
    try:
        cache = _fetch(multilingual=sys.argv[1:] == ["many"])
    except ImportError as error:
        failure = f'The model needs {error.name}; in Satchel\'s folder, run: pip install ".[server]"'
    except Exception as error:  # noqa: BLE001 - the hub's failures share no base class.
        failure = (
            f"The embedding model could not be downloaded ({type(error).__name__}); "
            "check the disk and the connection to huggingface.co."
        )
    else:
        print(cache)
        return 0
    print(failure, file=sys.stderr)
    return 1


def _fetch(*, multilingual: bool) -> str:
    from satchel_server.embedding.model_files import hub_cache, model_files
    from satchel_server.embedding.multilingual import prepare
    from satchel_server.embedding.runtime import has_onnxruntime, save_optimised

    if multilingual:
        prepare()
    else:
        files = model_files()
        if has_onnxruntime() and os.access(hub_cache(), os.W_OK):
            save_optimised(files.weights)
    return str(hub_cache())


if __name__ == "__main__":
    sys.exit(main())

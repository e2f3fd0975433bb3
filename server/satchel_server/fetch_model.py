"""Downloads the embedding model, and prints the cache folder that holds it: `python -m satchel_server.fetch_model`."""

import sys


def main() -> int:
    try:
        from satchel_server.embedding.model_files import model_files

        model_files()
        from huggingface_hub.constants import HF_HUB_CACHE
    except ImportError as error:
        failure = f'The model needs {error.name}; in Satchel\'s folder, run: pip install ".[server]"'
    except Exception as error:  # noqa: BLE001 - the hub's failures share no base class.
        failure = (
            f"The embedding model could not be downloaded ({type(error).__name__}); "
            "check the disk and the connection to huggingface.co."
        )
    else:
        print(HF_HUB_CACHE)
        return 0
    print(failure, file=sys.stderr)
    return 1


if __name__ == "__main__":
    sys.exit(main())

"""Downloads the multilingual model and derives its files, in a process that takes the memory for that away with it."""

import os
import subprocess
import sys
import threading

from satchel_server.embedding.model_files import MULTILINGUAL_DOWNLOAD_MB
from satchel_server.errors import ModelError


def prepare_in_a_process() -> None:
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
        assert process.stdout is not None
        cause = process.stdout.read().strip()
        status = process.wait()
    if status:
        raise ModelError(
            f"The multilingual model could not be downloaded ({cause or f'exit status {status}'}). Check that the "
            f"service can reach huggingface.co, and that the disk has room for {MULTILINGUAL_DOWNLOAD_MB} MB and more."
        )


def _end_with_the_parent() -> None:
    os.read(0, 1)  # The parent writes nothing, so this returns when it is gone.
    os._exit(1)


def _main() -> int:
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
    try:
        from satchel_server.embedding.multilingual import prepare

        prepare()
    except Exception as error:  # noqa: BLE001 - the hub's failures share no base class. The parent reports it.
        print(type(error).__name__)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(_main())

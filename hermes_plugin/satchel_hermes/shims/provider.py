"""Satchel, a MemoryProvider for Hermes. The code is in lib/; `satchel install` replaces this whole folder."""

import gc
import logging
import sys
from pathlib import Path
from typing import Any


def register(ctx: Any) -> None:
    if "satchel_hermes" not in sys.modules:  # Among several profiles, the first copy loaded serves all.
        sys.path.insert(0, str(Path(__file__).with_name("lib")))
    # Importing makes no garbage, but would set off a search for it through all that Hermes has loaded.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        from satchel_hermes.provider import SatchelProvider
    except Exception as error:
        # Hermes would keep the cause to its debug log.
        logging.getLogger(__name__).warning("Satchel cannot load (%r). `hermes satchel status` has the cure.", error)
        raise
    finally:
        if was_collecting:
            gc.enable()
    ctx.register_memory_provider(SatchelProvider())
    if register_task := getattr(ctx, "register_auxiliary_task", None):  # Newer releases then offer it in their pickers.
        register_task("satchel_distill", display_name="Satchel distilling", description="Marks what matters in chats.")

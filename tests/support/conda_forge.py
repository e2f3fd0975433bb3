"""Installs programs from conda-forge: `python conda_forge.py FOLDER PACKAGE...`.

It uses rattler, the conda project's own client library, which checks each download against the channel's hash.
"""

import asyncio
import sys
import tempfile
from pathlib import Path

import rattler


async def install(folder, packages):
    folder.mkdir(parents=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, ignore_cleanup_errors=True) as downloads:
        gateway = rattler.Gateway(cache_dir=Path(downloads) / "index")
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], packages, gateway=gateway, virtual_packages=machine)
        await rattler.install(records, folder, cache_dir=Path(downloads) / "packages", show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(Path(sys.argv[1]).absolute(), sys.argv[2:]))

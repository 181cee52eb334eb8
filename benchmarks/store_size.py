"""The CPU time of one sandbox, as Podman's store fills with images.

    python benchmarks/store_size.py --workspace DIR [--images 0 1000]

It makes a store of its own in DIR, and fills it with images of one small file each. Leave CONTAINER_HOST unset.
"""

import argparse
import asyncio
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from corpus import cpu_seconds, print_table, swestream
from throughput import own_store

from swestream_tui.activity import Activity
from swestream_tui.domain.archive import archive
from swestream_tui.domain.resources import Limits
from swestream_tui.runtime import open_runtime
from swestream_tui.sandbox.protocol import Command
from swestream_tui.settings.machine import SandboxSettings

SANDBOXES = 20


async def fill(images):
    async with open_runtime() as runtime:
        call = runtime.sandbox.api.call
        for number in range(len(await call("get", "/images/json")), images):
            with tempfile.NamedTemporaryFile() as file:
                Path(file.name).write_bytes(archive({"number": b"%d" % number}))
                await call("post", "/images/import", url=file.name, reference=f"localhost/filler:{number}")


async def start(sandboxes):
    async with open_runtime(SandboxSettings()) as runtime:
        base = await runtime.images.ready_base()
        for _ in range(sandboxes):
            await runtime.sandbox.run(base, Command("true", 60), Limits(1, 2**30, 2**30), Activity())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--workspace", type=Path, required=True)
    parser.add_argument("--images", type=int, nargs="+", default=[0, 1000])
    parser.add_argument("--start", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.start:
        asyncio.run(start(options.start))
        return
    options.workspace.mkdir(parents=True, exist_ok=True)
    os.environ |= own_store(options.workspace.resolve() / "store")
    subprocess.run(swestream(options.workspace, "doctor"), stdout=sys.stderr, check=True)  # Builds the base image.
    rows, again = [], [sys.executable, __file__, "--workspace", options.workspace]
    for images in options.images:
        asyncio.run(fill(images))
        one, many = (cpu_seconds([*again, f"--start={count}"]) for count in (1, 1 + SANDBOXES))
        rows.append([f"{images:,}", f"{(many - one) / SANDBOXES:.2f}"])
    print_table(("Images", "CPU s a sandbox"), rows)


if __name__ == "__main__":
    main()

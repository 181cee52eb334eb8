"""Installs Rust from conda-forge. Usage: toolchain.py COMPILER RESOLVER, each a package's match specification.

Of the resolver only Cargo is kept. conda-forge's C compiler and Rust's manual are left out, which halves the layer.
"""

import asyncio
import os
import shutil
import sys
from pathlib import Path

from rattler import Channel, ChannelConfig, Gateway, VirtualPackage, install, solve

GATEWAY = Gateway(cache_dir="/tmp/index")


async def install_rust(wanted, prefix, names):
    mirror = os.environ.get("CONDA_CHANNEL_ALIAS")
    channel = Channel("conda-forge", ChannelConfig(mirror) if mirror else None)
    records = await solve([channel], [wanted], gateway=GATEWAY, virtual_packages=VirtualPackage.detect())
    records = [record for record in records if record.name.normalized.startswith(names)]
    print("installing", *(f"{record.name.normalized}={record.version}" for record in records), flush=True)
    await install(records, prefix, cache_dir=Path("/tmp/packages"), show_progress=False)


async def main(compiler, resolver):
    await install_rust(compiler, "/opt/toolchain", "rust")
    shutil.rmtree("/opt/toolchain/share/doc", ignore_errors=True)
    await install_rust(resolver, "/tmp/resolver", "rust")
    shutil.copy("/tmp/resolver/bin/cargo", "/opt/swestream/bin/cargo")


asyncio.run(main(*sys.argv[1:]))
# The library's own threads can crash the interpreter while it shuts down.
os._exit(0)

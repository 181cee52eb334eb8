"""A host with a made-up network, and a stand-in for a rootless container that tries each place on it.

Run it under `unshare --map-root-user --net --mount`: its addresses exist only there, and all lead to its own listeners.
"""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from swestream_tui.sandbox.fence.process import open_fence

NETWORK = """
link set lo up
address add 198.51.100.2/24 dev lo
route add local 203.0.113.7 dev lo
route add local 10.1.0.0/24 dev lo
"""
HOSTS = """
203.0.113.7 public.test
10.1.0.5 mirror.test
10.1.0.6 intranet.test
127.0.0.1 sneaky.test
10.1.0.6 mixed.test
203.0.113.7 mixed.test
"""
PLACES = [
    *("public.test:80", "203.0.113.7:80", "mirror.test:8081", "10.1.0.5:8081", "mixed.test:80"),
    *("public.test:8081", "mirror.test:80", "intranet.test:80", "10.1.0.6:8081", "sneaky.test:80", "127.0.0.1:80"),
    *("198.51.100.2:80", "198.51.100.3:80"),  # The host's own public address, and its neighbour's.
]
VISITOR = """
import socket, sys
print(flush=True)
for place in input().split():
    host, port = place.split(":")
    try:
        with socket.create_connection((host, int(port)), 60) as connection:
            if connection.recv(5) == b"hello":
                print(place)
    except OSError:
        pass
"""


def lay_over(path, text, folder):
    (file := Path(folder, Path(path).name)).write_text(text)
    subprocess.run(["mount", "--bind", file, path], check=True)


async def visit():
    visited = []

    def greet(reader, writer):
        visited.append("{}:{}".format(*writer.get_extra_info("sockname")))
        writer.write(b"hello")
        writer.close()

    servers = [await asyncio.start_server(greet, "0.0.0.0", port) for port in (80, 8081)]
    start = 'ip link set lo up && mount --bind /dev/null /etc/hosts && exec "$@"'
    visitor = await asyncio.create_subprocess_exec(
        *("unshare", "--map-root-user", "--net", "--mount", "sh", "-c", start, "-", sys.executable, "-c", VISITOR),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    await visitor.stdout.readline()
    async with open_fence(visitor.pid, os.readlink(f"/proc/{visitor.pid}/ns/net"), [("mirror.test", 8081)]):
        reached, _ = await visitor.communicate(" ".join(PLACES).encode())
    for server in servers:
        server.close()
    return {"reached": reached.decode().split(), "visited": visited}


if __name__ == "__main__":
    assert len(Path("/proc/net/route").read_text().splitlines()) <= 1, "this is not a fresh network namespace"
    os.environ["PATH"] += ":/usr/sbin:/sbin"
    subprocess.run(["ip", "-batch", "-"], input=NETWORK.lstrip(), text=True, check=True)
    with tempfile.TemporaryDirectory() as scratch:
        lay_over("/etc/hosts", HOSTS, scratch)
        lay_over("/etc/host.conf", "multi on\n", scratch)
        lay_over("/etc/resolv.conf", "nameserver 127.0.0.53\n", scratch)
        lay_over("/etc/nsswitch.conf", "hosts: files dns\n", scratch)
        print(json.dumps(asyncio.run(visit())))

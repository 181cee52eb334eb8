"""The fence around builds. Every connection here goes to a listener that the test itself started."""

import asyncio
import hashlib
import json
import socket
import subprocess
import sys
from contextlib import asynccontextmanager
from ipaddress import IPv4Address, ip_address, ip_network

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from swestream_tui.activity import Activity
from swestream_tui.domain.errors import Fatal, Trouble
from swestream_tui.sandbox.fence.dns import Query, Status
from swestream_tui.sandbox.fence.policy import Policy, is_local
from swestream_tui.sandbox.fence.process import open_fence
from swestream_tui.sandbox.images import BuildFailed
from swestream_tui.sandbox.network import named_endpoints
from swestream_tui.sandbox.protocol import Command
from tests.support.podman import eventually

BODY = bytes(range(256)) * 2**15


@asynccontextmanager
async def listener(address="127.0.0.1", port=0):
    """Gives its port, and a list that grows with each visitor."""
    visits = []

    async def serve(reader, writer):
        visits.append(await reader.readuntil(b"\r\n\r\n"))
        writer.write(b"HTTP/1.0 200 OK\r\n\r\n" + BODY)
        await writer.drain()
        writer.close()

    async with await asyncio.start_server(serve, address, port) as server:
        yield server.sockets[0].getsockname()[1], visits


def fetch(*places):
    return Command("\n".join(f"curl -s --noproxy '*' http://{place}/ | md5sum" for place in places), 120)


async def test_a_build_reaches_the_users_mirror_and_no_other_service_of_the_host(services, base, limits, monkeypatch):
    async with listener() as (port, mirror), listener() as (other, one), listener("127.0.0.2", port) as (_, two):
        monkeypatch.setenv("NPM_CONFIG_REGISTRY", f"http://me:hush@localhost:{port}/npm")
        async with services.runtime.sandbox.open(base, limits, Activity(), network=True) as container:
            reached = await container.run(fetch(f"localhost:{port}", f"127.0.0.1:{port}"))
            refused = await container.run(fetch(f"127.0.0.1:{other}", f"127.0.0.2:{port}"))
            devices = await container.run(Command("ls /sys/class/net", 120))
    assert reached.output.count(hashlib.md5(BODY).hexdigest()) == len(mirror) == 2
    assert one == two == []
    assert f"builds may not reach 127.0.0.2:{port} unless sandbox.build_hosts names it" in refused.output
    assert f"127.0.0.2:{port}" in str(BuildFailed("project", f"error: no luck\n{refused.output}"))
    assert "eth0" not in devices.output


async def test_a_relay_that_dies_is_our_trouble(services, base, limits):
    async with services.runtime.sandbox.open(base, limits, Activity(), network=True) as container:
        [relay] = [child for child in psutil.Process().children() if "fence.relay" in " ".join(child.cmdline())]
        relay.kill()
        await eventually(lambda: not relay.is_running())
        with pytest.raises(Trouble, match="relay"):
            await container.run(Command("false", 120))


async def test_a_process_that_is_not_the_sandbox_is_left_alone():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    other = await asyncio.create_subprocess_exec("unshare", "-rn", "sh", "-c", "echo; read _", **pipes)
    await other.stdout.readline()
    with pytest.raises(Fatal, match=f"process {other.pid} is not the sandbox"):
        async with open_fence(other.pid, "net:[1]", []):
            pass
    await other.communicate(b"\n")


@pytest.mark.sandbox
def test_a_made_up_network_is_fenced_without_root():
    """tests/sandbox/fenced_world.py plays the host, in namespaces of its own that have no way out."""
    command = ["unshare", "--map-root-user", "--net", "--mount", sys.executable, "-m", "tests.sandbox.fenced_world"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    assert seen["reached"] == ["public.test:80", "203.0.113.7:80", "mirror.test:8081", "10.1.0.5:8081", "mixed.test:80"]
    assert seen["visited"] == ["203.0.113.7:80", "203.0.113.7:80", "10.1.0.5:8081", "10.1.0.5:8081", "203.0.113.7:80"]


@pytest.mark.parametrize(
    "address",
    [
        "0.0.0.0",
        "127.8.8.8",
        "10.9.8.7",
        "172.31.0.9",
        "192.168.7.7",
        "169.254.7.7",
        "100.100.7.7",
        "224.0.0.9",
        "255.255.255.255",
        "::",
        "::1",
        "fe80::7",
        "fd00::7",
        "ff02::7",
        "::ffff:10.9.8.7",
        "64:ff9b::a09:807",
        "2002:a09:807::",
        "198.51.100.9",
        "2001:db8:1::9",
    ],
)
def test_a_local_address_is_known_however_it_is_written(address):
    assert is_local(ip_address(address), [ip_network("198.51.100.0/24"), ip_network("2001:db8:1::/64")])


@pytest.mark.parametrize("address", ["203.0.113.7", "2001:db8::7", "::ffff:203.0.113.7", "64:ff9b::cb00:7107"])
def test_any_other_address_is_public(address):
    assert not is_local(ip_address(address))


def test_mirrors_and_proxies_are_read_as_their_tools_read_them(monkeypatch):
    before = named_endpoints([])
    monkeypatch.setenv("https_proxy", "me:p@ss@proxy.test:3128")
    monkeypatch.setenv("HTTP_PROXY", "socks5h://socks.test")
    monkeypatch.setenv("no_proxy", "http://spared.test,localhost")
    monkeypatch.setenv("GOPROXY", "https://a.test,https://me:hush@b.test:8443/go|direct")
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", "http://10.1.0.5/simple file:///wheels http://c.test:99999")
    assert named_endpoints(["d.test", "e.test:9000"]) - before == {
        *(("proxy.test", 3128), ("socks.test", 1080), ("a.test", 443), ("b.test", 8443), ("10.1.0.5", 80)),
        *(("d.test", 80), ("d.test", 443), ("e.test", 9000)),
    }


QUESTION = b"ab\1\0\0\1" + bytes(6) + b"\3Pkg\4test\0\0\1\0\1"


def test_a_question_is_answered_with_the_stand_in():
    query = Query.parse(QUESTION + b"an EDNS record")
    assert query.name == "pkg.test"
    assert query.reply(Status.OK, IPv4Address("198.18.0.1")).endswith(socket.inet_aton("198.18.0.1"))


@given(st.integers(0, len(QUESTION)), st.binary(max_size=300), st.integers(0, len(QUESTION)))
def test_no_packet_breaks_the_name_server(start, noise, end):
    query = Query.parse(QUESTION[:start] + noise + QUESTION[end:])
    assert query is None or (query.name.isprintable() and len(query.reply(Status.OK)) < 512)


async def test_a_burst_of_connections_asks_the_name_server_once(monkeypatch):
    asked, look_up = [], socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *rest: asked.append(host) or look_up(host, *rest))
    policy = Policy([("localhost", 8080)])
    answers = await asyncio.gather(*(policy.allowed("localhost", 8080) for _ in range(50)))
    assert asked == [b"localhost"]
    assert all(ip_address("127.0.0.1") in answer for answer in answers)
